//! Reads what linters, compilers and test runners print, and the SARIF and JUnit files that they write.
//!
//! A baseline may excuse a failing check only if all of its failure is accounted for. So a [`ParsedOutput`]
//! holds more than the diagnostics: it says why they may be incomplete, and keeps every line that no
//! format could explain. Nothing here opens a file; the caller checks a diagnostic against the project.

mod blocks;
mod formats;
mod found;
mod lines;
mod mask;
mod report;
#[cfg(test)]
mod tests;
mod text;

pub use found::looks_like_crash;
pub use mask::mask_variable_parts;
pub use report::{ReportError, read_report};

/// The one gap that a caller can rule out, since the project's files show whether any target was left.
pub const CARGO_STOPPED_EARLY: &str =
    "cargo stopped at the first test target that failed. Pass `--no-fail-fast` to run them all.";

/// All that could be understood of a command's output, or of a report.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ParsedOutput {
    /// In the order in which they were printed, stdout first.
    pub diagnostics: Vec<Diagnostic>,
    /// Sentences that say why the diagnostics may not be the whole failure.
    pub gaps: Vec<String>,
    /// Sentences for whoever records this failure in a baseline: what the tool may leave unchecked while it
    /// fails. Unlike a gap, a caution does not keep a failure from being excused.
    pub cautions: Vec<String>,
    /// The lines that are not blank and that no format explained.
    pub other_lines: Vec<OtherLine>,
    /// Tests that passed or failed, summed over all runs. `None` if no test runner gave a number.
    pub tests_run: Option<usize>,
    /// The formats that were recognised.
    pub tools: Vec<&'static str>,
}

/// One fault that a tool reported: a lint, a compiler's error or a failing test.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostic {
    pub tool: &'static str,
    /// The path as it was printed, without quoting. It may name no file at all.
    pub file: Option<String>,
    /// A hint from the output of what `file` is relative to, such as make's "Entering directory".
    pub folder: Option<String>,
    /// Counted from 1. Some linters give 0 for a whole file.
    pub line: Option<usize>,
    /// The tool's code for this kind of fault, such as `F401`.
    pub rule: Option<String>,
    pub message: String,
    /// A failing test's full name with its parameters, which is the same in every run.
    pub test: Option<String>,
    /// The tool does not fail for this diagnostic alone.
    pub is_warning: bool,
    /// The line that it came from, for when the caller finds that `file` is no file.
    pub printed: String,
}

/// A line that no format explained.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OtherLine {
    pub text: String,
    /// The line is where a passing test's own prints land, and does not look like a crash.
    pub may_be_test_output: bool,
}

/// Whether the cause of a tool's diagnostic may lie in another file than the one that it names.
pub fn may_come_from_other_file(tool: &str, rule: Option<&str>) -> bool {
    formats::READ_ACROSS_FILES.contains(&tool) && !rule.is_some_and(|rule| rule.starts_with("clippy::"))
}

/// Reads the output of a command, which may have run several tools. Colour must be stripped already.
pub fn read(stdout: &str, stderr: &str) -> ParsedOutput {
    let output = lines::Output::split(stdout, stderr);
    let mut lines = output.lines();
    if lines.is_empty() {
        return ParsedOutput::default();
    }
    let mut found = found::Found::new(lines.len());
    for format in formats::in_stages().filter(|format| format.is_cued_by(stdout) || format.is_cued_by(stderr))
    {
        found.run(format.name, format.read, &mut lines);
    }
    let mut reading = found.into_reading(&output.lines());
    if output.is_cut_short {
        reading.gaps.push(format!("Only the first {} lines of a stream were read.", lines::MAX_LINES));
    }
    reading
}
