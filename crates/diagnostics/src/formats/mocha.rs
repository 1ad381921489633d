//! mocha, with the spec and dot reporters.
//!
//! ```text
//!   cart
//!     ✔ is empty
//!     1) adds
//!
//!
//!   1 passing (24ms)
//!   1 failing
//!
//!   1) cart
//!        adds:
//!      Error: no items
//!       at Context.<anonymous> (test/cart.js:7:33)
//! ```

use crate::Diagnostic;
use crate::blocks::{indentation, is_blank_or_indented, streams};
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::shared::js_failures::{error_message, failed_test, parse_frame};
use crate::text::{count_before, number, regex};

/// mocha's report has the least distinct start of the JavaScript runners, so it goes last.
pub(super) const FORMAT: Format = Format {
    name: "mocha",
    stage: Stage::TestRunner,
    markers: &[" passing (", "  ✔ ", "  ✓ ", "  1) ", COULD_NOT_LOAD],
    read,
    runs_after: &["node test"],
    language: Some("JavaScript, TypeScript"),
    ..Format::DEFAULT
};

const COULD_NOT_LOAD: &str = "Exception during run: ";

fn read(lines: &[Line], collector: &mut Collector) {
    let mut has_failures = false;
    for mut rest in streams(lines) {
        while let Some(summary) = rest.iter().position(|line| is_summary(line.text)) {
            read_progress(&rest[..summary], collector);
            let next_summary = rest[summary + 1..].iter().position(|line| is_summary(line.text));
            let end = next_summary.map_or(rest.len(), |offset| summary + 1 + offset);
            let (length, failed) = read_summary_and_failures(&rest[summary..end], collector);
            has_failures |= failed > 0;
            rest = &rest[summary + length..];
        }
        if has_unfinished_run(rest) {
            collector.report_unfinished();
        }
    }
    for &line in lines {
        if line.text.contains(COULD_NOT_LOAD) {
            collector.report_unplaced_error(line);
        } else if has_failures && is_command_with_bail(line.text) {
            collector.add_gap("mocha stopped at its first failure, because of `--bail`.");
        }
    }
}

fn is_summary(text: &str) -> bool {
    text.contains(" passing (") && regex!(r"^  \d+ passing \(\d+\w+\)$").is_match(text)
}

/// Whether a line shows a test's result as it ends.
fn is_result(text: &str) -> bool {
    let mark = text.trim_start().split(' ').next().unwrap_or_default();
    indentation(text) >= 2
        && (["✔", "✓", "√"].contains(&mark) || mark.strip_suffix(')').and_then(number).is_some())
}

fn is_dots(text: &str) -> bool {
    !text.is_empty() && text.trim_start().chars().all(|character| ".․!,".contains(character))
}

/// Where the last run in `lines` starts: mocha opens with two blank lines, and then indents by two.
fn start_of_run(lines: &[Line]) -> Option<usize> {
    let is_opening = |at: usize| lines[at.saturating_sub(2)..at].iter().all(|line| line.text.is_empty());
    let first_result = lines
        .iter()
        .position(|line| is_result(line.text) || (indentation(line.text) == 2 && is_dots(line.text)));
    let last = first_result.or(lines.iter().rposition(|line| indentation(line.text) == 2))?;
    (0..=last).rfind(|&at| !lines[at].text.is_empty() && is_opening(at)).or(first_result)
}

/// Consumes the titles and results before a summary, and marks the rest as the tests' output.
fn read_progress(lines: &[Line], collector: &mut Collector) {
    let progress = &lines[start_of_run(lines).unwrap_or(lines.len())..];
    collector.mark_test_output(progress);
    for &line in progress {
        if indentation(line.text) >= 2 || is_dots(line.text) {
            collector.consume(line);
        }
    }
}

/// Whether lines with no summary after them look like the start of a run.
fn has_unfinished_run(lines: &[Line]) -> bool {
    (2..lines.len()).any(|at| {
        let is_opening = lines[at - 2].text.is_empty() && lines[at - 1].text.is_empty();
        is_opening
            && indentation(lines[at].text) == 2
            && lines[at..]
                .iter()
                .take_while(|line| indentation(line.text) >= 2)
                .any(|line| is_result(line.text))
    })
}

/// Reads a summary and the failures under it. Returns how many lines they take, and how many tests failed.
fn read_summary_and_failures(lines: &[Line], collector: &mut Collector) -> (usize, usize) {
    let is_total = |line: &&Line| regex!(r"^  \d+ (pending|failing)$").is_match(line.text);
    let mut end = 1 + lines[1..].iter().take_while(is_total).count();
    let total = |word| lines[..end].iter().find_map(|line| count_before(line.text, word)).unwrap_or(0);
    let failed = total("failing");
    collector.add_tests_run(total("passing").saturating_add(failed));
    let find_heading = |from: usize, ordinal: usize| {
        let start = format!("  {ordinal}) ");
        (from..lines.len()).find(|&at| lines[at].text.starts_with(&start))
    };
    let mut listed = 0;
    let mut heading = if failed > 0 { find_heading(end, 1) } else { None };
    while let Some(start) = heading {
        listed += 1;
        heading = if listed < failed { find_heading(start + 1, listed + 1) } else { None };
        end = heading.unwrap_or_else(|| start + length_of_last_failure(&lines[start..]));
        collector.report(lines[start], parse_failure(&lines[start..end]));
    }
    collector.consume_all(&lines[..end]);
    collector.compare_totals("failures", failed, listed);
    if failed == 1 {
        collector.add_caution(
            "If mocha is set to bail, it runs no test after this one, and its output does not say so.",
        );
    }
    (end, failed)
}

/// The number of lines in the last failure. Its message may hold any text, so it ends only at three blank lines or
/// after its stack trace.
fn length_of_last_failure(lines: &[Line]) -> usize {
    let mut is_after_frame = false;
    for (at, line) in lines.iter().enumerate() {
        let is_gap = lines[at..].iter().take(3).all(|line| line.text.is_empty());
        if is_gap || (is_after_frame && !is_blank_or_indented(line.text, 2)) {
            return at;
        }
        is_after_frame = line.text.starts_with("      at ") || (is_after_frame && line.text.is_empty());
    }
    lines.len()
}

fn parse_failure(lines: &[Line]) -> Diagnostic {
    // Each further part of the title is indented by two more, starting at seven.
    let depth =
        lines[1..].iter().zip((7..).step_by(2)).take_while(|(line, width)| indentation(line.text) == *width);
    let (title, error) = lines.split_at(1 + depth.count());
    let mut parts: Vec<_> = title.iter().map(|line| line.text.trim_start()).collect();
    parts[0] = parts[0].split_once(") ").map_or(parts[0], |(_, part)| part);
    let name = parts.join(" > ");
    let name = name.strip_suffix(':').unwrap_or(&name);
    // A hook that runs once is named after whichever test is first or last, and new tests change that.
    let name = regex!(r#"("(before|after) all" hook.*?) for ".*"$"#).replace(name, "$1").into_owned();
    let in_test = error.iter().filter(|line| line.text.contains("at Context."));
    let frame = in_test.chain(error).find_map(|line| parse_frame(line.text));
    failed_test(name, &error_message(error), frame)
}

/// mocha's own output does not show that it bailed, but a package manager may echo the command.
fn is_command_with_bail(text: &str) -> bool {
    (text.starts_with("> ") || text.starts_with("$ "))
        && text
            .split(' ')
            .skip_while(|word| !word.ends_with("mocha"))
            .any(|word| word == "--bail" || word == "-b")
}
