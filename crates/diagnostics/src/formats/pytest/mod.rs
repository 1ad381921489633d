//! pytest. A run is a header, progress, sections under banners, and a line of totals.
//!
//! ```text
//! ============================= test session starts ==============================
//! tests/test_calc.py .F                                                    [100%]
//! =========================== short test summary info ============================
//! FAILED tests/test_calc.py::test_text[a b] - AssertionError: assert 'a b' == 'ok'
//! ========================= 1 failed, 1 passed in 0.03s ==========================
//! ```

mod failures;
mod progress;

use crate::Diagnostic;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::{Line, Stream};
use crate::text::{count_before, regex};
use failures::Failures;
use progress::Progress;

pub(super) const FORMAT: Format = Format {
    name: "pytest",
    stage: Stage::TestRunner,
    markers: &[
        SESSION_START,
        "= FAILURES =",
        "= ERRORS =",
        "= short test summary info =",
        "%]",
        " passed in ",
        " passed, ",
        "no tests ran in ",
        "while loading conftest",
    ],
    read,
    language: Some("Python"),
    ..Format::DEFAULT
};

const SESSION_START: &str = "= test session starts =";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Progress,
    Tracebacks,
    ShortSummary,
    /// Warnings, durations, coverage, and the output of tests that passed.
    Harmless,
}

fn read(lines: &[Line], collector: &mut Collector) {
    let stderr = &lines[lines.partition_point(|line| line.stream == Stream::Stdout)..];
    let mut is_uncaptured = false;
    for stream in lines.chunk_by(|a, b| a.stream == b.stream) {
        let mut rest = stream;
        while let Some(&line) = rest.first() {
            let mut length = 1;
            if is_start(rest) {
                length = run_length(rest);
                is_uncaptured |= read_run(&rest[..length], collector).is_uncaptured();
            } else if line.text.contains("Error while loading conftest ") {
                collector.report_unplaced_error(line);
                let traceback = rest.iter().take(200).position(|line| line.text.starts_with("E  "));
                length = traceback.unwrap_or(0) + 1;
                collector.mark_test_output(&rest[..length]);
            }
            rest = &rest[length..];
        }
    }
    if is_uncaptured {
        collector.mark_possible_test_output(stderr);
    }
}

/// With `-q` there is no header, so a run begins at the first line that only pytest prints.
fn is_start(lines: &[Line]) -> bool {
    let text = lines[0].text;
    text.contains(SESSION_START)
        || text == "bringing up nodes..."
        || progress::is_quiet_line(text)
        || is_totals(text)
        || matches!(
            banner(text, '='),
            Some("FAILURES" | "ERRORS" | "short test summary info" | "warnings summary")
        )
        || progress::is_marks(text)
            && lines.get(1).is_some_and(|next| is_totals(next.text) || next.text.contains("= FAILURES ="))
}

/// A run ends with its totals, or else where the next one begins.
fn run_length(lines: &[Line]) -> usize {
    let has_header = lines[0].text.contains(SESSION_START);
    let mut section = Section::Progress;
    // Tests of plugins run pytest themselves, and its output is then quoted in a traceback.
    let mut nested_runs = 0_usize;
    for (position, line) in lines.iter().enumerate() {
        if position > 0 && line.text.contains(SESSION_START) {
            if section != Section::Tracebacks {
                return position;
            }
            nested_runs += 1;
        } else if is_totals(line.text) && (line.text.starts_with('=') || !has_header) {
            if nested_runs == 0 {
                return position + 1;
            }
            nested_runs -= 1;
        } else if nested_runs == 0 {
            section = section_of(line.text).unwrap_or(section);
        }
    }
    lines.len()
}

fn read_run(lines: &[Line], collector: &mut Collector) -> Progress {
    let totals = lines.last().filter(|line| is_totals(line.text));
    let mut progress = Progress::default();
    let mut failures = Failures::default();
    let mut section = Section::Progress;
    let mut nested_runs = 0_usize;
    for &line in &lines[..lines.len() - usize::from(totals.is_some())] {
        if section == Section::Tracebacks && line.text.contains(SESSION_START) {
            nested_runs += 1;
        }
        if nested_runs > 0 {
            nested_runs -= usize::from(is_totals(line.text));
            collector.consume(line);
        } else if let Some(next) = section_of(line.text) {
            section = next;
            failures.end_traceback();
            collector.consume(line);
        } else if read_ending(line, section, collector) {
            section = Section::Harmless;
        } else if totals.is_none() && section == Section::Harmless && !is_table_or_warning(line.text) {
            // Without totals, this may already be the output of the next tool.
            read_coverage(line, collector);
        } else if read_line(line, section, &mut progress, &mut failures) || read_coverage(line, collector) {
            collector.consume(line);
        } else if totals.is_some() {
            collector.mark_test_output(&[line]);
        }
    }
    let read = failures.report(progress.root.as_deref(), collector);
    if let Some(&totals) = totals {
        let total = |words: &[&str]| {
            words.iter().filter_map(|word| count_before(totals.text, word)).fold(0, usize::saturating_add)
        };
        collector.compare_totals("failures and errors", total(&["failed", "error"]), read);
        collector.add_tests_run(total(&["passed", "failed", "xfailed", "xpassed"]));
        collector.consume(totals);
    } else if progress.is_complete && section != Section::Tracebacks && !lines[0].text.contains(SESSION_START)
    {
        // `-qq` prints no totals, but the marks of progress can be counted.
        collector.compare_totals("failures and errors", progress.failed, read);
        collector.add_tests_run(progress.run);
    } else {
        collector.report_unfinished();
    }
    progress
}

