//! Reads a finished shell check's exit status, output and report.

use std::collections::HashSet;

use ccaudit_diagnostics::{CARGO_STOPPED_EARLY, ParsedOutput, looks_like_crash};
use ccaudit_sys::{Ending, Finished};

use super::other_lines::{failure_count, is_harmless};
use super::streams::Streams;
use super::{ReportFile, cargo_targets};
use crate::finding::{PLAIN_FORMAT, portable_text, verify_diagnostics};
use crate::outcome::{Outcome, with_output};
use crate::plan::Check;

use crate::verdict::{OtherLine, Remainder, Verdict};
use crate::{Baseline, Context, Finding};

/// This much of each end of a stream is read for findings, and less is shown.
const OUTPUT_BYTES_PER_END: usize = 2 << 20;
/// The limit for a check with a baseline. A baseline only accepts output that was read whole, and old projects have a
/// lot of it.
const BASELINED_BYTES_PER_END: usize = 16 << 20;

const MAX_OTHER_LINES: usize = 100_000;

pub(crate) fn output_bytes_per_end(check: &Check, baseline: &Baseline) -> usize {
    if baseline.applies_to(check) { BASELINED_BYTES_PER_END } else { OUTPUT_BYTES_PER_END }
}

/// An error with `cause`, followed by what the check printed.
pub(crate) fn error(cause: &str, finished: &Finished) -> Outcome {
    let [stdout, stderr] = Streams::of(finished).shown();
    Outcome::Error(with_output(cause, &[&stdout, &stderr]))
}

pub(crate) fn outcome(
    finished: &mut Finished,
    report_file: Option<&ReportFile>,
    check: &Check,
    baseline: &Baseline,
    context: &Context,
) -> Outcome {
    let error = |cause: &str| match error(cause, finished) {
        Outcome::Error(text) => Outcome::Error(context.project.with_working_paths(text)),
        other => other,
    };
    let status = match finished.ending {
        Ending::Exited(126) => return error("a command could not be run (exit status 126)"),
        Ending::Exited(127) => return error("a command was not found (exit status 127)"),
        Ending::Signalled(signal) => return error(&format!("killed by {signal}")),
        Ending::NeededTerminal => {
            return error("it tried to use the terminal, perhaps to ask for a password");
        }
        Ending::Exited(status) => status,
    };
    let mut report = match report_file.map(ReportFile::read).transpose() {
        Ok(report) => report,
        Err(cause) => return error(&format!("{cause} (exit status {status})")),
    };
    for diagnostic in report.iter_mut().flat_map(|report| &mut report.diagnostics) {
        diagnostic.file = diagnostic.file.take().map(|file| context.project.with_working_paths(file));
    }
    let has_failure = |report: &ParsedOutput| {
        !report.gaps.is_empty() || report.diagnostics.iter().any(|diagnostic| !diagnostic.is_warning)
    };
    if status == 0 && !report.as_ref().is_some_and(has_failure) {
        // Nothing of a passing check's output is shown or stored, so it needs no redaction.
        let from_output = || {
            let [stdout, stderr] =
                [&finished.stdout, &finished.stderr].map(|text| console::strip_ansi_codes(text));
            ccaudit_diagnostics::read(&stdout, &stderr).tests_run
        };
        let tests_run = report.and_then(|report| report.tests_run).or_else(from_output);
        return Outcome::Pass(Verdict { tests_run, ..Verdict::default() });
    }

    let mut streams = Streams::take(finished);
    streams.sanitized = streams.sanitized.map(|text| context.project.with_working_paths(text));
    let [stdout, stderr] = streams.texts();
    let mut reading = ccaudit_diagnostics::read(stdout, stderr);
    if let Some(report) = report {
        reading = with_report(reading, report);
    }
    let mut verdict = failure(reading, status, &streams, check, context);
    verdict.remainder.format_1_findings = baseline.read_as_format_1(streams.texts(), check, context);
    let [stdout, stderr] = streams.shown().map(|text| with_output("", &[&text]));
    let without_output = match report_file {
        Some(report) => format!("exit status {status}; the findings are from `{}`", report.name()),
        None => format!("exit status {status}, with no output"),
    };
    verdict.output = Some(with_output("", &[&stdout, &stderr]));
    verdict.reason = [stdout, stderr, without_output].into_iter().find(|text| !text.is_empty());
    // With exit status 0, nothing else would say why the check fails.
    if status == 0 && verdict.findings.is_empty() {
        verdict.failures = Some(verdict.remainder.gaps.clone());
    }
    Outcome::Fail(verdict)
}

