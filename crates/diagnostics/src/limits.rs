//! Limits on how much is kept of one command's output or of one report, so that memory stays bounded.

use crate::Diagnostic;

/// How many diagnostics are kept.
pub const MAX_FINDINGS: usize = 100_000;
/// How many other lines are kept, with what tests print.
pub(crate) const MAX_OTHER_LINES: usize = 250_000;
/// The limit on the text of all diagnostics together. A count alone is not enough: output may give a long name once,
/// and every diagnostic under it holds a copy.
const MAX_TEXT_MIB: usize = 24;

/// Counts diagnostics and their text against the limits.
#[derive(Default)]
pub(crate) struct Budget {
    count: usize,
    bytes: usize,
}

impl Budget {
    /// Counts a diagnostic, and returns whether it is still within the limits.
    pub(crate) fn admit(&mut self, diagnostic: &Diagnostic) -> bool {
        let optional = [&diagnostic.file, &diagnostic.folder, &diagnostic.rule, &diagnostic.test];
        let texts = optional.into_iter().flatten().chain([&diagnostic.message, &diagnostic.printed]);
        self.count += 1;
        self.admit_bytes(texts.map(String::len).sum())
    }

    /// Counts some text, and returns whether it is still within the limits.
    pub(crate) fn admit_bytes(&mut self, bytes: usize) -> bool {
        self.bytes = self.bytes.saturating_add(bytes);
        !self.is_exceeded()
    }

    pub(crate) fn is_exceeded(&self) -> bool {
        self.count > MAX_FINDINGS || self.bytes > MAX_TEXT_MIB << 20
    }
}

/// The gap for output or a report that is over the limits.
pub(crate) fn over_limit_gap() -> String {
    format!(
        "Some findings were not read: the limit is {MAX_FINDINGS} findings, with {MAX_TEXT_MIB} MiB of text in all."
    )
}
