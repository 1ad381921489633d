//! Finds where a value begins and ends, in any of the common languages and file formats.

use crate::alphabet::{ALNUM, Alphabet, BLANK, DOTTED, WORD};
use crate::bytes::{head, strip_any};

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    /// `name=value`, as in a shell, an env file or a query string.
    Tight,
    /// `name = value` or `name: value`, where a bare value may be code.
    Spaced,
    /// `name value` or `"name", "value"`, which may as well be prose or a list.
    Implicit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quote {
    None,
    Plain(u8),
    /// `\"`, in a string inside a string.
    Escaped,
}

const TYPE: &Alphabet = &WORD.with(b" &'<>[]|?");
const LINE_BREAK: &Alphabet = &BLANK.with(b"\r\n");
const BARE: &Alphabet = &DOTTED.with(b"+/=~!@#$%^*?:");
/// A value that runs to the end of its line may hold what would elsewhere end it.
const BARE_TO_LINE_END: &Alphabet = &BARE.with(b"&|;,()[]{}<>");
const IN_ESCAPED_QUOTES: &Alphabet = &BARE_TO_LINE_END.with(b"'`");

/// Skips the operator at the start of `text`, which follows a name. Returns the operator and the text from the
/// value on.
pub(crate) fn after_operator(text: &[u8]) -> Option<(Operator, &[u8])> {
    let closed = strip_any(text, &["\"]", "']", "\"", "'", "\\\"", "[]"]);
    let after_name = closed.unwrap_or(text);
    let rest = BLANK.skip(after_name);
    let is_spaced = rest.len() < after_name.len();
    if let Some(value) = paired_value(rest) {
        return Some((Operator::Spaced, value));
    }
    match rest {
        [b':', b':', ..] => None,
        [b'=', b'=', b'=', value @ ..]
        | [b'=' | b':' | b'?', b'=', value @ ..]
        | [b'=', b'>', value @ ..] => Some((Operator::Spaced, BLANK.skip(value))),
        // In a shell, `NAME= command` leaves the name empty.
        [b'=', value @ ..] if !is_spaced && closed.is_none() && BLANK.prefix_length(value) == 0 => {
            Some((Operator::Tight, value))
        }
        [b'=', value @ ..] => Some((Operator::Spaced, continued(value))),
        [b':', value @ ..] => Some((Operator::Spaced, after_type(value).unwrap_or_else(|| continued(value)))),
        [b'>', value @ ..] if !is_spaced => {
            Some((Operator::Spaced, strip_any(value, &["<![CDATA["]).unwrap_or(value)))
        }
        [b',', value @ ..] if closed.is_some() => Some((Operator::Implicit, LINE_BREAK.skip(value)))
            .filter(|(_, value)| after_quote(value).0 != Quote::None),
        // `redis-cli` numbers a setting's name and its value.
        [b'\n', b'2', b')', b' ', value @ ..] if closed.is_some() => Some((Operator::Spaced, value)),
        [b'i', b's', b':', b' ', value @ ..] if is_spaced => Some((Operator::Spaced, BLANK.skip(value))),
        [b'i', b's', b' ', value @ ..] if is_spaced => Some((Operator::Implicit, value)),
        // One of several, as in `Unseal Key 2: value`.
        [b'1'..=b'9', b':', b' ', value @ ..] if is_spaced => Some((Operator::Spaced, value)),
        _ if is_spaced => {
            Some(after_type(rest).map_or((Operator::Implicit, rest), |value| (Operator::Spaced, value)))
        }
        _ => None,
    }
}

/// The `value` field beside a `name` field, as Kubernetes, XML settings and cloud APIs pair them.
fn paired_value(text: &[u8]) -> Option<&[u8]> {
    let field = LINE_BREAK.skip(text.strip_prefix(b",").unwrap_or(text));
    strip_any(field, &["value:", "value=", "\"value\":", "\"Value\":"]).map(|value| BLANK.skip(value))
}

/// The string in `name: Type = "value"`.
fn after_type(text: &[u8]) -> Option<&[u8]> {
    let value = text[TYPE.prefix_length(head(text, 24))..].strip_prefix(b"= ")?;
    (after_quote(value).0 != Quote::None).then_some(value)
}