fn failure(
    reading: ParsedOutput,
    status: i32,
    streams: &Streams,
    check: &Check,
    context: &Context,
) -> Verdict {
    let output = streams.texts();
    let (mut findings, mut lines) = verify_diagnostics(reading.diagnostics, output, check, context);
    if findings.iter().any(|finding| finding.is_warning) && fails_for_warnings(check, output) {
        for finding in &mut findings {
            finding.is_warning = false;
        }
    }
    let mut test_output = Vec::new();
    for line in reading.other_lines {
        if line.may_be_test_output { test_output.push(line.text) } else { lines.push(line.text) }
    }
    let is_too_long = streams.is_cut || lines.len() > MAX_OTHER_LINES;
    lines.drain(..lines.len().saturating_sub(MAX_OTHER_LINES));
    let other_line = |text: String| OtherLine {
        masked: portable_text(&text, check, context),
        faults: failure_count(&text),
        looks_like_crash: looks_like_crash(&text),
        text,
    };
    let lines: Vec<OtherLine> = lines.into_iter().filter(|text| !is_harmless(text)).map(other_line).collect();

    let mut gaps = reading.gaps;
    if gaps == [CARGO_STOPPED_EARLY] && cargo_targets::was_last_with_tests(&findings, context.tree) {
        gaps.clear();
    }
    if is_signal(status, &findings) {
        gaps.push(
            "It was ended by a signal, so its findings cannot be compared with the baseline.".to_owned(),
        );
    } else if gaps.is_empty() && reading.tests_run.is_none() && lines.iter().any(|line| line.looks_like_crash)
    {
        // A test may print a traceback and pass, but any other program that prints one did not finish.
        gaps.push("A program seems to have crashed or been killed, so it did not finish.".to_owned());
    }
    if is_too_long {
        gaps.push("Its output is too long to be compared with the baseline.".to_owned());
    }
    Verdict {
        findings,
        lists_findings: true,
        tests_run: reading.tests_run,
        cautions: reading.cautions,
        remainder: Remainder {
            status: Some(status),
            gaps,
            lines,
            test_output,
            format_1_findings: Vec::new(),
        },
        ..Verdict::default()
    }
}

/// Whether a status means a signal. A shell exits with 128 plus the signal, but mocha with the number of failing
/// tests.
fn is_signal(status: i32, findings: &[Finding]) -> bool {
    let failing_tests = findings.iter().filter(|finding| finding.test.is_some()).count();
    (129..=192).contains(&status) && failing_tests != status as usize
}

/// `npm run` prints the command that it starts, so the option may stand in the output and not in the script.
fn fails_for_warnings(check: &Check, [stdout, stderr]: [&str; 2]) -> bool {
    [&check.script(), stdout, stderr].into_iter().any(ccaudit_diagnostics::fails_for_warnings)
}

/// Merges a report with the check's output. The report replaces its own tool's output, so only other tools' findings
/// and signs of a crash are kept.
fn with_report(output: ParsedOutput, mut report: ParsedOutput) -> ParsedOutput {
    let failing_tests = |reading: &ParsedOutput| {
        reading.diagnostics.iter().filter(|diagnostic| diagnostic.test.is_some()).count()
    };
    let has_tests = report.tests_run.is_some();
    let (printed, reported) = (failing_tests(&output), failing_tests(&report));
    if has_tests && printed > reported {
        report.gaps.push(format!("Its output names {printed} failing tests, but its report has {reported}."));
    }
    let file_name = |file: &str| file.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
    let places: HashSet<_> = report
        .diagnostics
        .iter()
        .map(|diagnostic| (diagnostic.file.as_deref().map(file_name), diagnostic.line))
        .collect();
    for diagnostic in output.diagnostics {
        let is_reported = match diagnostic.test {
            Some(_) => has_tests,
            None => places.contains(&(diagnostic.file.as_deref().map(file_name), diagnostic.line)),
        };
        // An unknown test runner prints the places of its failing tests as plain lines.
        let is_place_of_test = reported > 0 && diagnostic.tool == PLAIN_FORMAT;
        if !is_reported && !is_place_of_test {
            report.diagnostics.push(diagnostic);
        }
    }
    let shows_failure = |text: &str| looks_like_crash(text) || !has_tests && failure_count(text) > 0;
    report.other_lines = output.other_lines.into_iter().filter(|line| shows_failure(&line.text)).collect();
    report.gaps.extend(output.gaps);
    report.cautions.extend(output.cautions);
    report.tests_run = report.tests_run.or(output.tests_run);
    report
}
