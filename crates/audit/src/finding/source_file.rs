//! The lines of a file that findings point at, in the form that a baseline stores.

use std::collections::HashMap;
use std::path::Path;

use ccaudit_git::slashed;

use crate::Context;
use crate::text::{short_hash, single_spaced};

const MAX_FILE_BYTES: u64 = 32 << 20;
const MAX_SOURCE_BYTES: usize = 200;

/// A file's lines, with each run of white space as one blank.
pub(crate) struct SourceFile {
    /// From the project's root.
    pub(crate) name: String,
    pub(super) exact: Vec<String>,
    /// With secrets redacted, as a judge is shown them. `None` if the file has no secret.
    pub(super) redacted: Option<Vec<String>>,
    /// It is a file of credentials, all of which may be secret.
    is_private: bool,
    /// By index. A minified file has thousands of findings on one line, which must be hashed only once.
    sources: HashMap<usize, String>,
}

impl SourceFile {
    /// `path` is a real path.
    pub(super) fn open(path: &Path, context: &Context) -> Option<Self> {
        Self::with_text(path, &read_text(path)?, context)
    }

    pub(crate) fn with_text(path: &Path, text: &str, context: &Context) -> Option<Self> {
        let split = |text: &str| text.trim_start_matches('\u{feff}').lines().map(single_spaced).collect();
        Some(Self {
            name: slashed(&pathdiff::diff_paths(path, &context.tree.root)?).to_string(),
            exact: split(text),
            redacted: ccaudit_secrets::redact(text).map(|redacted| split(&redacted.text)),
            is_private: !(context.is_readable)(path),
            sources: HashMap::new(),
        })
    }

    /// A line, fit to be shown. `None` in a file of credentials.
    pub(crate) fn shown(&self, index: usize) -> Option<&str> {
        let lines = self.redacted.as_ref().unwrap_or(&self.exact);
        lines.get(index).map(String::as_str).filter(|_| !self.is_private)
    }

    pub(crate) fn holds_secret(&self, index: usize) -> bool {
        self.is_private
            || self.redacted.as_ref().is_some_and(|lines| lines.get(index) != self.exact.get(index))
    }

    /// A line, fit to be committed: a hash stands in for a secret, and for the end of a long line.
    pub(crate) fn source(&mut self, index: usize) -> String {
        if let Some(source) = self.sources.get(&index) {
            return source.clone();
        }
        let exact = self.exact.get(index).map_or("", String::as_str);
        let shown = self.redacted.as_ref().map_or(exact, |lines| lines.get(index).map_or("", String::as_str));
        let shown = &shown[..shown.floor_char_boundary(if self.is_private { 0 } else { MAX_SOURCE_BYTES })];
        let source = if shown == exact {
            exact.to_owned()
        } else {
            format!("{shown} {}", short_hash(&(exact.to_owned() + &self.rest_of_secret(index))))
        };
        self.sources.insert(index, source.clone());
        source
    }

    /// A private key goes on below its first line, where the redacted text is left empty.
    fn rest_of_secret(&self, index: usize) -> String {
        let Some(redacted) = &self.redacted else { return String::new() };
        let below = self.exact.iter().zip(redacted).skip(index.saturating_add(1));
        below
            .take_while(|(exact, shown)| exact != shown && !shown.contains(ccaudit_secrets::MARKER_START))
            .map(|(exact, _)| exact.as_str())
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
    Some(String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned())
}
