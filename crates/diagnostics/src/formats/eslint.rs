//! ESLint's default format, "stylish".
//!
//! ```text
//! /project/src/cart.js
//!   3:3  error  Unexpected 'debugger' statement  no-debugger
//!
//! ✖ 1 problem (1 error, 0 warnings)
//! ```

use crate::Diagnostic;
use crate::blocks::text_after;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::{count_before, number, regex};

pub(super) const FORMAT: Format = Format {
    name: "eslint",
    stage: Stage::Tool,
    markers: &["  error  ", "  warning  ", " problem", "Oops! Something went wrong"],
    read,
    runs_after: &["yamllint"],
    fails_for_warnings: |text| text.contains("--max-warnings") || text.contains("too many warnings"),
    language: Some("JavaScript, TypeScript"),
    ..Format::DEFAULT
};

const TOO_MANY_WARNINGS: &str = "ESLint found too many warnings";

struct Row<'a> {
    line: usize,
    is_warning: bool,
    /// The message, and the rule after it.
    rest: &'a str,
}

fn read(lines: &[Line], collector: &mut Collector) {
    let warnings_fail = lines.iter().any(|line| line.text.starts_with(TOO_MANY_WARNINGS));
    let mut file = None;
    let (mut errors, mut warnings) = (0, 0);
    for &line in lines {
        if is_file_heading(lines, line) {
            file = Some(line.text);
            collector.consume(line);
        } else if let Some(file) = file
            && let Some(row) = parse_row(line.text)
        {
            let (message, mut rule) = split_rule(row.rest);
            if rule.is_none() {
                let more = rest_of_message(lines, line);
                collector.consume_all(more);
                rule =
                    more.iter().rfind(|line| !line.text.is_empty()).and_then(|last| split_rule(last.text).1);
            }
            errors += usize::from(!row.is_warning);
            warnings += usize::from(row.is_warning);
            let diagnostic = Diagnostic {
                file: Some(file.to_owned()),
                line: Some(row.line).filter(|&line| line > 0),
                rule: rule.map(str::to_owned),
                message: without_positions(message),
                is_warning: row.is_warning && !warnings_fail,
                ..Diagnostic::default()
            };
            collector.report(line, diagnostic);
        } else if is_summary(line.text) {
            collector.compare_totals("errors", count_before(line.text, "error").unwrap_or(0), errors);
            collector.compare_totals("warnings", count_before(line.text, "warning").unwrap_or(0), warnings);
            collector.consume(line);
            (file, errors, warnings) = (None, 0, 0);
        } else if line.text.starts_with(TOO_MANY_WARNINGS)
            || line.text.ends_with(" potentially fixable with the `--fix` option.")
        {
            collector.consume(line);
        } else if line.text.starts_with("Oops! Something went wrong!") {
            collector.consume(line);
            collector.add_gap("eslint crashed, or could not load its configuration.");
        }
    }
    if file.is_some() {
        collector.report_unfinished();
    }
}

fn is_file_heading(lines: &[Line], line: Line) -> bool {
    !line.text.is_empty()
        && !line.text.starts_with(' ')
        && (line.index == 0 || lines[line.index - 1].text.is_empty())
        && split_rule(line.text).1.is_none()
        && parse_row(text_after(lines, line)).is_some()
}

fn parse_row(text: &str) -> Option<Row<'_>> {
    let (position, rest) = text.strip_prefix("  ")?.trim_start().split_once("  ")?;
    let (line, column) = position.split_once(':')?;
    let (level, rest) = rest.trim_start().split_once("  ")?;
    let line = number(column).and(number(line))?;
    matches!(level, "error" | "warning").then_some(Row {
        line,
        is_warning: level == "warning",
        rest: rest.trim_start(),
    })
}

/// The further lines of a message, which are not indented. Only more of the report shows where they end.
fn rest_of_message<'a, 'b>(lines: &'b [Line<'a>], row: Line) -> &'b [Line<'a>] {
    let below = &lines[row.index + 1..];
    let is_report = |line: &Line| {
        parse_row(line.text).is_some() || is_summary(line.text) || is_file_heading(lines, *line)
    };
    &below[..below.iter().position(is_report).unwrap_or(0)]
}

/// A parsing error, and a directive that is not needed, have no rule.
fn split_rule(text: &str) -> (&str, Option<&str>) {
    let is_rule = |word: &str| {
        word.chars().all(|character| character.is_ascii_alphanumeric() || "@/-_.".contains(character))
    };
    match text.rsplit_once("  ") {
        Some((message, rule)) if is_rule(rule) => (message.trim_end(), Some(rule)),
        _ => (text, None),
    }
}

/// Some rules, such as `no-shadow`, name another line. The message must stay the same when that line moves.
fn without_positions(message: &str) -> String {
    if !message.contains(" line ") {
        return message.to_owned();
    }
    regex!(r" on line \d+( column \d+)?| \(at line \d+\)").replace_all(message, "").into_owned()
}

fn is_summary(text: &str) -> bool {
    text.starts_with("✖ ") && regex!(r"^✖ \d+ problems? \(\d+ errors?, \d+ warnings?\)$").is_match(text)
}