/// Follows a value to the next line: a YAML block, or a string that a formatter has wrapped.
fn continued(text: &[u8]) -> &[u8] {
    let text = BLANK.skip(text);
    if let Some(block) = strip_any(text, &["|\n", "|-\n", ">\n", ">-\n"]) {
        return BLANK.skip(block);
    }
    let wrapped = strip_any(text, &["(\n", "\\\n", "\n"]).map(|line| BLANK.skip(line));
    wrapped.filter(|line| after_quote(line).0 != Quote::None).unwrap_or(text)
}

pub(crate) fn after_quote(text: &[u8]) -> (Quote, &[u8]) {
    match text {
        [b'\\', b'"', value @ ..] => (Quote::Escaped, value),
        [quote @ (b'"' | b'\'' | b'`'), value @ ..]
        | [b'b' | b'r' | b'u' | b'@' | b'L', quote @ (b'"' | b'\''), value @ ..] => {
            (Quote::Plain(*quote), value)
        }
        _ => (Quote::None, text),
    }
}

/// The length of the value that starts `text`, or `None` if it is prose, bytes or an expression.
pub(crate) fn length(text: &[u8], quote: Quote, operator: Operator) -> Option<usize> {
    match quote {
        Quote::None => bare_length(text, operator),
        Quote::Plain(quote) => quoted_length(text, quote),
        Quote::Escaped => Some(escaped_length(text)),
    }
}

/// Go writes `&`, `<` and `>` as `\u0026` and the like, and PHP writes `/` as `\/`.
fn escaped_length(text: &[u8]) -> usize {
    let mut rest = IN_ESCAPED_QUOTES.skip(text);
    while let Some(after) = strip_any(rest, &["\\u00", "\\\\u00", "\\\\\\/"]) {
        rest = IN_ESCAPED_QUOTES.skip(after);
    }
    text.len() - rest.len()
}

fn quoted_length(text: &[u8], quote: u8) -> Option<usize> {
    let mut at = 0;
    loop {
        match &text[at..] {
            [] | [b'\r' | b'\n', ..] | [b'\\', b'n'] => return Some(at),
            [byte, ..] if *byte == quote => return Some(at),
            [b'\\', b'n', next, ..] if *next == quote => return Some(at),
            [b'\\', b'x' | b'0', ..] => return None,
            [b'\\', b'!'..=b'~', ..] => at += 2,
            [b'!'..=b'~', ..] => at += 1,
            _ => return None,
        }
    }
}

fn bare_length(text: &[u8], operator: Operator) -> Option<usize> {
    let narrow = BARE.prefix_length(text);
    let is_plain_word = DOTTED.matches_all(&text[..narrow]);
    let wide = narrow + BARE_TO_LINE_END.prefix_length(&text[narrow..]);
    let more = &text[narrow..wide];
    // `&next=`, `;Next=` and `</tag>` belong to what surrounds the value.
    let is_next_field = matches!(more, [b'&' | b';' | b',', field @ ..] if WORD.prefix_length(field) > 1 && WORD.skip(field).starts_with(b"="));
    let is_punctuation = more.starts_with(b"</") || !more.iter().any(|&byte| ALNUM.has(byte));
    match more.first() {
        Some(b'(' | b'[' | b'<' | b'{')
            if is_plain_word && matches!(more.last(), Some(b'(' | b'[' | b')' | b']' | b',' | b';')) =>
        {
            None
        }
        Some(b';') if operator != Operator::Tight && is_plain_word && is_punctuation => None,
        _ if is_next_field || is_punctuation => Some(narrow),
        _ if matches!(text.get(wide), None | Some(b'\r' | b'\n' | b'\\')) => Some(wide),
        // One of a list of quoted settings, as in `docker inspect`.
        _ if operator == Operator::Tight && strip_any(&text[wide..], &["\",", "\"\n", "\"]"]).is_some() => {
            Some(wide)
        }
        Some(b'(' | b'[' | b'<' | b'{') => None,
        _ => Some(narrow),
    }
}

/// The length of the rest of a value that is already known to be a secret.
pub(crate) fn unbroken_length(text: &[u8], quote: Quote) -> usize {
    if quote == Quote::None { BARE.prefix_length(text) } else { BARE_TO_LINE_END.prefix_length(text) }
}
