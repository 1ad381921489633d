//! `ruff check`, in the full and the concise format.
//!
//! ```text
//! F401 [*] `json` imported but unused
//!  --> app.py:2:8
//!   |
//! app.py:2:8: F401 [*] `json` imported but unused
//! Found 2 errors.
//! ```

use crate::Diagnostic;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::shared::python::{is_python_file, is_rule_code};
use crate::text::{count_before, is_code_frame, number, parse_located_message, regex};

/// biome prints `Found 2 errors.` too, and goes first because the line above shows that the summary is its own.
pub(super) const FORMAT: Format = Format {
    name: "ruff",
    stage: Stage::Tool,
    markers: &["Found ", "--> ", " [*] ", "= help: ", "invalid-syntax", "All checks passed!", "ruff failed"],
    read,
    runs_after: &["biome"],
    language: Some("Python"),
    ..Format::DEFAULT
};

/// A diagnostic with all of its lines.
pub(super) struct Entry<'a> {
    pub diagnostic: Diagnostic,
    pub lines: &'a [Line<'a>],
}

impl Entry<'_> {
    pub(super) fn is_unformatted(&self) -> bool {
        self.diagnostic.rule.as_deref() == Some("unformatted")
    }

    /// A concise line with no mark of a fix could as well be flake8's.
    fn is_certainly_from_ruff(&self) -> bool {
        self.lines.len() > 1
            || self.lines[0].text.contains(" [*] ")
            || self.diagnostic.rule.as_deref() == Some("invalid-syntax")
    }
}

fn read(lines: &[Line], collector: &mut Collector) {
    let mut entries = Vec::new();
    let mut rest = lines;
    while let Some(&line) = rest.first() {
        let mut length = 1;
        if let Some(entry) = parse_entry(rest) {
            length = entry.lines.len();
            if !entry.is_unformatted() && collector.can_hold(&entry.diagnostic) {
                entries.push(entry);
            }
        } else if let Some(counted) = parse_summary(line.text) {
            let own = entries.split_off(entries.len().saturating_sub(counted));
            // Other tools print "Found 2 errors." too.
            if !own.is_empty() || line.text.ends_with(" remaining).") {
                collector.compare_totals("errors", counted, own.len());
                collector.consume(line);
                report_without_summary(&mut entries, collector);
                report(own, collector);
            }
        } else if is_format_summary(line.text) {
            report_without_summary(&mut entries, collector);
        } else if line.text == "ruff failed" {
            let cause = rest.get(1).filter(|line| line.text.starts_with("  Cause: "));
            collector.report_unplaced_error(*cause.unwrap_or(&line));
            collector.consume(line);
        } else if line.text.starts_with("Fixed ") && line.text.ends_with(':') {
            length += rest[1..]
                .iter()
                .take_while(|line| line.text.starts_with("- ") || line.text.contains(" × "))
                .count();
            if length > 1 {
                collector.consume_all(&rest[..length]);
            }
        } else if is_harmless(line.text) {
            collector.consume(line);
        }
        rest = &rest[length..];
    }
    // `--quiet` prints no summary, so only a frame without its closing blank line shows a sudden end.
    if let Some([_, .., last]) = entries.last().map(|entry| entry.lines)
        && lines.get(last.index + 1).is_none_or(|next| !next.text.is_empty())
    {
        collector.report_unfinished();
    }
    report_without_summary(&mut entries, collector);
}

fn report_without_summary(entries: &mut Vec<Entry>, collector: &mut Collector) {
    report(std::mem::take(entries).into_iter().filter(Entry::is_certainly_from_ruff), collector);
}

fn report<'a>(entries: impl IntoIterator<Item = Entry<'a>>, collector: &mut Collector) {
    for entry in entries {
        collector.report(entry.lines[0], entry.diagnostic);
        collector.consume_all(entry.lines);
    }
}

/// Reads the diagnostic that begins at the first of `lines`.
pub(super) fn parse_entry<'a>(lines: &'a [Line<'a>]) -> Option<Entry<'a>> {
    let first = lines.first()?.text;
    let arrow = lines.get(1).and_then(|line| line.text.trim_start().strip_prefix("--> "));
    let (file, line, heading, heading_lines) = match arrow {
        Some(place) => {
            let (file, line) = place.rsplit_once(':')?.0.rsplit_once(':')?;
            (file, number(line)?, first, 2)
        }
        None => {
            let place = parse_located_message(first).filter(|place| place.has_column)?;
            (place.file, place.line, place.message, 1)
        }
    };
    // In a notebook, the line is counted from the start of a cell.
    let (file, line) = file.split_once(":cell ").map_or((file, Some(line)), |(file, _)| (file, None));
    let (rule, message) = split_rule(heading)?;
    if !is_python_file(file) && !is_rule_code(rule) && !heading.starts_with(rule) || file.ends_with(".rs") {
        return None;
    }
    let below = &lines[heading_lines..];
    let has_frame = arrow.is_some() || below.first().is_some_and(|line| line.text.trim_start() == "|");
    let frame_lines = below.iter().take_while(|line| has_frame && is_frame(line.text)).count();
    let diagnostic = Diagnostic {
        file: Some(file.to_owned()),
        line,
        rule: Some(rule.to_owned()),
        message: message.trim_start_matches("[*] ").to_owned(),
        ..Diagnostic::default()
    };
    Some(Entry { diagnostic, lines: &lines[..heading_lines + frame_lines] })
}

/// Splits `F401 message`, `unused-import: message` or `error[F401]: message`.
fn split_rule(heading: &str) -> Option<(&str, &str)> {
    let (word, message) = heading.split_once(' ')?;
    if is_rule_code(word) {
        return Some((word, message));
    }
    let name = word.strip_suffix(':')?;
    if let Some(bracketed) = name.strip_prefix("error[") {
        return Some((bracketed.split_once(']')?.0, message));
    }
    match name {
        "SyntaxError" => Some(("invalid-syntax", message)),
        "error" | "warning" | "note" | "help" | "info" => None,
        _ => name
            .bytes()
            .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
            .then_some((name, message)),
    }
}

fn is_frame(text: &str) -> bool {
    let after_number = text.trim_start_matches(|character: char| character.is_ascii_digit());
    is_code_frame(text)
        || after_number.starts_with(' ')
        || ["help: ", "note: ", "info: ", "...", "…", "::: ", "-----", "--> "]
            .iter()
            .any(|start| text.starts_with(start))
}

/// How many errors remain. mypy's and tsc's summaries go on with "in 2 files".
fn parse_summary(text: &str) -> Option<usize> {
    let is_summary = text.starts_with("Found ")
        && regex!(r"^Found \d+ errors?( \(\d+ fixed, \d+ remaining\))?\.$").is_match(text);
    if !is_summary {
        return None;
    }
    count_before(text, "remaining").or_else(|| count_before(text, "error"))
}

fn is_harmless(text: &str) -> bool {
    let is_hint = text.starts_with("[*] ")
        || text.starts_with("No fixes available")
        || text.starts_with(|character: char| character.is_ascii_digit())
            && (text.contains(" hidden fix") || text.contains(" unsafe fix"));
    text == "All checks passed!" || is_hint && text.contains("--") && text.contains("fix")
}

/// The last line of `ruff format`, whose entries look like those of `ruff check`.
pub(super) fn is_format_summary(text: &str) -> bool {
    text.split_once(" file").is_some_and(|(count, _)| count.bytes().all(|byte| byte.is_ascii_digit()))
        && (text.ends_with(" would be reformatted") || text.ends_with(" already formatted"))
}
