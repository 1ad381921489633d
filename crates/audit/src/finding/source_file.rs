//! The lines of a file that findings point at, in the form that a baseline stores.

use std::collections::HashMap;
use std::path::Path;

use ccaudit_git::slashed;

use super::lines::Lines;
use crate::Context;
use crate::text::short_hash;

const MAX_FILE_BYTES: u64 = 32 << 20;
const MAX_SOURCE_BYTES: usize = 200;

/// A file's lines, with each run of white space as one blank.
pub(crate) struct SourceFile {
    /// From the project's root.
    pub(crate) name: String,
    pub(super) exact: Lines,
    /// The lines with secrets redacted, as a judge sees them. `None` if the file has no secret.
    pub(super) redacted: Option<Lines>,
    /// The file holds credentials, so any part of it may be secret.
    is_private: bool,
    /// The result of `source` by index. A minified file has thousands of findings on one line, which must be hashed
    /// only once.
    sources: HashMap<usize, String>,
    /// The result of `holds_secret` by index, cached for the same reason.
    secret_lines: HashMap<usize, bool>,
}

impl SourceFile {
    /// `path` is a real path.
    pub(super) fn open(path: &Path, context: &Context) -> Option<Self> {
        Self::with_text(path, &read_text(path)?, context)
    }

    pub(crate) fn with_text(path: &Path, text: &str, context: &Context) -> Option<Self> {
        Some(Self {
            name: slashed(&pathdiff::diff_paths(path, &context.tree.root)?).to_string(),
            exact: Lines::new(text),
            redacted: ccaudit_secrets::redact(text).map(|redacted| Lines::new(&redacted.text)),
            is_private: !(context.is_readable)(path),
            sources: HashMap::new(),
            secret_lines: HashMap::new(),
        })
    }

    /// A line with its secrets redacted. `None` in a file of credentials.
    pub(crate) fn shown(&self, index: usize) -> Option<&str> {
        let lines = self.redacted.as_ref().unwrap_or(&self.exact);
        lines.get(index).filter(|_| !self.is_private)
    }

    pub(crate) fn holds_secret(&mut self, index: usize) -> bool {
        let is_redacted =
            || self.redacted.as_ref().is_some_and(|lines| lines.get(index) != self.exact.get(index));
        self.is_private || *self.secret_lines.entry(index).or_insert_with(is_redacted)
    }

    /// A line that is safe to commit: a hash replaces a secret, and the end of a long line.
    pub(crate) fn source(&mut self, index: usize) -> String {
        if let Some(source) = self.sources.get(&index) {
            return source.clone();
        }
        let exact = self.exact.get(index).unwrap_or_default();
        let shown = self.redacted.as_ref().map_or(exact, |lines| lines.get(index).unwrap_or_default());
        let shown = &shown[..shown.floor_char_boundary(if self.is_private { 0 } else { MAX_SOURCE_BYTES })];
        let source = if shown == exact {
            exact.to_owned()
        } else {
            format!("{shown} {}", short_hash(&(exact.to_owned() + &self.rest_of_secret(index))))
        };
        self.sources.insert(index, source.clone());
        source
    }

    /// The further lines of a secret that starts on this line, such as a private key. They are empty in the redacted
    /// text.
    fn rest_of_secret(&self, index: usize) -> String {
        let Some(redacted) = &self.redacted else { return String::new() };
        let below = (index.saturating_add(1)..self.exact.count())
            .map_while(|next| self.exact.get(next).zip(redacted.get(next)));
        below
            .take_while(|(exact, shown)| exact != shown && !shown.contains(ccaudit_secrets::MARKER_START))
            .map(|(exact, _)| exact)
            .collect()
    }
}

/// Whether findings may point at this real path: a regular file of a sane size, in the tree or in the
/// check's own folder.
pub(super) fn is_auditable(path: &Path, cwd: &Path, context: &Context) -> bool {
    (path.starts_with(&context.tree.top) || path.starts_with(cwd))
        && path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() <= MAX_FILE_BYTES)
}

pub(super) fn read_text(path: &Path) -> Option<String> {
    let text = String::from_utf8(std::fs::read(path).ok()?);
    Some(text.unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}
