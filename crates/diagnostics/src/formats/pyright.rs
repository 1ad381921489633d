//! pyright and basedpyright.
//!
//! ```text
//! /project/app.py
//!   /project/app.py:4:12 - error: Type "int" is not assignable to return type "str"
//!     "int" is not assignable to "str" (reportReturnType)
//! 1 error, 0 warnings, 0 informations
//! ```

use crate::Diagnostic;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::{count_before, number, regex};

pub(super) const FORMAT: Format = Format {
    name: "pyright",
    stage: Stage::Tool,
    markers: &[" - error: ", " - warning: ", " information", " notes", "1 note"],
    read,
    reads_across_files: true,
    fails_for_warnings: |text| text.contains("--warnings"),
    language: Some("Python"),
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    let (mut errors, mut is_running) = (0, false);
    for &line in lines {
        if let Some((level, mut diagnostic)) = parse_heading(line.text) {
            let above = lines[line.index.saturating_sub(1)];
            if Some(above.text) == diagnostic.file.as_deref() {
                collector.consume(above);
            }
            let below = &lines[line.index + 1..];
            let details = &below[..below.iter().take_while(|line| is_detail(line.text)).count()];
            collector.consume_all(details);
            // The rule ends the last line of the message.
            diagnostic.rule = split_rule(details.last().unwrap_or(&line).text).1.map(str::to_owned);
            errors += usize::from(level == "error");
            is_running = true;
            collector.report(line, diagnostic);
        } else if is_summary(line.text) {
            collector.compare_totals("errors", count_before(line.text, "error").unwrap_or(0), errors);
            collector.consume(line);
            (errors, is_running) = (0, false);
        } else if is_upgrade_notice(line.text) {
            collector.consume(line);
        }
    }
    if is_running {
        collector.report_unfinished();
    }
}

fn parse_heading(text: &str) -> Option<(&'static str, Diagnostic)> {
    let text = text.strip_prefix("  ")?;
    let (level, place, message) = text.match_indices(" - ").find_map(|(at, _)| {
        let rest = &text[at + 3..];
        ["error", "warning", "information", "note"]
            .into_iter()
            .find_map(|level| Some((level, &text[..at], rest.strip_prefix(level)?.strip_prefix(": ")?)))
    })?;
    // An import cycle is reported for a file as a whole.
    let (file, line) = match place.rsplitn(3, ':').collect::<Vec<_>>()[..] {
        [column, line, file] if number(column).is_some() => (file, number(line)),
        _ => (place.trim_end_matches(':'), None),
    };
    let diagnostic = Diagnostic {
        file: Some(file.to_owned()),
        line,
        message: split_rule(message).0.to_owned(),
        is_warning: level != "error",
        ..Diagnostic::default()
    };
    (file.contains(".py") || file.contains(".ipynb")).then_some((level, diagnostic))
}

/// pyright indents the further lines of a message with spaces and no-break spaces.
fn is_detail(text: &str) -> bool {
    text.chars().take_while(|character| character.is_whitespace()).count() > 2
        && parse_heading(text).is_none()
}

fn split_rule(text: &str) -> (&str, Option<&str>) {
    match text.strip_suffix(')').and_then(|text| text.rsplit_once(" (")) {
        Some((message, rule)) if rule.starts_with("report") => (message, Some(rule)),
        _ => (text, None),
    }
}

fn is_summary(text: &str) -> bool {
    text.contains(" warning")
        && regex!(r"^\d+ errors?, \d+ warnings?, \d+ (information|note)s?$").is_match(text)
}

/// The package on PyPI prints this when a newer pyright is out.
fn is_upgrade_notice(text: &str) -> bool {
    text.starts_with("WARNING: there is a new pyright version available")
        || text.starts_with("Please install the new version or set PYRIGHT_PYTHON_FORCE_VERSION")
}
