//! Reads the report files that tools write on request.

mod bounded;
mod junit;
mod sarif;

use std::fmt;

use crate::collector::MAX_GAPS;
use crate::limits::{Budget, over_limit_gap};
use crate::{Diagnostic, ParsedOutput};

/// Why a report could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReportError {
    /// Counted from 1.
    pub line: usize,
    pub cause: String,
}

impl fmt::Display for ReportError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "line {}: {}", self.line, self.cause)
    }
}

impl std::error::Error for ReportError {}

/// Collects a report's diagnostics and gaps, within the same limits as a command's output.
#[derive(Default)]
struct ReportBuilder {
    parsed: ParsedOutput,
    budget: Budget,
}

impl ReportBuilder {
    /// Whether the limits have been reached, so that there is no point in building more diagnostics.
    fn is_full(&self) -> bool {
        self.budget.is_exceeded()
    }

    fn add(&mut self, diagnostic: Diagnostic) {
        if self.budget.admit(&diagnostic) {
            self.parsed.diagnostics.push(diagnostic);
        }
    }

    fn add_gap(&mut self, sentence: impl fmt::Display) {
        if self.parsed.gaps.len() < MAX_GAPS {
            self.parsed.gaps.push(shortened(&sentence.to_string()).to_owned());
        }
    }

    fn finish(mut self, tool: &'static str) -> ParsedOutput {
        if self.is_full() {
            self.add_gap(over_limit_gap());
        }
        ParsedOutput { tools: vec![tool], ..self.parsed }
    }
}

/// The start of a text from a report, which may be of any length.
fn shortened(text: &str) -> &str {
    &text[..text.floor_char_boundary(bounded::MAX_TEXT_BYTES)]
}

/// Reads a SARIF or a JUnit file, told apart by its content.
pub fn read_report(text: &str) -> Result<ParsedOutput, ReportError> {
    let text = text.trim_start_matches('\u{feff}');
    let fail = |cause: &str| Err(ReportError { line: 1, cause: cause.to_owned() });
    match text.trim_start().chars().next() {
        Some('{') => sarif::read(text),
        Some('<') => junit::read(text),
        Some(_) => fail("it is neither SARIF (JSON) nor JUnit (XML)"),
        None => fail("it is empty"),
    }
}
