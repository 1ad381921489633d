//! `ruff format --check` and `--diff`. Newer versions report a file as the rule `unformatted`, in the shape
//! of `ruff check`.
//!
//! ```text
//! Would reformat: app.py
//! 1 file would be reformatted, 2 files already formatted
//! ```

use super::diff::diffs;
use super::ruff::{is_format_summary, parse_entry};
use crate::Diagnostic;
use crate::formats::{Format, Stage};
use crate::found::Found;
use crate::lines::Line;
use crate::text::{count_before, split_place};

pub(super) const FORMAT: Format = Format {
    name: "ruff format",
    stage: Stage::Tool,
    cues: &["Would reformat: ", " would be reformatted", " already formatted", "error: Failed to parse "],
    read,
};

fn read(lines: &[Line], found: &mut Found) {
    let (mut counted, mut files) = (None, 0);
    let mut rest = lines;
    while let Some(&line) = rest.first() {
        let mut length = 1;
        if let Some(file) = line.text.strip_prefix("Would reformat: ") {
            found.report(line, unformatted(file));
            files += 1;
        } else if line.text.contains("unformatted")
            && let Some(entry) = parse_entry(rest)
            && entry.is_unformatted()
        {
            found.report(line, unformatted(entry.diagnostic.file.as_deref().unwrap_or_default()));
            found.explain_all(entry.lines);
            length = entry.lines.len();
            files += 1;
        } else if let Some(place) = line.text.strip_prefix("error: Failed to parse ").and_then(split_place) {
            found.report(line, place.diagnostic(Some("invalid-syntax"), place.message));
        } else if is_format_summary(line.text) {
            let changed =
                line.text.split_once(" would be ").and_then(|(start, _)| count_before(start, "file"));
            counted = Some(changed.unwrap_or(0).saturating_add(counted.unwrap_or(0)));
            found.explain(line);
        }
        rest = &rest[length..];
    }
    // `--quiet` prints no summary, and with `--diff` it is on another stream than the files.
    let Some(counted) = counted else { return };
    if counted > files {
        for (file, diff) in diffs(lines) {
            found.report(diff[0], unformatted(file));
            found.explain_all(diff);
            files += 1;
        }
    }
    found.compare_totals("files", counted, files);
}

/// It has no line, because the first line that would change says nothing about the others.
fn unformatted(file: &str) -> Diagnostic {
    Diagnostic {
        file: Some(file.to_owned()),
        rule: Some("unformatted".to_owned()),
        message: "File would be reformatted".to_owned(),
        ..Diagnostic::default()
    }
}
