//! Findings: a problem at a place in a file, or a failing test. A finding is verified if the file has that place.

mod folders;
mod lines;
mod place;
mod printed;
mod quote;
mod source_file;

use serde::{Deserialize, Serialize};

pub(crate) use printed::{PLAIN_FORMAT, portable_text, verify_diagnostics};
pub(crate) use quote::Verifier;
pub(crate) use source_file::SourceFile;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Finding {
    /// From the project's root, once it has been checked. Empty if the tool named no file.
    pub file: String,
    pub line: Option<usize>,
    pub quote: Option<String>,
    pub message: String,
    /// The tool's code for this kind of fault, such as `F401`.
    #[serde(skip)]
    pub rule: Option<String>,
    /// For a failing test: its full name, with its parameters.
    #[serde(skip)]
    pub test: Option<String>,
    /// The tool whose output or report this was read from. `None` for a judge's finding.
    #[serde(skip)]
    pub tool: Option<String>,
    /// The tool would not have failed for this finding alone.
    #[serde(skip)]
    pub is_warning: bool,
    /// The line of the check's output that this was read from.
    #[serde(skip)]
    pub printed: String,
    /// The text of its lines, as a baseline stores it. `None` if the finding could not be verified.
    #[serde(skip)]
    pub source: Option<String>,
    /// The message without what differs between runs or checkouts. Empty for a judge's finding, because a
    /// judge words the same fault differently each time.
    #[serde(skip)]
    pub(crate) stable_message: String,
    /// The finding's line has a secret, which the message may quote.
    #[serde(skip)]
    pub(crate) is_on_secret: bool,
    /// `forbid` found it in a changed file, on a line that was there before.
    #[serde(skip)]
    pub(crate) is_on_unchanged_line: bool,
}

impl Finding {
    /// Whether the file exists and has the finding's line or quote.
    pub fn is_verified(&self) -> bool {
        self.source.is_some()
    }

    /// A key that is the same for this finding in another run. It has no line number, because lines move.
    pub fn key(&self) -> String {
        if let Some(test) = &self.test {
            return format!("test\t{test}");
        }
        // An unverified finding has no source, so its own words must tell it from others.
        let text = self.source.as_ref().or(self.quote.as_ref()).map_or("", String::as_str);
        let has_only_words = self.tool.is_none() && text.is_empty();
        let message = if has_only_words { &self.message } else { &self.stable_message };
        format!("line\t{}\t{text}\t{}\t{message}", self.file, self.rule.as_deref().unwrap_or_default())
    }
}
