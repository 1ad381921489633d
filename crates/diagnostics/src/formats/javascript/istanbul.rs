//! The coverage report that jest, vitest, nyc and c8 print with istanbul.
//!
//! ```text
//! ----------|---------|----------|---------|---------|-------------------
//! File      | % Stmts | % Branch | % Funcs | % Lines | Uncovered Line #s
//! ```

use crate::blocks::{lines_after, text_after};
use crate::formats::{Format, Stage};
use crate::found::Found;
use crate::lines::Line;

pub(super) const FORMAT: Format = Format {
    name: "istanbul",
    // The table lies inside a test runner's report, which would take it for a test's prints.
    stage: Stage::TestRunner,
    cues: &["% Stmts", "= Coverage summary =", "Coverage for ", "coverage threshold for "],
    read,
};

fn read(lines: &[Line], found: &mut Found) {
    let mut at = 0;
    while let Some(&line) = lines.get(at) {
        at += 1;
        let rows = if line.text.starts_with("---") && text_after(lines, line).contains("| % Stmts |") {
            lines_after(lines, line, |text| text.matches('|').count() >= 5)
        } else if line.text.starts_with("===") && line.text.contains("= Coverage summary =") {
            lines_after(lines, line, |text| text.contains("% ( ") || text.bytes().eq([b'='; 80]))
        } else {
            if is_missed_threshold(line.text) {
                found.unplaced_error(line);
            }
            continue;
        };
        found.explain(line);
        found.explain_all(rows);
        at += rows.len();
    }
}

fn is_missed_threshold(text: &str) -> bool {
    (text.starts_with("Jest: ") || text.starts_with("ERROR: Coverage for ")) && text.contains("threshold")
}
