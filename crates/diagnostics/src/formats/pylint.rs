//! pylint's text and parseable formats.
//!
//! ```text
//! ************* Module app
//! app.py:1:0: W0611: Unused import os (unused-import)
//! ```
//!
//! A missing score is no sign of a crash: `--errors-only`, `--score=n` and a syntax error all leave it out.

use crate::Diagnostic;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::shared::python::is_rule_code;
use crate::text::{LocatedMessage, parse_located_message};

pub(super) const FORMAT: Format = Format {
    name: "pylint",
    stage: Stage::Tool,
    markers: &[MODULE_HEADING, SCORE, ": C0", ": R0", ": R1", ": W0", ": W1", ": E0", ": E1"],
    read,
    language: Some("Python"),
    ..Format::DEFAULT
};

const MODULE_HEADING: &str = "************* Module ";
const SCORE: &str = "Your code has been rated at ";

fn read(lines: &[Line], collector: &mut Collector) {
    for &line in lines {
        if let Some((place, code, message)) = parse_message(line.text) {
            let (message, is_complete) = without_symbol(message);
            let quoted = if is_complete { &[] } else { quoted_lines(&lines[line.index + 1..]) };
            collector.consume_all(quoted);
            let mut diagnostic = place.diagnostic(Some(code), message);
            diagnostic.is_warning = code.starts_with('I');
            if matches!(code, "R0801" | "R0401") {
                diagnostic = across_modules(diagnostic, quoted);
            }
            collector.report(line, diagnostic);
            if code.starts_with('F') {
                collector.add_gap(format!("pylint could not check {}.", place.file));
            }
        } else if line.text.starts_with(MODULE_HEADING) {
            collector.consume(line);
        } else if line.text.starts_with(SCORE) {
            collector.consume(line);
            let above = lines[line.index.saturating_sub(1)];
            if above.text.starts_with("-----") {
                collector.consume(above);
            }
        }
    }
}

fn parse_message(text: &str) -> Option<(LocatedMessage<'_>, &str, &str)> {
    let place = parse_located_message(text)?;
    let (code, message) = match place.message.strip_prefix('[') {
        Some(parseable) => (parseable.split_once('(')?.0, parseable.split_once("] ")?.1),
        None => place.message.split_once(": ")?,
    };
    let is_code = code.len() == 5 && code.starts_with(['C', 'R', 'W', 'E', 'F', 'I']) && is_rule_code(code);
    is_code.then_some((place, code, message))
}

/// Removes the ` (unused-import)` that ends a message, and says whether it was there.
fn without_symbol(text: &str) -> (&str, bool) {
    let is_symbol = |name: &str| name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    match text.strip_suffix(')').and_then(|text| text.rsplit_once(" (")) {
        Some((message, symbol)) if is_symbol(symbol) => (message, true),
        _ => (text, false),
    }
}

/// The further lines of a message that quotes code, up to the one that ends with the symbol.
fn quoted_lines<'a>(below: &'a [Line<'a>]) -> &'a [Line<'a>] {
    let is_end =
        |text: &str| without_symbol(text).1 && text.rsplit('(').next().is_some_and(|text| text.contains('-'));
    let mut candidates = below.iter().take_while(|line| parse_message(line.text).is_none());
    &below[..candidates.position(|line| is_end(line.text)).map_or(0, |last| last + 1)]
}

/// pylint puts duplicate code and import cycles in whichever file it checked last, so that place would
/// change when a file is added. The modules' names identify them instead.
fn across_modules(diagnostic: Diagnostic, quoted: &[Line]) -> Diagnostic {
    let modules = quoted.iter().filter_map(|line| Some(line.text.strip_prefix("==")?.split_once(':')?.0));
    let mut modules: Vec<_> = modules.collect();
    modules.sort_unstable();
    let message = match modules[..] {
        [] => diagnostic.message,
        _ => format!("{}: {}", diagnostic.message, modules.join(", ")),
    };
    Diagnostic { file: None, line: None, message, ..diagnostic }
}
