//! ShellCheck's default and gcc formats. It fails for a finding of any level.
//!
//! ```text
//! In run.sh line 3:
//! echo $1
//!      ^-- SC2086 (info): Double quote to prevent globbing and word splitting.
//! ```

use crate::Diagnostic;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::{number, parse_located_message};

pub(super) const FORMAT: Format = Format {
    name: "shellcheck",
    stage: Stage::Tool,
    markers: &["^ SC", "^-- SC", " [SC", OPEN_ERROR],
    read,
    language: Some("Shell"),
    ..Format::DEFAULT
};

const OPEN_ERROR: &str = ": openBinaryFile: ";

fn read(lines: &[Line], collector: &mut Collector) {
    let mut rest = lines;
    while let Some(&line) = rest.first() {
        let mut length = 1;
        if let Some((file, line_number)) = parse_heading(line.text)
            && rest.get(2).is_some_and(|line| parse_comment(line.text).is_some())
        {
            length = 2;
            while let Some((rule, message)) = rest.get(length).and_then(|line| parse_comment(line.text)) {
                let diagnostic = Diagnostic {
                    file: Some(file.to_owned()),
                    line: Some(line_number),
                    rule: Some(rule.to_owned()),
                    message: message.to_owned(),
                    ..Diagnostic::default()
                };
                collector.report(rest[length], diagnostic);
                length += 1;
            }
            if rest.get(length + 1).is_some_and(|line| line.text == "Did you mean:") {
                length += 1 + rest[length + 1..].iter().take_while(|line| !line.text.is_empty()).count();
            }
            collector.consume_all(&rest[..length]);
        } else if line.text == "For more information:" {
            length += rest[1..].iter().take_while(|line| line.text.contains("shellcheck.net/wiki/")).count();
            if length > 1 {
                collector.consume_all(&rest[..length]);
            }
        } else if let Some(diagnostic) = parse_gcc_line(line.text) {
            collector.report(line, diagnostic);
        } else if line.text.contains(OPEN_ERROR) {
            collector.report_unplaced_error(line);
        }
        rest = &rest[length..];
    }
}

fn parse_heading(text: &str) -> Option<(&str, usize)> {
    let (file, line) = text.strip_prefix("In ")?.strip_suffix(':')?.rsplit_once(" line ")?;
    Some((file, number(line)?))
}

/// `^--^ SC2086 (info): message`. Versions before 0.8 print no level.
fn parse_comment(text: &str) -> Option<(&str, &str)> {
    let comment = text.trim_start().strip_prefix('^')?.trim_start_matches(['-', '^']).strip_prefix(' ')?;
    let (label, message) = comment.split_once(": ")?;
    Some((label.split(' ').next().filter(|code| is_code(code))?, message))
}

fn parse_gcc_line(text: &str) -> Option<Diagnostic> {
    let place = parse_located_message(text)?;
    let (message, code) = place.message.split_once(": ")?.1.strip_suffix(']')?.rsplit_once(" [")?;
    is_code(code).then(|| place.diagnostic(Some(code), message))
}

fn is_code(word: &str) -> bool {
    word.strip_prefix("SC").and_then(number).is_some()
}
