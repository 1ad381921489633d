//! Finds the secrets in a Kubernetes Secret, whose entries may have any name.

use memchr::memmem;

use crate::alphabet::BASE64;
use crate::bytes::{head, tail};
use crate::fields::Field;
use crate::name::{Name, is_metadata_name};
use crate::value::after_quote;
use crate::words::{is_one_of, words};
use crate::{Secret, base64_text, credential};

/// A Secret holds a megabyte at most.
const MAX_DISTANCE: usize = 1 << 20;
/// Settings that are often stored beside a password, and are not secret.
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
    let (before, after) = (tail(&text[..kind.0.start], MAX_DISTANCE), head(&text[name_end..], MAX_DISTANCE));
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
        let range = start..start + BASE64.prefix_length(value);
        is_secret_entry(entry.name(text), &text[range.clone()])
            .then(|| Secret::without_hosts(base64_text::KIND, range))
    });
    let plain = entries(b"stringData").into_iter().filter_map(|entry| {
        let (start, operator) = entry.value(text)?;
        credential::value_at(text, start, operator, || {
            (!is_setting(entry.name(text))).then_some(Name::KNOWN_SECRET)
        })
    });
    encoded.chain(plain).collect()
}

/// Whether an entry of `data`, still in base64, is a secret. An entry that holds a whole file is left to
/// `base64_text`.
pub(crate) fn is_secret_entry(name: &[u8], value: &[u8]) -> bool {
    if is_setting(name) || !value.len().is_multiple_of(4) {
        return false;
    }
    base64_text::decode(value).is_some_and(|decoded| {
        if base64_text::is_text(&decoded) {
            credential::is_secret_value(decoded.trim_ascii(), Name::KNOWN_SECRET)
        } else {
            decoded.len() >= 16
        }
    })
}

fn is_setting(name: &[u8]) -> bool {
    is_metadata_name(name) || words(name).last().is_some_and(|word| is_one_of(word, SETTINGS))
}
