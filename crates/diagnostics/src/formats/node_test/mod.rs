//! `node --test`. Into a pipe it prints TAP up to Node 22, and with the spec reporter from Node 23.
//!
//! Both give a test the same name: its suites' titles and its own. The file is no part of it, because TAP
//! gives only an absolute path, which differs between checkouts.

mod spec;
mod tap;

use crate::blocks::streams;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::number;

/// The JavaScript runners share marks such as `✔`, so those whose reports have a clearer start go first.
pub(super) const FORMAT: Format = Format {
    name: "node test",
    stage: Stage::TestRunner,
    markers: &["duration_ms", "✔ ", "✖ "],
    read,
    runs_after: &["jest"],
    language: Some("JavaScript, TypeScript"),
    commands: &["node --test"],
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    for stream in streams(lines) {
        tap::read(stream, collector);
        spec::read(stream, collector);
    }
}

/// The totals that close a run: lines such as `# fail 2` or `ℹ fail 2`.
#[derive(Default)]
struct Summary {
    passed: usize,
    /// Includes cancelled tests, such as those that timed out.
    failed: usize,
}

impl Summary {
    /// Reads one line of the totals, without its leading `#` or `ℹ`.
    fn add(&mut self, row: &str) {
        match row.split_once(' ').and_then(|(word, count)| Some((word, number(count)?))) {
            Some(("pass", count)) => self.passed = count,
            Some(("fail", count)) => self.failed = count,
            Some(("cancelled", count)) => self.failed = self.failed.saturating_add(count),
            _ => {}
        }
    }

    fn tests_run(&self) -> usize {
        self.passed.saturating_add(self.failed)
    }
}

/// Whether a comment reports an error that was thrown after its test had ended.
fn is_late_error(text: &str) -> bool {
    text.contains("generated asynchronous activity after the test ended")
}

/// A file that fails outside its tests is reported as a test whose name is its path.
fn report_crashed_file(line: Line, file: &str, collector: &mut Collector) {
    let message = "the test file failed outside its tests".to_owned();
    collector.report(line, crate::Diagnostic { file: Some(file.to_owned()), message, ..Default::default() });
    collector.add_gap(format!("node did not finish the tests in {file}."));
}

/// Bounds the length of names, whatever the indentation.
const MAX_DEPTH: usize = 32;

fn full_name(suites: &[&str], title: &str) -> String {
    // Node 18 wraps the tests of each file in a test named by its absolute path.
    let is_file = |title: &str| title.starts_with('/') && (title.ends_with("js") || title.ends_with("ts"));
    let suites = suites.iter().copied().take(MAX_DEPTH).skip_while(|suite| is_file(suite));
    suites.chain([title]).collect::<Vec<_>>().join(" > ")
}
