//! Reads what linters, compilers and test runners print, and the SARIF and JUnit files that they write.
//!
//! A baseline may excuse a failing check only if the whole failure is accounted for. So a [`ParsedOutput`] holds
//! more than the diagnostics: it lists "gaps", the reasons why they may be incomplete, and it keeps every line that
//! no format recognised. This crate opens no files; the caller checks each diagnostic against the project.
//!
//! Each tool has a file in `formats/`. `format.rs` describes what such a file holds.

mod blocks;
mod collector;
mod crash;
mod format;
mod formats;
mod limits;
mod lines;
mod mask;
mod registry;
mod report;
mod shared;
#[cfg(test)]
mod tests;
mod text;

pub use crash::looks_like_crash;
pub use limits::MAX_FINDINGS;

use collector::Collector;
use format::Format;
pub use mask::mask_variable_parts;
pub use report::{ReportError, read_report};

/// The one gap that a caller can rule out, since the project's files show whether any target was left.
pub const CARGO_STOPPED_EARLY: &str =
    "cargo stopped at the first test target that failed. Pass `--no-fail-fast` to run them all.";

/// Everything that was understood of a command's output, or of a report.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ParsedOutput {
    /// In the order in which they were printed, stdout first.
    pub diagnostics: Vec<Diagnostic>,
    /// Sentences that say why the diagnostics may not be the whole failure.
    pub gaps: Vec<String>,
    /// Warnings for a user who records this failure in a baseline, about what the tool may skip while it fails.
    /// Unlike a gap, a caution does not stop a baseline from excusing the failure.
    pub cautions: Vec<String>,
    /// The lines that are not blank and that no format consumed.
    pub other_lines: Vec<OtherLine>,
    /// Tests that passed or failed, summed over all runs. `None` if no test runner gave a number.
    pub tests_run: Option<usize>,
    /// The formats that were recognised.
    pub tools: Vec<&'static str>,
}

/// One problem that a tool reported: a lint, a compiler error or a failing test.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostic {
    pub tool: &'static str,
    /// The path as it was printed, without quoting. It may name no file at all.
    pub file: Option<String>,
    /// The folder that `file` is probably relative to, from a line such as make's "Entering directory".
    pub folder: Option<String>,
    /// Counted from 1. Some linters give 0 for a whole file.
    pub line: Option<usize>,
    /// The tool's code for this kind of problem, such as `F401`.
    pub rule: Option<String>,
    pub message: String,
    /// A failing test's full name with its parameters, which is the same in every run.
    pub test: Option<String>,
    /// The tool does not fail for this diagnostic alone.
    pub is_warning: bool,
    /// The line of output. The caller falls back on it if `file` turns out not to exist.
    pub printed: String,
}

/// A line that no format consumed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OtherLine {
    pub text: String,
    /// The line stands where a passing test's output would, and does not look like a crash.
    pub may_be_test_output: bool,
}

/// Whether the cause of a tool's diagnostic may lie in another file than the one that it names.
pub fn may_come_from_other_file(tool: &str, rule: Option<&str>) -> bool {
    registry::find(tool).is_some_and(|format| format.reads_across_files)
        && !rule.is_some_and(|rule| rule.starts_with("clippy::"))
}

/// Whether a check's script, or its output, shows an option with which some tool also fails for warnings.
pub fn fails_for_warnings(text: &str) -> bool {
    formats::ALL.iter().any(|format| (format.fails_for_warnings)(text))
}

/// Reads the output of a command, which may have run several tools. Colour must be stripped already.
pub fn read(stdout: &str, stderr: &str) -> ParsedOutput {
    read_with(&registry::formats_for(stdout, stderr), stdout, stderr)
}

fn read_with(formats: &[&Format], stdout: &str, stderr: &str) -> ParsedOutput {
    let output = lines::Output::split(stdout, stderr);
    let mut lines = output.lines();
    if lines.is_empty() {
        return ParsedOutput::default();
    }
    let mut collector = Collector::new(lines.len());
    for format in formats {
        collector.run(format.name, format.read, &mut lines);
    }
    drop(lines);
    let mut parsed = collector.into_output(output.texts());
    if output.is_truncated {
        parsed.gaps.push(format!("Only the first {} lines of a stream were read.", lines::MAX_LINES));
    }
    parsed
}
