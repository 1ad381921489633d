//! Reads the report files that tools write on request.

mod junit;
mod sarif;

use std::fmt;

use crate::ParsedOutput;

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
