//! vitest, which writes its progress and totals to stdout and its failures to stderr.
//!
//! ```text
//!  RUN  v4.1.12 /project
//!
//! ⎯⎯⎯⎯⎯⎯⎯ Failed Tests 1 ⎯⎯⎯⎯⎯⎯⎯
//!
//!  FAIL  test/cart.test.js > cart > adds
//! AssertionError: expected 2 to be 3
//!  ❯ test/cart.test.js:5:84
//!
//! ⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯[1/1]⎯
//!
//!  Test Files  1 failed (1)
//!       Tests  1 failed | 2 passed (3)
//! ```

use crate::Diagnostic;
use crate::blocks::{first_text, lines_after, streams};
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::shared::js_failures::{failed_test, parse_location, report_failures};
use crate::text::{count_before, number};

/// istanbul goes first, because its table lies inside this report.
pub(super) const FORMAT: Format = Format {
    name: "vitest",
    stage: Stage::TestRunner,
    markers: &[START, FILES_TOTAL, "⎯⎯ "],
    read,
    runs_after: &["istanbul"],
    language: Some("JavaScript, TypeScript"),
    ..Format::DEFAULT
};

const START: &str = " RUN  v";
const FILES_TOTAL: &str = " Test Files  ";
const NO_TESTS: &str = "No test files found, exiting with code ";
const FAILURE: &str = " FAIL  ";

/// The totals of all runs together, since a summary and its failures are in different streams.
#[derive(Default)]
struct Totals {
    summaries: usize,
    failed_files: usize,
    failed_tests: usize,
    /// The numbers in the headings `Failed Tests` and `Failed Suites`.
    listed_tests: usize,
    listed_suites: usize,
}

fn read(lines: &[Line], collector: &mut Collector) {
    let mut totals = Totals::default();
    for stream in streams(lines) {
        read_stream(lines, stream, &mut totals, collector);
    }
    let has_failures = totals.listed_tests > 0 || totals.listed_suites > 0;
    if totals.summaries == 0 && has_failures {
        collector.report_unfinished();
    } else if totals.failed_files > 0 && !has_failures {
        collector.add_gap("vitest failed a test file, but no reason could be read.");
    } else {
        collector.compare_totals("failed tests", totals.failed_tests, totals.listed_tests);
    }
}

fn read_stream(lines: &[Line], stream: &[Line], totals: &mut Totals, collector: &mut Collector) {
    let mut run_start = None;
    // Where a test's output starts. A blank line does not end it, since the test may have printed that line.
    let mut log_start = None;
    let mut at = 0;
    while let Some(&line) = stream.get(at) {
        let mut body: &[Line] = &[];
        if line.text.starts_with(START) {
            if run_start.replace(line.index).is_some() {
                collector.report_unfinished();
            }
        } else if is_log_heading(line.text) {
            let previous_start = log_start.replace(line.index).unwrap_or(line.index);
            collector.mark_possible_test_output(&lines[previous_start..line.index]);
            body = lines_after(lines, line, |text| !text.is_empty() && !text.starts_with('⎯'));
        } else if let Some(title) = parse_banner(line.text) {
            collector.mark_possible_test_output(&lines[log_start.take().unwrap_or(line.index)..line.index]);
            body = read_section(lines, line, title, totals, collector);
        } else if line.text.starts_with(FILES_TOTAL) {
            collector.mark_test_output(&lines[run_start.take().unwrap_or(line.index)..line.index]);
            log_start = None;
            body = lines_after(lines, line, is_summary_row);
            read_summary(line, body, totals, collector);
        } else if let Some(status) = line.text.strip_prefix(NO_TESTS) {
            collector.add_tests_run(0);
            if status == "0" {
                run_start = None;
            } else {
                collector.report_unplaced_error(line);
            }
        } else if !(is_notice(line.text) || (run_start.is_some() && is_progress(line.text))) {
            at += 1;
            continue;
        }
        collector.consume(line);
        collector.consume_all(body);
        at += 1 + body.len();
    }
    if run_start.is_some() {
        collector.report_unfinished();
    }
}

/// The words in `⎯⎯⎯ Failed Tests 2 ⎯⎯⎯`.
fn parse_banner(text: &str) -> Option<&str> {
    text.strip_prefix('⎯')?.trim_matches('⎯').strip_prefix(' ')?.strip_suffix(' ')
}

