//! `biome check`, `lint`, `format` and `ci`.
//!
//! ```text
//! src/cart.js:3:3 lint/suspicious/noDebugger  FIXABLE  ━━━━━━━━━━
//!
//!   × This is an unexpected use of the debugger statement.
//!
//! Checked 3 files in 13ms. No fixes applied.
//! Found 1 error.
//! ```

use std::collections::HashSet;

use crate::Diagnostic;
use crate::blocks::{first_text, is_blank_or_indented, lines_after};
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::{count_before, number, regex};

pub(super) const FORMAT: Format = Format {
    name: "biome",
    stage: Stage::Tool,
    markers: &[RULER, "Checked ", "Formatted "],
    read,
    fails_for_warnings: |text| text.contains("--error-on-warnings"),
    language: Some("JavaScript, TypeScript"),
    ..Format::DEFAULT
};

const RULER: &str = "━━━━━━━━━━";

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Error,
    Warning,
    Information,
}

/// The totals of all runs together: the summaries may be in another stream than the diagnostics.
#[derive(Default)]
struct Totals {
    errors: usize,
    warnings: usize,
}

fn read(lines: &[Line], collector: &mut Collector) {
    let warnings_fail = lines.iter().any(|line| line.text.contains("Some warnings were emitted while"));
    let (mut counted, mut printed) = (Totals::default(), Totals::default());
    let mut has_summary = false;
    // Biome 1 prints a syntax error once for the linter and once for the formatter.
    let mut syntax_errors = HashSet::new();
    let mut at = 0;
    while let Some(&line) = lines.get(at) {
        at += 1;
        if line.text.ends_with(RULER) {
            let body = body_of(lines, line);
            let Some((level, message)) = first_text(body).and_then(split_level) else { continue };
            at += body.len();
            collector.consume(line);
            collector.consume_all(body);
            if message.starts_with("Some ") && message.contains(" were emitted while ") {
                continue;
            }
            printed.errors += usize::from(level == Level::Error);
            printed.warnings += usize::from(level == Level::Warning);
            let is_warning = level == Level::Information || (level == Level::Warning && !warnings_fail);
            match parse_heading(line.text) {
                Some(diagnostic)
                    if is_syntax_error(&diagnostic) && !syntax_errors.insert((line.text, message)) => {}
                Some(diagnostic) => {
                    collector
                        .report(line, Diagnostic { message: message.to_owned(), is_warning, ..diagnostic });
                }
                None if is_warning => {}
                None => {
                    collector
                        .add_gap(format!("biome printed an error that belongs to no finding: {message}"));
                }
            }
        } else if is_summary(line.text) {
            let totals = lines_after(lines, line, |text| {
                regex!(r"^Found \d+ (error|warning|info)s?\.$").is_match(text)
            });
            for total in totals {
                counted.errors =
                    counted.errors.saturating_add(count_before(total.text, "error").unwrap_or(0));
                counted.warnings =
                    counted.warnings.saturating_add(count_before(total.text, "warning").unwrap_or(0));
            }
            collector.consume(line);
            collector.consume_all(totals);
            has_summary = true;
        } else if line.text.starts_with("Diagnostics not shown: ") {
            collector.consume(line);
            collector
                .add_gap("biome left out some diagnostics. Pass `--max-diagnostics=none` to see them all.");
        } else if is_notice(line.text) {
            collector.consume(line);
        }
    }
    if has_summary {
        collector.compare_totals("errors", counted.errors, printed.errors);
        collector.compare_totals("warnings", counted.warnings, printed.warnings);
    } else if printed.errors + printed.warnings > 0 {
        collector.report_unfinished();
    }
}

/// A diagnostic's indented lines. Two blank lines end them.
fn body_of<'a, 'b>(lines: &'b [Line<'a>], heading: Line) -> &'b [Line<'a>] {
    let mut blanks = 0;
    lines_after(lines, heading, |text| {
        let is_next_tool = blanks >= 2 && !text.is_empty();
        blanks = if text.is_empty() { blanks + 1 } else { 0 };
        is_blank_or_indented(text, 2) && !is_next_tool && !text.ends_with(RULER)
    })
}

fn split_level(text: &str) -> Option<(Level, &str)> {
    let (mark, message) = text.split_once(' ')?;
    let level = match mark {
        "×" | "✖" => Level::Error,
        "!" | "⚠" => Level::Warning,
        "i" | "ℹ" => Level::Information,
        _ => return None,
    };
    Some((level, message))
}

/// Parses `file[:line:column] category  TAGS  ━━━`. A file that could not be checked gives nothing.
fn parse_heading(text: &str) -> Option<Diagnostic> {
    let mut text = text.trim_end_matches(['━', ' ']);
    while let Some((rest, "FIXABLE" | "INTERNAL" | "FATAL" | "DEPRECATED" | "VERBOSE")) =
        text.rsplit_once(' ')
    {
        text = rest.trim_end();
    }
    let (place, category) = text.rsplit_once(' ')?;
    if ["internalError", "fs/", "files/"].iter().any(|start| category.starts_with(start)) {
        return None;
    }
    let (file, line) = match place.rsplitn(3, ':').collect::<Vec<_>>()[..] {
        [column, line, file] if number(column).is_some() => (file, number(line)),
        _ => (place, None),
    };
    Some(Diagnostic {
        file: Some(file.to_owned()),
        line,
        rule: Some(category.to_owned()),
        ..Diagnostic::default()
    })
}

fn is_syntax_error(diagnostic: &Diagnostic) -> bool {
    diagnostic.rule.as_deref() == Some("parse")
}

fn is_summary(text: &str) -> bool {
    (text.starts_with("Checked ") || text.starts_with("Formatted "))
        && regex!(r"^\w+ \d+ files? in \S+\. (No fixes|Fixed)").is_match(text)
}

fn is_notice(text: &str) -> bool {
    text.starts_with("The number of diagnostics exceeds the ")
        || text.starts_with("If you wish to apply the suggested (unsafe) fixes")
        || (text.starts_with("Skipped ") && text.ends_with(" suggested fixes."))
        || ((text.starts_with("::error title=") || text.starts_with("::warning title="))
            && text.contains(",endColumn="))
}
