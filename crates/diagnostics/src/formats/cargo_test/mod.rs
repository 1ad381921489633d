//! `cargo test`. Each test binary writes its report to stdout, and cargo names the binaries on stderr.
//!
//! ```text
//!      Running tests/api.rs (target/debug/deps/api-9bcfde99a7c554b8)
//!
//! running 2 tests
//! test adds ... FAILED
//!
//! failures:
//!
//! ---- adds stdout ----
//! thread 'adds' panicked at tests/api.rs:1:32:
//! called `Option::unwrap()` on a `None` value
//!
//! failures:
//!     adds
//!
//! test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s
//!
//! error: test failed, to rerun pass `--test api`
//! ```

mod targets;

use std::collections::HashMap;

use crate::Diagnostic;
use crate::blocks::{lines_after, streams};
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::shared::rust_panics::{Cause, cause_of_failure, parse_panic};
use crate::text::{count_before, number};

/// nextest goes first, because it quotes the report that this format reads.
pub(super) const FORMAT: Format = Format {
    name: "cargo test",
    stage: Stage::TestRunner,
    markers: &["running ", "test failed, to rerun pass"],
    read,
    runs_after: &["nextest"],
    language: Some("Rust"),
    ..Format::DEFAULT
};

/// The output of one test binary, starting at `running 2 tests`.
struct Report<'a, 'b> {
    lines: &'b [Line<'a>],
    /// Whether the last of the lines is the result.
    is_finished: bool,
}

fn read(lines: &[Line], collector: &mut Collector) {
    let reports: Vec<_> = streams(lines).into_iter().flat_map(split_reports).collect();
    let mut outside = lines.to_vec();
    for line in reports.iter().filter(|report| report.is_finished).flat_map(|report| report.lines) {
        outside[line.index].text = "";
    }
    let failed_targets = targets::read(&outside, collector);
    let uncaptured_panics =
        if reports.is_empty() { HashMap::new() } else { read_uncaptured_panics(&outside, collector) };
    // The streams are read apart, so only their order ties a failing report to cargo's line about it.
    let mut labels = failed_targets.iter().filter(|target| !target.is_doc_tests).map(|target| &target.label);
    let mut has_failed_doc_tests = false;
    for report in &reports {
        if !report.is_finished {
            collector.report_unfinished();
        }
        let failures = read_report(report, collector);
        let is_doc_tests = failures.iter().any(|(_, name)| parse_doc_test(name).is_some());
        has_failed_doc_tests |= is_doc_tests;
        let has_failed = !report.is_finished || !failures.is_empty();
        let label = if has_failed && !is_doc_tests { labels.next() } else { None };
        let captured = captured_output(report.lines);
        let causes: HashMap<_, _> =
            captured.into_iter().map(|(name, output)| (name, cause_of_failure(name, output))).collect();
        for (line, name) in failures {
            let cause = causes.get(name).or(uncaptured_panics.get(name)).copied().unwrap_or_default();
            collector.report(line, failed_test(name, label.map(String::as_str), cause));
        }
    }
    if labels.next().is_some()
        || (failed_targets.iter().any(|target| target.is_doc_tests) && !has_failed_doc_tests)
    {
        collector
            .add_gap("cargo says that a test target failed, but none of its tests could be read as failing.");
    }
}

fn split_reports<'a, 'b>(mut rest: &'b [Line<'a>]) -> Vec<Report<'a, 'b>> {
    let mut reports = Vec::new();
    while let Some((start, planned)) =
        rest.iter().enumerate().find_map(|(at, line)| Some((at, parse_start(line.text)?)))
    {
        rest = &rest[start..];
        // A failing test may quote a whole report, so after the first heading only the right total ends this one.
        let mut is_quoting = false;
        let end = rest.iter().skip(1).position(|line| {
            is_quoting |= parse_output_heading(line.text).is_some();
            tests_in_result(line.text) == Some(planned) || (!is_quoting && parse_start(line.text).is_some())
        });
        let is_finished = end.is_some_and(|end| parse_start(rest[end + 1].text).is_none());
        let length = end.map_or(rest.len(), |end| end + 1 + usize::from(is_finished));
        reports.push(Report { lines: &rest[..length], is_finished });
        rest = &rest[length..];
    }
    reports
}

fn parse_start(text: &str) -> Option<usize> {
    let rest = text.strip_prefix("running ")?;
    number(rest.strip_suffix(" tests").or(rest.strip_suffix(" test"))?)
}

