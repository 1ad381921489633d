//! What `grep -n` and `git grep -n` print besides plain matches: quoted names, binary files, lines of
//! context, and errors. Ordinary matches are left to the plain format.

use std::collections::HashSet;

use crate::Diagnostic;
use crate::collector::Collector;
use crate::format::{Format, Stage};
use crate::lines::Line;
use crate::text::{number, parse_located_message};

pub(super) const FORMAT: Format = Format {
    name: "grep",
    stage: Stage::Generic,
    markers: &["\":", "inary file ", "grep: ", "-"],
    read,
    language: Some("Any language"),
    commands: &["grep -n", "git grep -n"],
    ..Format::DEFAULT
};

fn read(lines: &[Line], collector: &mut Collector) {
    let files: HashSet<&str> =
        lines.iter().filter_map(|line| Some(parse_located_message(line.text)?.file)).collect();
    let has_context = lines.iter().any(|line| is_context(line.text, &files));
    for &line in lines {
        if has_context && (line.text == "--" || is_context(line.text, &files)) {
            collector.consume(line);
        } else if let Some(file) = binary_file(line.text) {
            let file = Some(unquote(file).unwrap_or_else(|| file.to_owned()));
            collector.report(
                line,
                Diagnostic { file, message: "Binary file matches".to_owned(), ..Diagnostic::default() },
            );
        } else if let Some(place) = parse_located_message(line.text) {
            if let Some(file) = unquote(place.file) {
                collector
                    .report(line, Diagnostic { file: Some(file), ..place.diagnostic(None, place.message) });
            }
        } else if line.text.starts_with("grep: ") && !line.text.starts_with("grep: warning: ") {
            collector.report_unplaced_error(line);
        }
    }
}

/// `file-12-text`, for a file that has a match.
fn is_context(text: &str, files: &HashSet<&str>) -> bool {
    const MAX_DASHES: usize = 20;
    text.match_indices('-').take(MAX_DASHES).any(|(at, _)| {
        text[at + 1..].split_once('-').and_then(|(digits, _)| number(digits)).is_some()
            && files.contains(&text[..at])
    })
}

fn binary_file(text: &str) -> Option<&str> {
    match text.strip_prefix("Binary file ") {
        Some(rest) => rest.strip_suffix(" matches"),
        None => text.strip_prefix("grep: ")?.strip_suffix(": binary file matches"),
    }
}

/// Undoes git's quoting of an unusual name, in which `"caf\303\251"` is `café`.
fn unquote(name: &str) -> Option<String> {
    let mut rest = name.strip_prefix('"')?.strip_suffix('"')?.as_bytes();
    let mut bytes = Vec::new();
    loop {
        let (byte, length) = match *rest {
            [] => return Some(String::from_utf8_lossy(&bytes).into_owned()),
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ((high - b'0') * 64 + (middle - b'0') * 8 + (low - b'0'), 4)
            }
            [b'\\', letter, ..] => {
                let position = b"abtnvfr\"\\".iter().position(|known| *known == letter)?;
                (b"\x07\x08\t\n\x0b\x0c\r\"\\"[position], 2)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
