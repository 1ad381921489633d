//! Values that are secrets because of the name that stands before them.

use crate::alphabet::{DOTTED, GRAPHIC, WORD, contains, head, strip_any, tail};
use crate::name::{ACCESS_WORDS, Name, ends_with, is_in};
use crate::randomness::{is_mixed, is_odder_than, is_strong};
use crate::value::{self, Link};
use crate::{Secret, credential};

const MAX_NAME: usize = 64;
const MAX_SENTENCE: usize = 160;
const MAX_NETRC_ENTRY: usize = 256;

/// The secret given to the name that ends at `name_end`.
pub(crate) fn after_name(text: &[u8], name_end: usize) -> Option<Secret> {
    let (before, name) = text[..name_end].split_at(name_start(&text[..name_end]));
    if name == b"Secret"
        && let Some((link, rest)) = text[name_end..].strip_prefix(b" ID").and_then(value::after_link)
    {
        return credential::at(text, text.len() - rest.len(), link, || Name::of(b"SecretID"));
    }
    let (link, rest) = value::after_link(&text[name_end..])?;
    let is_in_path = match (before, &text[name_end..]) {
        // A parameter's path beside its value.
        ([.., b'/'], [b'"', b',', ..]) => {
            name.iter().any(u8::is_ascii_lowercase) && !ends_with(name, "password")
        }
        ([.., b'/'], _) => link != Link::Tight,
        // A type, as in `"AWS::IAM::AccessKey":`, or a field of an ARN.
        ([.., b':', b':'], [b'"', ..]) | ([.., b':'], [b':', b'0'..=b'z', ..]) => true,
        _ => false,
    };
    if is_in_path {
        return None;
    }
    // Here a blank ties the two as firmly as a colon does: an option, SQL's `PASSWORD 'value'`, and `.netrc`.
    let is_tied = || {
        name.starts_with(b"--")
            || name == b"PASSWORD" && text[name_end..].starts_with(b" '")
            || name == b"password"
                && contains(tail(before, MAX_NAME), "login ")
                && contains(tail(before, MAX_NETRC_ENTRY), "machine ")
    };
    let link = if link == Link::Loose && is_tied() { Link::Spaced } else { link };
    credential::at(text, text.len() - rest.len(), link, || {
        let is_in_connection_string = before.ends_with(b";") && is_in(name, &["pwd"]);
        if is_in_connection_string { Some(Name::CERTAIN) } else { Name::of(name) }
    })
}

/// Where the name that ends `text` begins. `key` and `token` take their meaning from the word before them.
fn name_start(text: &[u8]) -> usize {
    let start = text.len() - DOTTED.trailing(tail(text, MAX_NAME));
    let qualifiers = match &text[start..] {
        name if is_in(name, &["key"]) => ACCESS_WORDS,
        name if is_in(name, &["token"]) => &["csrf", "xsrf", "page", "next", "continuation", "pagination"],
        name if is_in(name, &["phrase"]) => &["pass", "seed", "recovery"],
        _ => return start,
    };
    let Some(before) = text[..start].strip_suffix(b" ") else { return start };
    let word = tail(before, WORD.trailing(tail(before, MAX_NAME)));
    if is_in(word, qualifiers) { before.len() - word.len() } else { start }
}

/// The password that ends a sentence such as `The password for root is:`, on its line or alone on the next.
pub(crate) fn after_sentence(text: &[u8], name_end: usize) -> Option<Secret> {
    let sentence = strip_any(&text[name_end..], &[" for ", " is ", " of "])
        .filter(|_| ends_with(&text[..name_end], "password"))?;
    let line = head(sentence, MAX_SENTENCE).split(|&byte| byte == b'\n').next()?;
    let is_link = |at: &usize| line[*at] == b':' && line.get(at + 1).is_none_or(u8::is_ascii_whitespace);
    let rest = sentence[(0..line.len()).rfind(is_link)? + 1..].trim_ascii_start();
    let value = &rest[..GRAPHIC.leading(head(rest, MAX_NAME))];
    let is_generated = value.len() >= 12 && is_mixed(value) && (is_odder_than(50, value) || is_strong(value));
    let start = text.len() - rest.len();
    (is_generated
        && matches!(rest.get(value.len()), None | Some(b'\r' | b'\n'))
        && credential::is_whole(value, Name::CERTAIN))
    .then(|| Secret::without_hosts("password", start..start + value.len()))
}

/// The new value in a plan's `"old" -> "new"`.
pub(crate) fn after_arrow(text: &[u8], old: &Secret) -> Option<Secret> {
    let new = text[old.range.end..].strip_prefix(b"\" -> ")?;
    let secret = credential::at(text, text.len() - new.len(), Link::Spaced, || Some(Name::CERTAIN))?;
    Some(Secret { kind: old.kind, ..secret })
}

/// The password after `IDENTIFIED BY `, which ends at `start`.
pub(crate) fn in_sql(text: &[u8], start: usize) -> Option<Secret> {
    let is_clause =
        ends_with(&text[..start], "identified by ") && matches!(text.get(start), Some(b'\'' | b'"'));
    credential::at(text, start, Link::Spaced, || is_clause.then_some(Name::CERTAIN))
}