/// Reads what stands under a banner, and returns its lines.
fn read_section<'a, 'b>(
    lines: &'b [Line<'a>],
    banner: Line,
    title: &str,
    totals: &mut Totals,
    collector: &mut Collector,
) -> &'b [Line<'a>] {
    let (total, counted) = match title.rsplit_once(' ').and_then(|(words, last)| Some((words, number(last)?)))
    {
        Some(("Failed Tests", counted)) => (&mut totals.listed_tests, counted),
        Some(("Failed Suites", counted)) => (&mut totals.listed_suites, counted),
        _ => {
            let body =
                lines_after(lines, banner, |text| !text.starts_with('⎯') && !text.starts_with(FILES_TOTAL));
            if title != "Unhandled Errors" {
                let error = first_text(body).unwrap_or(title);
                collector.add_gap(format!("vitest printed an error that belongs to no test: {error}"));
            }
            return body;
        }
    };
    *total = total.saturating_add(counted);
    // A ruler closes each error. The section goes on if another failure follows it.
    let mut is_in_error = false;
    let section = lines_after(lines, banner, |text| {
        let belongs = is_in_error || text.is_empty() || text.starts_with(FAILURE);
        is_in_error = (is_in_error || text.starts_with(FAILURE)) && !is_ruler(text);
        belongs
    });
    let mut errors = Vec::new();
    for entry in section.split(|line| is_ruler(line.text)) {
        // Tests that failed with the same error are listed together above it.
        let heading_count =
            entry.iter().take_while(|line| line.text.is_empty() || line.text.starts_with(FAILURE)).count();
        let (headings, error) = entry.split_at(heading_count);
        let frames: Vec<_> =
            error.iter().filter_map(|line| line.text.strip_prefix(" ❯ ")).take(MAX_FRAMES).collect();
        let message = first_text(error).unwrap_or("failed");
        for &heading in headings {
            if let Some(name) = heading.text.strip_prefix(FAILURE) {
                let failure = parse_failure(name, message, &frames);
                if collector.can_hold(&failure) {
                    errors.push((heading, failure));
                }
            }
        }
    }
    report_failures(collector, errors, counted);
    section
}

/// Bounds the work for an error that very many tests share.
const MAX_FRAMES: usize = 30;

fn is_ruler(text: &str) -> bool {
    text.starts_with('⎯') && parse_banner(text).is_none()
}

fn parse_failure(heading: &str, message: &str, frames: &[&str]) -> Diagnostic {
    // A project's name is between bars, or in colour between spaces.
    let (project, name) = heading
        .strip_prefix('|')
        .and_then(|rest| rest.split_once("| "))
        .or_else(|| heading.strip_prefix(' ')?.split_once("  "))
        .unwrap_or(("", heading));
    // A file that fails as a whole is `file [ file ]`.
    let file = name.split_once(" > ").or(name.split_once(" [ ")).map_or(name, |(file, _)| file);
    let name = if name.contains(" > ") { name } else { file };
    let name = if project.is_empty() { name.to_owned() } else { format!("|{project}| {name}") };
    // A frame is `[function ]file:line:column`, and both may hold spaces.
    let frame = frames.iter().find_map(|frame| parse_location(&frame[frame.rfind(file)?..]));
    let message = &message[..message.floor_char_boundary(500)];
    Diagnostic { file: Some(file.to_owned()), ..failed_test(name, message, frame) }
}

fn is_summary_row(text: &str) -> bool {
    let label = text.trim_start().split("  ").next().unwrap_or_default();
    ["Tests", "Type Errors", "Errors", "Leaks", "Start at", "Duration"].contains(&label)
}

fn read_summary(files: Line, rows: &[Line], totals: &mut Totals, collector: &mut Collector) {
    let row = |label| rows.iter().map(|row| row.text.trim_start()).find(|text| text.starts_with(label));
    let count = |text, word| count_before(text, word).unwrap_or(0);
    let tests = row("Tests").unwrap_or_default();
    totals.summaries += 1;
    totals.failed_files = totals.failed_files.saturating_add(count(files.text, "failed"));
    totals.failed_tests = totals.failed_tests.saturating_add(count(tests, "failed"));
    collector.add_tests_run(count(tests, "failed").saturating_add(count(tests, "passed")));
    if row("Errors").is_some() {
        collector.add_gap("vitest caught errors outside any test.");
    }
    if has_tests_not_run(files.text) || has_tests_not_run(tests) {
        collector.add_gap("vitest stopped before it had run every test, as it does with `--bail`.");
    }
}

/// Whether the outcomes in `1 failed | 2 passed (7)` fall short of the total.
fn has_tests_not_run(row: &str) -> bool {
    let Some((outcomes, total)) = row.strip_suffix(')').and_then(|row| row.rsplit_once('(')) else {
        return false;
    };
    let reached = outcomes.split(' ').filter_map(number).fold(0, usize::saturating_add);
    number(total).is_some_and(|total| reached < total)
}

fn is_log_heading(text: &str) -> bool {
    text.starts_with("stdout | ") || text.starts_with("stderr | ")
}

/// A line for a file, a test or a snapshot, or the marks of the dot reporter.
fn is_progress(text: &str) -> bool {
    let text = text.trim_start();
    let (mark, rest) = text.split_once(' ').unwrap_or((text, ""));
    ["✓", "×", "❯", "↓", "□", "·", "→", "↳", "Snapshots"].contains(&mark)
        || (number(mark).is_some() && ["obsolete", "written", "updated", "removed"].contains(&rest))
        || text.starts_with("Coverage enabled with ")
        || text.chars().all(|character| "·x-*".contains(character))
}

fn is_notice(text: &str) -> bool {
    text.starts_with(" % Coverage report from ")
        || (text.starts_with("::error file=") && text.contains(",title=") && text.contains(",column="))
        || (text.starts_with('⎯') && text.trim_matches('⎯').is_empty())
}
