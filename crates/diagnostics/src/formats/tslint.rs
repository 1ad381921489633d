//! TSLint. Its default format is "stylish", whose heading ends in the place of the file's first finding:
//!
//! ```text
//! /project/src/cart.ts:1:1
//! ERROR: 1:1   no-var-keyword  Forbidden 'var' keyword, use 'let' or 'const' instead
//! WARNING: 4:5   no-debugger     Use of debugger statements is forbidden
//! ```
//!
//! "prose", the default before version 6, and "verbose" have one line for each finding:
//!
//! ```text
//! ERROR: src/cart.ts:3:43 - Missing semicolon
//! ERROR: (semicolon) src/cart.ts[3, 43]: Missing semicolon
//! ```
//!
//! TSLint prints no total. Its message about a rule that threw is not a gap, since it still runs the other rules.

use crate::Diagnostic;
use crate::blocks::text_after;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::{number, regex};

pub(super) const FORMAT: Format = Format {
    name: "tslint",
    stage: Stage::Tool,
    markers: &["ERROR: ", "WARNING: "],
    read,
    language: Some("JavaScript, TypeScript"),
    ..Format::DEFAULT
};

/// Many programs start a line with `ERROR: `, so a finding must also name a file that TSLint can read.
const FILE_ENDINGS: &[&str] = &[".ts", ".tsx", ".js", ".jsx"];

fn read(lines: &[Line], collector: &mut Collector) {
    let mut file = None;
    for &line in lines {
        if let Some(heading) = parse_heading(lines, line) {
            file = Some(heading);
            collector.consume(line);
        } else if let Some(diagnostic) =
            file.and_then(|file| parse_row(file, line.text)).or_else(|| parse_single_line(line.text))
        {
            collector.report(line, diagnostic);
        } else if line.text.is_empty() {
            file = None;
        }
    }
}

fn parse_heading<'a>(lines: &[Line<'a>], line: Line<'a>) -> Option<&'a str> {
    let (rest, column) = line.text.rsplit_once(':')?;
    let (file, first_line) = rest.rsplit_once(':')?;
    let first_row = parse_row(file, text_after(lines, line))?;
    (number(column).is_some() && number(first_line) == first_row.line).then_some(file)
}

fn parse_row(file: &str, text: &str) -> Option<Diagnostic> {
    let (is_warning, rest) = split_level(text)?;
    let (position, rest) = rest.split_once("  ")?;
    let (line, column) = position.split_once(':')?;
    let (rule, message) = rest.trim_start().split_once("  ")?;
    diagnostic(file, number(column).and(number(line))?, Some(rule), message, is_warning)
}

fn parse_single_line(text: &str) -> Option<Diagnostic> {
    let (is_warning, rest) = split_level(text)?;
    if !FILE_ENDINGS.iter().any(|ending| rest.contains(ending)) {
        return None;
    }
    let parts = regex!(r"^(?:\(([\w-]+)\) )?(.+?)(?::(\d+):\d+ - |\[(\d+), \d+\]: )(.*)$").captures(rest)?;
    let line = number(parts.get(3).or(parts.get(4))?.as_str())?;
    diagnostic(&parts[2], line, parts.get(1).map(|rule| rule.as_str()), &parts[5], is_warning)
}

/// Whether the line is a warning, and what follows its level.
fn split_level(text: &str) -> Option<(bool, &str)> {
    let (level, rest) = text.split_once(": ")?;
    matches!(level, "ERROR" | "WARNING").then_some((level == "WARNING", rest))
}

fn diagnostic(
    file: &str,
    line: usize,
    rule: Option<&str>,
    message: &str,
    is_warning: bool,
) -> Option<Diagnostic> {
    FILE_ENDINGS.iter().any(|ending| file.ends_with(ending)).then(|| Diagnostic {
        file: Some(file.to_owned()),
        line: Some(line),
        rule: rule.map(str::to_owned),
        message: message.trim().to_owned(),
        is_warning,
        ..Diagnostic::default()
    })
}
