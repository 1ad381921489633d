//! Reads the string literals of each language, with the code that is interpolated in them.

use super::{Node, Segment, Token, name_length};
use crate::code::Language::{self, Compiled, JavaScript, Perl, Php};
use crate::code::Language::{Python, Ruby};
use crate::limits::MAX_TOKENS;
use crate::shell::unescape;

/// The string that `rest` starts with, if any, and its length. The node `before` it tells a regex from a division.
pub(super) fn string<'a>(
    rest: &'a str,
    language: Language,
    before: Option<&Node>,
) -> Option<(Token<'a>, usize)> {
    let follows_value =
        || before.is_some_and(|node| !matches!(node.token, Token::Symbol(_)) && !node.is("return"));
    let letters =
        rest.bytes().take(3).take_while(|byte| language == Python && b"rRbBfFuU".contains(byte)).count();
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
    let (body, mut length) = (&quoted[opening..], 0);
    let bytes = body.as_bytes();
    while length < bytes.len()
        && !(bytes[length] == closing.as_bytes()[0] && bytes[length..].starts_with(closing.as_bytes()))
        && !(ends_with_line && bytes[length] == b'\n')
    {
        length += if bytes[length] == b'\\' { 2 } else { 1 };
    }
    let body = &body[..body.ceil_char_boundary(length)];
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
    let segments = segments(body, marker, is_raw);
    let runs = closing == "`" && !matches!(language, JavaScript | Compiled)
        || quoted.starts_with("%x")
        || quoted.starts_with("qx");
    Some((if runs { Token::Command(segments) } else { Token::Text(segments) }, total))
}

/// Splits a string's body into text and the code that `marker` starts, such as `${` in JavaScript.
fn segments<'a>(mut body: &'a str, marker: &str, is_raw: bool) -> Vec<Segment<'a>> {
    let literal = |text: &str| Segment::Literal(if is_raw { text.into() } else { unescape(text) });
    let mut segments = Vec::with_capacity(1);
    while let Some((before, after)) =
        body.split_once(marker).filter(|_| !marker.is_empty() && segments.len() <= MAX_TOKENS)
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
