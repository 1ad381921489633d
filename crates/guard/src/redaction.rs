//! What the guard does about secrets in a tool's output or in a prompt.

use std::collections::BTreeSet;
use std::io::Read;

use ccaudit_agent::{Agent, Reply, ToolResult};

const MAX_SAVED_OUTPUT_BYTES: u64 = 64 << 20;

/// The guard's answer to text that the model is about to read.
#[derive(Debug)]
pub struct Screened {
    pub reply: Reply,
    /// What was found, for the trail.
    pub summary: String,
}

/// Hides the secrets in an output where the agent allows that, and else warns. `None` if there are none.
pub fn screen_output(result: &ToolResult, agent: &dyn Agent) -> Option<Screened> {
    if !result.is_from_outside {
        return None;
    }
    let mut output = result.output.clone();
    let found = ccaudit_secrets::redact_json(&mut output);
    let (mut reply, mut for_model, mut summary) = (Reply::default(), Vec::new(), Vec::new());
    if !found.is_empty() && result.can_be_replaced {
        let kinds = in_words(&found);
        reply.output = Some(output);
        summary.push(format!("ccaudit hid {kinds} in this output."));
        for_model.push(format!(
            "ccaudit hid {kinds} in this output behind `{}: KIND]`. The real values are still in place and programs can use \
             them. Do not try to reveal them, and never write the marker over one.",
            ccaudit_secrets::MARKER_START,
        ));
    } else if !found.is_empty() {
        let (kinds, call) =
            (in_words(&found), if result.succeeded == Some(false) { "failed call" } else { "call" });
        for_model.push(format!(
            "ccaudit: the output of this {call} holds {kinds}, which could not be hidden. Do not repeat, store or send it."
        ));
        reply.add_notice(format!("ccaudit: a {call} showed the model {kinds}. If it is live, replace it."));
    }
    if let Some(file) = &result.saved_output
        && let Some(kinds) = kinds_in_file(file)
    {
        let fact = format!("the full output, which {} saved to {file}, holds {kinds}", agent.title());
        for_model.push(format!("ccaudit: {fact}. Do not copy that file anywhere."));
        reply.add_notice(format!("ccaudit: {fact}."));
    }
    if for_model.is_empty() {
        return None;
    }
    reply.context = Some(for_model.join("\n"));
    summary.extend(reply.notice.clone());
    Some(Screened { reply, summary: summary.join(" ") })
}

/// A prompt is the user's own, so it is never changed.
pub fn screen_prompt(prompt: &str) -> Option<Screened> {
    let kinds = kinds_in(prompt.as_bytes())?;
    let summary = format!(
        "ccaudit: your prompt holds {kinds}, which reaches the model and stays in the transcript. If it is live, replace it."
    );
    Some(Screened { reply: Reply::notice(summary.clone()), summary })
}

fn kinds_in_file(file: &str) -> Option<String> {
    // Opening a named pipe would hang the hook.
    std::fs::metadata(file).ok().filter(std::fs::Metadata::is_file)?;
    let mut bytes = Vec::new();
    std::fs::File::open(file).ok()?.take(MAX_SAVED_OUTPUT_BYTES).read_to_end(&mut bytes).ok()?;
    kinds_in(&bytes)
}

fn kinds_in(text: &[u8]) -> Option<String> {
    let kinds: Vec<&str> = ccaudit_secrets::find(text).into_iter().map(|secret| secret.kind).collect();
    (!kinds.is_empty()).then(|| in_words(&kinds))
}

/// As in `2 secrets (aws-key, github-token)`.
fn in_words(kinds: &[&str]) -> String {
    let distinct: BTreeSet<&str> = kinds.iter().copied().collect();
    let noun = if kinds.len() == 1 { "secret" } else { "secrets" };
    format!("{} {noun} ({})", kinds.len(), Vec::from_iter(distinct).join(", "))
}
