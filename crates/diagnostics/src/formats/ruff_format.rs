//! `ruff format --check` and `--diff`. Newer versions report a file as the rule `unformatted`, in the shape
//! of `ruff check`.
//!
//! ```text
//! Would reformat: app.py
//! 1 file would be reformatted, 2 files already formatted
//! ```

use super::ruff::{is_format_summary, parse_entry};
use crate::Diagnostic;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::shared::python_diff::diffs;
use crate::text::{count_before, parse_located_message};

/// `ruff check` goes first, because it uses this format's summary to tell where its own entries end.
pub(super) const FORMAT: Format = Format {
    name: "ruff format",
    stage: Stage::Tool,
    markers: &["Would reformat: ", " would be reformatted", " already formatted", "error: Failed to parse "],
    read,
    runs_after: &["ruff"],
    language: Some("Python"),
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    let (mut counted, mut files) = (None, 0);
    let mut rest = lines;
    while let Some(&line) = rest.first() {
        let mut length = 1;
        if let Some(file) = line.text.strip_prefix("Would reformat: ") {
            collector.report(line, unformatted(file));
            files += 1;
        } else if line.text.contains("unformatted")
            && let Some(entry) = parse_entry(rest)
        {
            length = entry.lines.len();
            if entry.is_unformatted() {
                collector.report(line, unformatted(entry.diagnostic.file.as_deref().unwrap_or_default()));
                collector.consume_all(entry.lines);
                files += 1;
            }
        } else if let Some(place) =
            line.text.strip_prefix("error: Failed to parse ").and_then(parse_located_message)
        {
            collector.report(line, place.diagnostic(Some("invalid-syntax"), place.message));
        } else if is_format_summary(line.text) {
            let changed =
                line.text.split_once(" would be ").and_then(|(start, _)| count_before(start, "file"));
            counted = Some(changed.unwrap_or(0).saturating_add(counted.unwrap_or(0)));
            collector.consume(line);
        }
        rest = &rest[length..];
    }
    // `--quiet` prints no summary, and with `--diff` it is on another stream than the files.
    let Some(counted) = counted else { return };
    if counted > files {
        for (file, diff) in diffs(lines) {
            collector.report(diff[0], unformatted(file));
            collector.consume_all(diff);
            files += 1;
        }
    }
    collector.compare_totals("files", counted, files);
}

/// The diagnostic for a file that needs formatting. It has no line, because the first changed line says nothing
/// about the others.
fn unformatted(file: &str) -> Diagnostic {
    Diagnostic {
        file: Some(file.to_owned()),
        rule: Some("unformatted".to_owned()),
        message: "File would be reformatted".to_owned(),
        ..Diagnostic::default()
    }
}
