//! The data of a Kubernetes Secret, whose names may be anything.

use memchr::memmem;

use crate::alphabet::{BASE64, head, tail};
use crate::fields::Field;
use crate::name::{Name, is_descriptive, is_in, words};
use crate::value::after_quote;
use crate::{Secret, credential, encoded};

/// A Secret holds a megabyte at most.
const REACH: usize = 1 << 20;
/// Settings that are kept beside a password, and are no secret themselves.
const SETTINGS: &[&str] = &[
    "user",
    "username",
    "host",
    "hostname",
    "port",
    "database",
    "dbname",
    "namespace",
    "region",
    "bucket",
    "email",
    "crt",
];

/// The secrets of the object whose `kind: Secret` ends at `name_end`.
pub(crate) fn secret_data(text: &[u8], name_end: usize) -> Vec<Secret> {
    let kind = text[..name_end].strip_suffix(b"Secret").and_then(Field::ending);
    let Some(kind) = kind.filter(|field| field.name(text) == b"kind") else { return Vec::new() };
    // Going no further than the next object's `kind` keeps the work linear.
    let (before, after) = (tail(&text[..kind.0.start], REACH), head(&text[name_end..], REACH));
    let start = kind.0.start - before.len() + memmem::rfind(before, b"kind").unwrap_or(0);
    let end = name_end + memmem::find(after, b"kind").unwrap_or(after.len());

    let siblings = kind.siblings(text, start..end);
    let entries = |name: &[u8]| {
        let field = siblings.iter().find(|field| field.name(text) == name);
        field.map(|field| field.children(text, end)).unwrap_or_default()
    };
    let encoded = entries(b"data").into_iter().filter_map(|entry| {
        let (_, value) = after_quote(&text[entry.value(text)?.0..]);
        let start = text.len() - value.len();
        let range = start..start + BASE64.leading(value);
        is_secret_entry(entry.name(text), &text[range.clone()])
            .then(|| Secret::without_hosts(encoded::KIND, range))
    });
    let plain = entries(b"stringData").into_iter().filter_map(|entry| {
        let (start, link) = entry.value(text)?;
        credential::at(text, start, link, || (!is_setting(entry.name(text))).then_some(Name::CERTAIN))
    });
    encoded.chain(plain).collect()
}

/// Whether an entry of `data`, still in base64, is a secret. One that is a whole file is judged like any other base64.
pub(crate) fn is_secret_entry(name: &[u8], value: &[u8]) -> bool {
    if is_setting(name) || !value.len().is_multiple_of(4) {
        return false;
    }
    encoded::decode(value).is_some_and(|decoded| {
        if encoded::is_text(&decoded) {
            credential::is_whole(decoded.trim_ascii(), Name::CERTAIN)
        } else {
            decoded.len() >= 16
        }
    })
}

fn is_setting(name: &[u8]) -> bool {
    is_descriptive(name) || words(name).last().is_some_and(|word| is_in(word, SETTINGS))
}
