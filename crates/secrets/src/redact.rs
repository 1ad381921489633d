//! Replaces secrets with markers.

use crate::find;

/// The start of every marker.
pub const MARKER_START: &str = "[REDACTED by ccaudit";

/// Replacing one secret can reveal another that was joined to it, so redaction is repeated. The limit keeps a long
/// chain of such secrets from taking quadratic time.
const MAX_PASSES: usize = 6;

/// A text whose secrets were replaced with markers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Redacted {
    pub text: String,
    /// The kind of each secret that was replaced.
    pub kinds: Vec<&'static str>,
}

/// `text` with each secret replaced by `[REDACTED by ccaudit: KIND]` and as many lines as before, or `None`
/// if it is clean.
pub fn redact(text: &str) -> Option<Redacted> {
    let mut kinds = Vec::new();
    let mut text = replace_secrets(text, &mut kinds)?;
    for _ in 1..MAX_PASSES {
        let Some(cleaner) = replace_secrets(&text, &mut kinds) else { break };
        text = cleaner;
    }
    Some(Redacted { text, kinds })
}

/// Redacts `text`, and returns the kind of each secret that was replaced.
pub fn redact_in_place(text: &mut String) -> Vec<&'static str> {
    let Some(redacted) = redact(text) else { return Vec::new() };
    *text = redacted.text;
    redacted.kinds
}

pub(crate) fn marker(kind: &str) -> String {
    format!("{MARKER_START}: {kind}]")
}

fn replace_secrets(text: &str, kinds: &mut Vec<&'static str>) -> Option<String> {
    let secrets = find(text.as_bytes());
    if secrets.is_empty() {
        return None;
    }
    let mut clean = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        clean.extend([&text[copied..secret.range.start], &marker(secret.kind)]);
        copied = secret.range.end;
        clean.extend(text[secret.range].matches(['\r', '\n']));
        kinds.push(secret.kind);
    }
    clean.push_str(&text[copied..]);
    Some(clean)
}
