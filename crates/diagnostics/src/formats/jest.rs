//! jest, which writes its report to stderr.
//!
//! ```text
//! FAIL test/cart.test.js
//!   ● cart › adds
//!
//!     expect(received).toBe(expected)
//!
//!       at Object.toBe (test/cart.test.js:5:84)
//!
//! Test Suites: 1 failed, 1 total
//! Tests:       1 failed, 2 passed, 3 total
//! ```

use crate::Diagnostic;
use crate::blocks::{is_blank_or_indented, lines_after, streams, text_after};
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::shared::js_failures::{error_message, failed_test, parse_frame, report_failures};
use crate::text::{count_before, regex};

/// vitest prints `FAIL` lines too, and goes first because its report has a clear start.
pub(super) const FORMAT: Format = Format {
    name: "jest",
    stage: Stage::TestRunner,
    markers: &["Test Suites: ", "FAIL ", "PASS ", "  ● ", NO_TESTS],
    read,
    runs_after: &["vitest"],
    language: Some("JavaScript, TypeScript"),
    ..Format::DEFAULT
};

const NO_TESTS: &str = "No tests found, exiting with code ";
const SUITE_FAILED: &str = "Test suite failed to run";

/// The state of one jest run, up to the current line.
#[derive(Default)]
struct Run<'a> {
    first_index: Option<usize>,
    failed_files: usize,
    errors: Vec<(Line<'a>, Diagnostic)>,
    /// With more than 20 files, jest prints every failure a second time.
    is_repeating: bool,
}

fn read(lines: &[Line], collector: &mut Collector) {
    let has_projects = lines
        .iter()
        .any(|line| line.text.starts_with("Ran all test suites") && line.text.ends_with(" projects."));
    for stream in streams(lines) {
        let mut run = Run::default();
        let mut at = 0;
        while let Some(&line) = stream.get(at) {
            let mut body: &[Line] = &[];
            if let Some((has_failed, title)) = parse_file_heading(lines, line) {
                run.first_index.get_or_insert(line.index);
                body = lines_after(lines, line, is_in_file_report);
                if has_failed && !run.is_repeating {
                    read_failed_file(&mut run, title, body, has_projects, collector);
                }
            } else if line.text.starts_with("Test Suites: ") {
                collector.mark_test_output(&lines[run.first_index.unwrap_or(line.index)..line.index]);
                finish(std::mem::take(&mut run), line.text, text_after(lines, line), collector);
                body = lines_after(lines, line, is_summary_row);
            } else if line.text == "Summary of all failing tests" {
                run.is_repeating = true;
            } else if line.text == "Snapshot Summary" || is_console_heading(line.text) {
                body =
                    lines_after(lines, line, |text| is_blank_or_indented(text, 3) || text.starts_with(" › "));
            } else if line.text.starts_with("  ●  process.exit called") {
                collector.add_gap("jest did not finish: a test called `process.exit`.");
                body = lines_after(lines, line, |text| is_blank_or_indented(text, 4));
            } else if line.text.strip_prefix(NO_TESTS) == Some("1") {
                collector.add_tests_run(0);
                collector.report_unplaced_error(line);
            } else if line.text.strip_prefix(NO_TESTS) == Some("0") {
                collector.add_tests_run(0);
            } else if !is_notice(line.text) {
                at += 1;
                continue;
            }
            collector.consume(line);
            collector.consume_all(body);
            at += 1 + body.len();
        }
        if run.first_index.is_some() {
            for (line, error) in run.errors {
                collector.report(line, error);
            }
            collector.report_unfinished();
        }
    }
}