fn tests_in_result(text: &str) -> Option<usize> {
    let result = text.strip_prefix("test result: ")?;
    let counts =
        ["passed", "failed", "ignored", "measured"].map(|word| count_before(result, word).unwrap_or(0));
    Some(counts.into_iter().fold(0, usize::saturating_add))
}

/// Consumes a report's lines, and returns the names of the tests that failed.
fn read_report<'a>(report: &Report<'a, '_>, collector: &mut Collector) -> Vec<(Line<'a>, &'a str)> {
    let lines = report.lines;
    collector.consume(lines[0]);
    for &line in lines.iter().filter(|line| is_progress(line.text)) {
        collector.consume(line);
    }
    if !report.is_finished {
        return lines.iter().filter_map(|&line| Some((line, parse_failed_progress(line.text)?))).collect();
    }
    let result = lines[lines.len() - 1];
    let details = lines.iter().position(|line| matches!(line.text, "failures:" | "successes:"));
    collector.mark_test_output(lines);
    collector.consume_all(&lines[details.unwrap_or(lines.len() - 1)..]);
    let failed = count_before(result.text, "failed").unwrap_or(0);
    collector.add_tests_run(count_before(result.text, "passed").unwrap_or(0).saturating_add(failed));
    let list = lines
        .iter()
        .rposition(|line| failed > 0 && line.text == "failures:")
        .map_or(&[][..], |at| &lines[at + 1..]);
    let failures: Vec<_> =
        list.iter().map_while(|&line| Some((line, line.text.strip_prefix("    ")?))).collect();
    collector.compare_totals("failures", failed, failures.len());
    failures
}

fn is_progress(text: &str) -> bool {
    // With `--quiet`, a row of marks may end in a count such as `88/120`.
    let (marks, count) = text.split_once(' ').unwrap_or((text, "/"));
    text.starts_with("test ")
        || matches!(text, "ok" | "FAILED")
        || text.ends_with(" --- FAILED")
        || (marks.chars().all(|character| ".iF".contains(character))
            && count.chars().all(|character| character == '/' || character.is_ascii_digit()))
}

fn parse_failed_progress(text: &str) -> Option<&str> {
    let name = text
        .strip_suffix(" --- FAILED")
        .or_else(|| text.strip_prefix("test ")?.strip_suffix(" ... FAILED"))?;
    Some(name.trim_end_matches(" - should panic"))
}

fn parse_output_heading(text: &str) -> Option<&str> {
    text.strip_prefix("---- ")?.strip_suffix(" stdout ----")
}

/// The captured output of each test, by the test's name.
fn captured_output<'a, 'b>(lines: &'b [Line<'a>]) -> HashMap<&'a str, &'b [Line<'a>]> {
    lines
        .chunk_by(|_, next| parse_output_heading(next.text).is_none() && next.text != "failures:")
        .filter_map(|block| Some((parse_output_heading(block[0].text)?, &block[1..])))
        .collect()
}

/// With `--nocapture`, panics go straight to stderr. The thread has the test's name.
fn read_uncaptured_panics<'a>(lines: &[Line<'a>], collector: &mut Collector) -> HashMap<&'a str, Cause<'a>> {
    let mut causes = HashMap::new();
    for &line in lines.iter().filter(|line| line.text.starts_with("thread '")) {
        if let Some((thread, cause)) =
            parse_panic(&lines[line.index..]).filter(|(thread, _)| *thread != "main")
        {
            let is_message =
                |text: &str| !text.is_empty() && !text.starts_with("error") && !text.starts_with("thread '");
            collector.consume(line);
            collector.mark_test_output(lines_after(lines, line, is_message));
            causes.insert(thread, cause);
        }
    }
    causes
}

/// Splits `src/lib.rs - total (line 5)` into the name without the line, the file, and the line.
fn parse_doc_test(name: &str) -> Option<(&str, &str, usize)> {
    let (title, line) = name.rsplit_once("(line ")?;
    let line = number(line.split_once(')')?.0)?;
    Some((title.trim_end_matches([' ', '-']), title.split_once(" - ")?.0, line))
}

fn failed_test(name: &str, target: Option<&str>, cause: Cause) -> Diagnostic {
    // The place of a doc test's panic is in code that rustdoc made up.
    let (name, place) = match (parse_doc_test(name), target) {
        (Some((title, file, line)), _) => (title.to_owned(), Some((file, line))),
        (None, Some(target)) => (format!("{target} > {name}"), cause.place),
        (None, None) => (name.to_owned(), cause.place),
    };
    Cause { place, ..cause }.diagnostic(name)
}
