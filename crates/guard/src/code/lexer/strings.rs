//! Reads the string literals of each language, with the code that is interpolated in them.

use memchr::{memchr2, memchr3};

use super::{Node, Segment, Token, name_length};
use crate::code::Language::{self, Compiled, JavaScript, Perl, Php};
use crate::code::Language::{Python, Ruby};
use crate::limits::MAX_TOKENS;
use crate::shell::unescape;
use crate::value::HOLE;

const PYTHON_PREFIXES: [char; 8] = ['r', 'R', 'b', 'B', 'f', 'F', 'u', 'U'];

/// Whether `rest` starts with a letter that can open a string, as in Python's `f"…"` or Perl's `q(…)`.
pub(super) fn may_start_string(rest: &str, language: Language) -> bool {
    match language {
        Python => rest.starts_with(PYTHON_PREFIXES),
        Compiled => rest.starts_with('r'),
        Perl => rest.starts_with('q'),
        JavaScript | Ruby | Php => false,
    }
}

/// The string that `rest` starts with, if any, and its length. The node `before` it tells a regex from a division.
pub(super) fn string<'a>(
    rest: &'a str,
    language: Language,
    before: Option<&Node>,
) -> Option<(Token<'a>, usize)> {
    let follows_value =
        || before.is_some_and(|node| !matches!(node.token, Token::Symbol(_)) && !node.is("return"));
    let letters = rest
        .chars()
        .take(3)
        .take_while(|letter| language == Python && PYTHON_PREFIXES.contains(letter))
        .count();
    let (prefix, quoted) = rest.split_at(letters);
    let bracketed = |opening: &str| {
        quoted
            .strip_prefix(opening)
            .and_then(|body| ["()", "{}", "[]"].into_iter().find(|pair| body.starts_with(&pair[..1])))
    };
    let (opening, closing) = match (language, quoted.as_bytes().first()?) {
        (Python, _) if quoted.starts_with("'''") || quoted.starts_with("\"\"\"") => (3, &quoted[..3]),
        // A quote that is not closed at once starts a Rust lifetime.
        (Compiled, b'\'') if !quoted[1..].chars().take(3).skip(1).any(|character| character == '\'') => {
            return None;
        }
        (Compiled, b'r') if quoted.starts_with("r##\"") => (4, "\"##"),
        (Compiled, b'r') if quoted.starts_with("r#\"") => (3, "\"#"),
        (_, b'\'' | b'"') | (JavaScript | Ruby | Perl | Php | Compiled, b'`') => (1, &quoted[..1]),
        (JavaScript | Ruby | Perl, b'/') if !follows_value() => (1, "/"),
        (Ruby, b'%') if let Some(pair) = bracketed("%x").or(bracketed("%q")).or(bracketed("%w")) => {
            (3, &pair[1..])
        }
        (Perl, b'q') if let Some(pair) = bracketed("qx").or(bracketed("qq")) => (3, &pair[1..]),
        (Perl, b'q') if let Some(pair) = bracketed("q") => (2, &pair[1..]),
        _ => return None,
    };
    // An apostrophe in markup, or a stray slash, must not swallow the lines after it.
    let ends_with_line =
        closing == "/" || closing.len() == 1 && closing != "`" && matches!(language, Python | JavaScript);
    let body = body_of(&quoted[opening..], closing, ends_with_line);
    let total = letters
        + opening
        + body.len()
        + if quoted[opening + body.len()..].starts_with(closing) { closing.len() } else { 0 };
    let is_single = closing == "'" || quoted.starts_with("%q") || opening == 2;
    let marker = match language {
        Python if prefix.contains(['f', 'F']) => "{",
        JavaScript if closing == "`" => "${",
        Ruby if !is_single => "#{",
        Perl | Php if !is_single => "$",
        _ => "",
    };
    let is_raw = prefix.contains(['r', 'R']) || is_single && matches!(language, Ruby | Perl | Php);
    let runs = closing == "`" && !matches!(language, JavaScript | Compiled)
        || quoted.starts_with("%x")
        || quoted.starts_with("qx");
    let token = if runs {
        Token::Command(segments(body, marker, is_raw))
    } else if marker.is_empty() && memchr2(b'\\', HOLE as u8, body.as_bytes()).is_none() {
        Token::PlainText(body)
    } else {
        Token::Text(segments(body, marker, is_raw))
    };
    Some((token, total))
}

/// The start of `text`, up to its first `closing` that no backslash escapes.
fn body_of<'a>(text: &'a str, closing: &str, ends_with_line: bool) -> &'a str {
    let (bytes, closing) = (text.as_bytes(), closing.as_bytes());
    let line_end = if ends_with_line { b'\n' } else { closing[0] };
    let mut at = 0;
    while let Some(skipped) = bytes.get(at..).and_then(|rest| memchr3(closing[0], b'\\', line_end, rest)) {
        at += skipped;
        if bytes[at] == b'\n' || bytes[at..].starts_with(closing) {
            return &text[..at];
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    text
}

/// Splits a string's body into text and the code that `marker` starts, such as `${` in JavaScript.
fn segments<'a>(mut body: &'a str, marker: &str, is_raw: bool) -> Vec<Segment<'a>> {
    let literal = |text: &str| Segment::Literal(if is_raw { text.into() } else { unescape(text) });
    let mut segments = Vec::with_capacity(1);
    while !marker.is_empty()
        && segments.len() <= MAX_TOKENS
        && let Some((before, after)) = body.split_once(marker)
    {
        segments.push(literal(before));
        let through_brace = || after.find('}').map_or(after.len(), |end| end + 1);
        let length = match marker {
            "$" if after.starts_with("ENV{") => through_brace(),
            "$" => name_length(after),
            _ => through_brace(),
        };
        segments.push(Segment::Code(if marker == "$" {
            &body[before.len()..before.len() + 1 + length]
        } else {
            after[..length].trim_end_matches('}')
        }));
        body = &after[length..];
    }
    segments.push(literal(body));
    segments
}