/// Returns whether the line is pytest's own, and so can be consumed.
fn read_line<'a>(
    line: Line<'a>,
    section: Section,
    progress: &mut Progress,
    failures: &mut Failures<'a>,
) -> bool {
    match section {
        Section::Progress => progress.read(line.text),
        Section::ShortSummary => failures.read_summary(line),
        Section::Tracebacks => {
            failures.read_traceback(line);
            !is_coverage_failure(line.text)
        }
        Section::Harmless => !is_coverage_failure(line.text),
    }
}

/// Reads a line that says that pytest stopped before it had run every test.
fn read_ending(line: Line, section: Section, collector: &mut Collector) -> bool {
    let is_after_tests = |reason: &&str| section != Section::Tracebacks || is_known_ending(reason);
    if let Some(reason) = banner(line.text, '!').filter(is_after_tests) {
        collector.add_gap(format!("pytest stopped early: {reason}."));
    } else if line.text.contains("INTERNALERROR>") && section != Section::Tracebacks {
        collector.add_gap("pytest crashed with an internal error.");
    } else {
        return false;
    }
    collector.consume(line);
    true
}

fn is_table_or_warning(text: &str) -> bool {
    ["  ", "--", "Name  "].iter().any(|start| text.starts_with(start))
        || text.contains(".py::")
        || text.contains("  ") && text.split_whitespace().skip(3).any(|word| word.ends_with('%'))
}

fn is_known_ending(reason: &str) -> bool {
    ["stopping after", "Interrupt", "Exit", "timeout"].iter().any(|part| reason.contains(part))
}

fn is_coverage_failure(text: &str) -> bool {
    text.starts_with("FAIL Required test coverage of ")
}

/// The total is left out of the message, since it changes with every test that is added.
fn read_coverage(line: Line, collector: &mut Collector) -> bool {
    if !is_coverage_failure(line.text) {
        return false;
    }
    let text = line.text.trim_start_matches("FAIL ");
    let message = text.split_once(". Total").map_or(text, |(message, _)| message).to_owned();
    collector
        .report(line, Diagnostic { rule: Some("coverage".to_owned()), message, ..Diagnostic::default() });
    true
}

fn section_of(text: &str) -> Option<Section> {
    if banner(text, '-').is_some_and(|title| title.starts_with("coverage: ")) {
        return Some(Section::Harmless);
    }
    let harmless =
        ["PASSES", "XPASSES", "XFAILURES", "warnings summary", "slowest ", "tests coverage", "rerun test"];
    match banner(text, '=')? {
        "FAILURES" | "ERRORS" => Some(Section::Tracebacks),
        "short test summary info" => Some(Section::ShortSummary),
        title if harmless.iter().any(|start| title.starts_with(start)) => Some(Section::Harmless),
        _ => None,
    }
}

/// The title in `===== title =====`.
fn banner(text: &str, fill: char) -> Option<&str> {
    let inside = text.strip_prefix(fill)?.strip_suffix(fill)?.trim_matches(fill);
    inside.strip_prefix(' ')?.strip_suffix(' ')
}

fn is_totals(text: &str) -> bool {
    let text = banner(text, '=').unwrap_or(text);
    text.starts_with(|character: char| character.is_ascii_digit() || character == 'n')
        && text.contains(" in ")
        && text.ends_with(['s', ')'])
        && regex!(concat!(
            r"^(no tests ran|no tests collected.*|[\d/]+ (failed|passed|skipped|deselected|xfailed|xpassed|warnings?|",
            r"errors?|tests? collected.*)(, \d+ [a-z ]+)*) in \d+\.\d+(s| seconds)( \([\d:]+\))?$"
        ))
        .is_match(text)
}