/// Parses `FAIL test/cart.test.js (5.2 s)`. What follows the status may start with a project's name.
fn parse_file_heading<'a>(lines: &[Line<'a>], line: Line<'a>) -> Option<(bool, &'a str)> {
    // In colour, the status has a space on each side.
    let (status, title) = line.text.strip_prefix(' ').unwrap_or(line.text).split_once(' ')?;
    if !matches!(status, "PASS" | "FAIL") {
        return None;
    }
    let timing = title.strip_suffix(" s)").or(title.strip_suffix(" heap size)")).or(title.strip_suffix("s)"));
    let title = timing.and_then(|text| text.rsplit_once(" (")).map_or(title, |(title, _)| title).trim_start();
    let extension = title.rsplit_once('.')?.1;
    let is_script = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"].contains(&extension);
    (is_script || text_after(lines, line).starts_with("  ● ")).then_some((status == "FAIL", title))
}

fn is_in_file_report(text: &str) -> bool {
    (is_blank_or_indented(text, 2) || text.starts_with(" › ")) && !text.starts_with("  ●  process.exit")
}

fn read_failed_file<'a>(
    run: &mut Run<'a>,
    title: &str,
    body: &[Line<'a>],
    has_projects: bool,
    collector: &mut Collector,
) {
    run.failed_files += 1;
    let label = title.replace("  ", " ");
    let mut has_reason = false;
    for block in body.chunk_by(|_, next| !next.text.starts_with("  ● ")) {
        let Some(name) = block[0].text.strip_prefix("  ● ").filter(|name| *name != "Console") else {
            continue;
        };
        let message = error_message(&block[1..]);
        let frame =
            block.iter().filter_map(|line| parse_frame(line.text)).find(|frame| title.ends_with(&frame.file));
        let mut error = failed_test(format!("{label} › {name}"), &message, frame);
        error.file.get_or_insert_with(|| file_of(title, has_projects).to_owned());
        has_reason = true;
        if name != SUITE_FAILED {
            if collector.can_hold(&error) {
                run.errors.push((block[0], error));
            }
            continue;
        }
        if ["jest worker", "Jest worker", "Call retries were exceeded"]
            .iter()
            .any(|part| message.contains(part))
        {
            collector.add_gap(format!("jest did not finish {label}: its worker process died."));
        }
        collector.report(block[0], error);
    }
    if !has_reason {
        collector.add_gap(format!("jest failed {label}, but no reason could be read."));
    }
}

/// The file in a heading, without the project's name. Without colour, only a space separates the two.
fn file_of(title: &str, has_projects: bool) -> &str {
    let parts = title.split_once("  ").or(title.split_once(' ').filter(|_| has_projects));
    parts.map_or(title, |(_, file)| file)
}

fn finish(run: Run, files: &str, tests: &str, collector: &mut Collector) {
    let count = |summary, word| count_before(summary, word).unwrap_or(0);
    collector.add_tests_run(count(tests, "failed").saturating_add(count(tests, "passed")));
    collector.compare_totals("failed files", count(files, "failed"), run.failed_files);
    report_failures(collector, run.errors, count(tests, "failed"));
    let reached = ["failed", "passed", "skipped"].into_iter().map(|word| count(files, word));
    if !tests.starts_with("Tests: ") {
        collector.report_unfinished();
    } else if reached.fold(0, usize::saturating_add) < count(files, "total") {
        collector.add_gap("jest stopped before it had run every test file, as it does with `--bail`.");
    }
}

/// With one file or `--verbose`, what a test logs goes to stdout under a line such as `  console.log`.
fn is_console_heading(text: &str) -> bool {
    text.starts_with("  console.") && regex!(r"^  console\.[a-zA-Z]+( .+:\d+)?$").is_match(text)
}

fn is_summary_row(text: &str) -> bool {
    ["Tests: ", "Snapshots: ", "Seed: ", "Time: ", "Ran all test suites"]
        .iter()
        .any(|start| text.starts_with(start))
}

/// Whether a line is one of jest's notices, which depend on timing and fail nothing.
fn is_notice(text: &str) -> bool {
    [
        "A worker process has failed to exit gracefully",
        "Force exiting Jest: ",
        "Jest did not exit one second after",
    ]
    .iter()
    .any(|start| text.starts_with(start))
        || text.contains("This usually means that there are asynchronous operations that weren't stopped")
}
