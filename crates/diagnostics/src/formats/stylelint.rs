//! Stylelint's default format. Version 15 prints it on stdout, and has no symbol before the summary.
//!
//! ```text
//! src/cart.css
//!   7:8  ✖  Empty block  block-no-empty
//!
//! ✖ 1 problem (1 error, 0 warnings)
//! ```

use crate::Diagnostic;
use crate::blocks::lines_after;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::{count_before, number, regex};

pub(super) const FORMAT: Format = Format {
    name: "stylelint",
    stage: Stage::Tool,
    markers: &["  ✖  ", "  ⚠  ", "  ×  ", "  ‼  "],
    read,
    // The two tools print the same summary.
    runs_before: &["eslint"],
    language: Some("CSS"),
    ..Format::DEFAULT
};

/// The second of each pair is for terminals with few symbols, such as the Windows console.
const ERROR_SYMBOLS: [&str; 2] = ["✖", "×"];
const WARNING_SYMBOLS: [&str; 2] = ["⚠", "‼"];
const TOO_MANY_WARNINGS: &str = "Max warnings exceeded: ";

fn read(lines: &[Line], collector: &mut Collector) {
    // Other tools use these symbols too.
    if !lines.iter().any(|line| parse_row(line.text).is_some()) {
        return;
    }
    let warnings_fail = lines.iter().any(|line| line.text.starts_with(TOO_MANY_WARNINGS));
    let (mut errors, mut warnings) = (0, 0);
    for &line in lines.iter().filter(|line| !line.text.is_empty()) {
        if errors + warnings > 0 && is_summary(line.text) {
            collector.compare_totals("errors", count_before(line.text, "error").unwrap_or(0), errors);
            collector.compare_totals("warnings", count_before(line.text, "warning").unwrap_or(0), warnings);
            collector.consume(line);
            (errors, warnings) = (0, 0);
        } else if line.text.starts_with(TOO_MANY_WARNINGS)
            || line.text.ends_with(r#" potentially fixable with the "--fix" option."#)
        {
            collector.consume(line);
        } else if line.text.starts_with("Invalid Option: ") {
            // Stylelint skips a rule whose options are wrong.
            collector.report_unplaced_error(line);
        } else if line.text == "Deprecation warnings:" {
            collector.consume(line);
            collector.consume_all(lines_after(lines, line, |text| text.starts_with(" - ")));
        } else if !line.text.starts_with(' ') {
            for &row in lines_after(lines, line, |text| parse_row(text).is_some()) {
                let Some(mut diagnostic) = parse_row(row.text) else { continue };
                errors += usize::from(!diagnostic.is_warning);
                warnings += usize::from(diagnostic.is_warning);
                diagnostic.is_warning &= !warnings_fail;
                collector.consume(line);
                if diagnostic.rule.as_deref() == Some("CssSyntaxError") {
                    collector.add_caution("stylelint skips all other rules for a file with a syntax error.");
                }
                collector.report(row, Diagnostic { file: Some(line.text.to_owned()), ..diagnostic });
            }
        }
    }
    if errors + warnings > 0 {
        collector.report_unfinished();
    }
}

fn parse_row(text: &str) -> Option<Diagnostic> {
    let (position, rest) = text.strip_prefix(' ')?.trim_start().split_once("  ")?;
    let (line, column) = position.split_once(':')?;
    let line = number(column).and(number(line))?;
    let (symbol, rest) = rest.trim_start().split_once("  ")?;
    let is_warning = WARNING_SYMBOLS.contains(&symbol);
    if !is_warning && !ERROR_SYMBOLS.contains(&symbol) {
        return None;
    }
    let (message, rule) =
        rest.rsplit_once("  ").map_or((rest, None), |(message, rule)| (message, Some(rule)));
    Some(Diagnostic {
        line: Some(line),
        rule: rule.map(str::to_owned),
        message: without_positions(message.trim()),
        is_warning,
        ..Diagnostic::default()
    })
}

/// Some rules, such as `no-duplicate-selectors`, name another line. The message must stay the same when that line
/// moves.
fn without_positions(message: &str) -> String {
    if !message.contains(" line ") {
        return message.to_owned();
    }
    regex!(r"(, first used)?,? at line \d+").replace_all(message, "").into_owned()
}

fn is_summary(text: &str) -> bool {
    text.contains(" problem")
        && regex!(r"^([✖×⚠‼] )?\d+ problems? \(\d+ errors?, \d+ warnings?\)$").is_match(text)
}
