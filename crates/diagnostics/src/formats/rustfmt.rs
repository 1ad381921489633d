//! `rustfmt --check` and `cargo fmt --check`. A syntax error is printed as rustc prints it.
//!
//! ```text
//! Diff in /project/src/lib.rs:4:
//!  }
//! -pub fn count()->usize {
//! +pub fn count() -> usize {
//! ```

use crate::Diagnostic;
use crate::blocks::lines_after;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::number;

pub(super) const FORMAT: Format = Format {
    name: "rustfmt",
    stage: Stage::Tool,
    markers: &["Diff in ", WRONG_NEWLINES],
    read,
    language: Some("Rust"),
    ..Format::DEFAULT
};

const WRONG_NEWLINES: &str = "Incorrect newline style in ";
/// How many unchanged lines rustfmt shows on each side of a change.
const CONTEXT: usize = 3;

fn read(lines: &[Line], collector: &mut Collector) {
    for &line in lines {
        if let Some((file, first_line)) = parse_heading(line.text) {
            let hunk = hunk_under(lines, line);
            collector.consume(line);
            collector.consume_all(hunk);
            report_changes(file, first_line, hunk, collector);
        } else if let Some(file) = line.text.strip_prefix(WRONG_NEWLINES) {
            let message = "incorrect newline style".to_owned();
            collector
                .report(line, Diagnostic { file: Some(file.to_owned()), message, ..Diagnostic::default() });
        }
    }
}

fn parse_heading(text: &str) -> Option<(&str, usize)> {
    let place = text.strip_prefix("Diff in ")?.strip_suffix(':')?;
    // Older versions write `Diff in FILE at line 4:`.
    let (file, line) = place.rsplit_once(" at line ").or(place.rsplit_once(':'))?;
    Some((file, number(line)?))
}

fn is_change(text: &str) -> bool {
    text.starts_with(['-', '+'])
}

fn hunk_under<'a, 'b>(lines: &'b [Line<'a>], heading: Line) -> &'b [Line<'a>] {
    let mut unchanged = 0;
    lines_after(lines, heading, |text| {
        unchanged = if is_change(text) { 0 } else { unchanged + 1 };
        is_change(text) || (unchanged <= CONTEXT && (text.is_empty() || text.starts_with(' ')))
    })
}

/// Reports each run of changed lines, so that a new problem is seen even when it joins a known one's hunk.
fn report_changes(file: &str, mut line_number: usize, hunk: &[Line], collector: &mut Collector) {
    for run in hunk.chunk_by(|line, next| is_change(line.text) == is_change(next.text)) {
        let old_lines = run.iter().filter(|line| !line.text.starts_with('+')).count();
        if is_change(run[0].text) {
            let message = match old_lines {
                0 | 1 => "rustfmt would change this line".to_owned(),
                _ => format!("rustfmt would change {old_lines} lines from here"),
            };
            let (file, line) = (Some(file.to_owned()), Some(line_number));
            collector.report(run[0], Diagnostic { file, line, message, ..Diagnostic::default() });
        }
        line_number = line_number.saturating_add(old_lines);
    }
}
