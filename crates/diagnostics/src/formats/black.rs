//! `black --check`, with or without `--diff`.
//!
//! ```text
//! would reformat app.py
//! 1 file would be reformatted, 2 files would be left unchanged.
//! ```

use crate::Diagnostic;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::shared::python_diff::diffs;
use crate::text::{count_before, number, regex};

pub(super) const FORMAT: Format = Format {
    name: "black",
    stage: Stage::Tool,
    markers: &["would reformat ", "left unchanged.", "fail to reformat.", "error: cannot format "],
    read,
    language: Some("Python"),
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    let mut files = 0;
    let mut has_changes = false;
    for &line in lines {
        if let Some(file) = line.text.strip_prefix("would reformat ") {
            let message = "File would be reformatted".to_owned();
            collector
                .report(line, Diagnostic { file: Some(file.to_owned()), message, ..Diagnostic::default() });
            files += 1;
            has_changes = true;
        } else if let Some(diagnostic) = parse_error(line.text) {
            collector.report(line, diagnostic);
            if let Some(frame @ [_, caret, _]) = lines.get(line.index + 1..line.index + 4)
                && caret.text.trim() == "^"
            {
                collector.consume_all(frame);
            }
            files += 1;
        } else if is_summary(line.text) {
            let faulty = line.text.split(", ").filter(|part| !part.contains("unchanged"));
            let counted = faulty.filter_map(|part| count_before(part, "file")).fold(0, usize::saturating_add);
            collector.compare_totals("files", counted, files);
            collector.consume(line);
            files = 0;
        } else if ["Oh no! ", "All done! "].iter().any(|start| line.text.starts_with(start)) {
            collector.consume(line);
        }
    }
    if files > 0 {
        collector.report_unfinished();
    }
    if has_changes {
        for (_, diff) in diffs(lines) {
            collector.consume_all(diff);
        }
    }
}

/// `error: cannot parse: a.py:1:11`, or from older versions `error: cannot format a.py: Cannot parse: 1:11: code`.
fn parse_error(text: &str) -> Option<Diagnostic> {
    let text = text.strip_prefix("error: cannot ")?;
    let parse_failure = regex!(r"^(?:parse[^:]*: (.+)|format (.+?): Cannot parse[^:]*): ?(\d+):\d+(?::|$)");
    let (file, line, message) = match parse_failure.captures(text) {
        Some(parts) => (parts.get(1).or(parts.get(2))?.as_str(), number(&parts[3]), "Cannot parse"),
        None => {
            let (file, message) = text.strip_prefix("format ")?.split_once(": ")?;
            (file, None, message)
        }
    };
    Some(Diagnostic {
        file: Some(file.to_owned()),
        line,
        rule: Some("cannot-format".to_owned()),
        message: message.to_owned(),
        ..Diagnostic::default()
    })
}

/// Unlike ruff's, black's summary ends with a full stop.
fn is_summary(text: &str) -> bool {
    text.starts_with(|character: char| character.is_ascii_digit())
        && ["would be reformatted.", "would be left unchanged.", "would fail to reformat."]
            .iter()
            .any(|end| text.ends_with(end))
}
