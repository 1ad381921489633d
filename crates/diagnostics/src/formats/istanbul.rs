//! The coverage report that jest, vitest, nyc and c8 print with istanbul.
//!
//! ```text
//! ----------|---------|----------|---------|---------|-------------------
//! File      | % Stmts | % Branch | % Funcs | % Lines | Uncovered Line #s
//! ```

use crate::blocks::{lines_after, text_after};
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;

pub(super) const FORMAT: Format = Format {
    name: "istanbul",
    // The table lies inside a test runner's report, which would take it for a test's output.
    stage: Stage::TestRunner,
    markers: &["% Stmts", "= Coverage summary =", "Coverage for ", "coverage threshold for "],
    read,
    language: None,
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    let mut at = 0;
    while let Some(&line) = lines.get(at) {
        at += 1;
        let rows = if line.text.starts_with("---") && text_after(lines, line).contains("| % Stmts |") {
            lines_after(lines, line, |text| text.matches('|').count() >= 5)
        } else if line.text.starts_with("===") && line.text.contains("= Coverage summary =") {
            lines_after(lines, line, |text| text.contains("% ( ") || text.bytes().eq([b'='; 80]))
        } else {
            if is_missed_threshold(line.text) {
                collector.report_unplaced_error(line);
            }
            continue;
        };
        collector.consume(line);
        collector.consume_all(rows);
        at += rows.len();
    }
}

fn is_missed_threshold(text: &str) -> bool {
    (text.starts_with("Jest: ") || text.starts_with("ERROR: Coverage for ")) && text.contains("threshold")
}
