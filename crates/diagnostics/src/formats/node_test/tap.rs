//! Node's TAP reporter.
//!
//! ```text
//! TAP version 13
//! # Subtest: adds
//! not ok 1 - adds
//!   ---
//!   duration_ms: 2.6
//!   location: '/project/test/cart.js:1:34'
//!   error: 'no items'
//!   ...
//! # fail 1
//! # duration_ms 124.2
//! ```

use super::{Summary, full_name, is_late_error, report_crashed_file};
use crate::blocks::{indentation, is_blank_or_indented};
use crate::collector::Collector;
use crate::lines::Line;
use crate::shared::js_failures::{error_message, failed_test, parse_call, parse_location};

pub(super) fn read(stream: &[Line], collector: &mut Collector) {
    for rest in stream.chunk_by(|_, next| !next.text.starts_with("TAP version ")) {
        if !rest[0].text.starts_with("TAP version ") {
            continue;
        }
        // Other programs print TAP too, but not this line.
        if let Some(end) = rest.iter().position(|line| line.text.starts_with("# duration_ms ")) {
            let (summary, failed) = read_run(&rest[..=end], collector);
            collector.mark_test_output(&rest[..=end]);
            collector.add_tests_run(summary.tests_run());
            collector.compare_totals("failures", summary.failed, failed);
            let after = &rest[end + 1..];
            let last_row = after.iter().position(|line| line.text == "# end of coverage report");
            let coverage = &after[..last_row.map_or(0, |last| last + 1)];
            for &line in coverage.iter().take_while(|line| line.text.starts_with('#')) {
                read_comment(line, collector);
            }
        } else if rest.iter().any(|line| line.text.trim_start().starts_with("duration_ms: ")) {
            read_run(rest, collector);
            collector.report_unfinished();
        }
    }
}

/// Returns the totals, and how many of the failures were tests and not suites.
fn read_run(lines: &[Line], collector: &mut Collector) -> (Summary, usize) {
    let mut summary = Summary::default();
    let mut failed = 0;
    let mut open_titles = Vec::new();
    let mut at = 0;
    while let Some(&line) = lines.get(at) {
        at += 1;
        let (depth, text) = (indentation(line.text) / 4, line.text.trim_start());
        if let Some(title) = text.strip_prefix("# Subtest: ") {
            open_titles.truncate(depth);
            open_titles.push(title);
            collector.consume(line);
        } else if text.starts_with("ok ") || text.starts_with("not ok ") {
            let details = Details::at_start_of(&lines[at..]);
            at += details.lines.len();
            collector.consume(line);
            collector.consume_all(details.lines);
            // A `#` in a title is escaped, so this one starts SKIP or TODO.
            if text.starts_with("not ok ") && !text.contains(" # ") {
                failed += usize::from(details.value("type") != Some("suite"));
                let title = text.split_once(" - ").map_or("", |(_, title)| title);
                let name = full_name(&open_titles[..depth.min(open_titles.len())], title);
                report_failure(line, name.replace("\\#", "#").replace("\\\\", "\\"), &details, collector);
            }
        } else if let Some(comment) = text.strip_prefix('#') {
            if comment.starts_with(" tests ") {
                summary = Summary::default();
            }
            summary.add(comment.trim_start());
            read_comment(line, collector);
        } else if text.starts_with("1..") || text.starts_with("TAP version ") {
            collector.consume(line);
        }
    }
    (summary, failed)
}

/// Reads a TAP comment, which holds a test's output, a total, or a row of the coverage table.
fn read_comment(line: Line, collector: &mut Collector) {
    if is_late_error(line.text) || line.text.contains(" coverage does not meet threshold") {
        collector.report_unplaced_error(line);
    }
    collector.consume(line);
}

fn report_failure(line: Line, name: String, details: &Details, collector: &mut Collector) {
    if details.value("failureType") == Some("subtestsFailed") {
        return;
    }
    if details.value("exitCode").is_some() {
        report_crashed_file(line, &name, collector);
        return;
    }
    let declared = details.value("location").and_then(parse_location);
    let mut frames = details.after("stack").iter().filter_map(|line| parse_call(line.text.trim_start()));
    let thrown = frames.find(|frame| declared.as_ref().is_none_or(|test| test.file == frame.file));
    let message = match details.value("error") {
        Some("|-") => error_message(details.text_block("error")),
        message => message.unwrap_or("failed").to_owned(),
    };
    collector.report(line, failed_test(name, &message, thrown.or(declared)));
}

/// The YAML block under a result, from `---` to `...`.
struct Details<'a, 'b> {
    lines: &'b [Line<'a>],
    indentation: usize,
}

impl<'a, 'b> Details<'a, 'b> {
    fn at_start_of(lines: &'b [Line<'a>]) -> Self {
        let Some(first) = lines.first().filter(|line| line.text.trim_start() == "---") else {
            return Self { lines: &[], indentation: 0 };
        };
        let width = indentation(first.text);
        let end =
            lines.iter().position(|line| indentation(line.text) == width && &line.text[width..] == "...");
        Self { lines: &lines[..end.map_or(lines.len(), |end| end + 1)], indentation: width }
    }

    fn find(&self, key: &str) -> Option<(usize, &'a str)> {
        self.lines.iter().enumerate().find_map(|(at, line)| {
            Some((at, line.text.get(self.indentation..)?.strip_prefix(key)?.strip_prefix(": ")?))
        })
    }

    fn value(&self, key: &str) -> Option<&'a str> {
        let value = self.find(key)?.1;
        let unquote = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
        Some(['\'', '"', '`'].into_iter().find_map(unquote).unwrap_or(value))
    }

    /// The lines after a key, which begin with its value if that has several lines.
    fn after(&self, key: &str) -> &'b [Line<'a>] {
        self.find(key).map_or(&[], |(at, _)| &self.lines[at + 1..])
    }

    /// The lines of a value that is written under its key, as after `error: |-`.
    fn text_block(&self, key: &str) -> &'b [Line<'a>] {
        let Some((at, _)) = self.find(key) else { return &[] };
        let (width, below) = (indentation(self.lines[at].text) + 1, &self.lines[at + 1..]);
        &below[..below.iter().take_while(|line| is_blank_or_indented(line.text, width)).count()]
    }
}
