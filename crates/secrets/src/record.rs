//! Finds secrets in records where one field describes another, as in `{"name": "DB_PASSWORD", "value": "…"}`.

use std::ops::Range;

use memchr::memmem;

use crate::alphabet::{Alphabet, BLANK, DOTTED};
use crate::bytes::{head, strip_any, tail};
use crate::fields::Field;
use crate::name::{Name, is_value_field};
use crate::value::Operator;
use crate::words::{ends_with_ignoring_case, is_one_of};
use crate::{Secret, credential};

/// How far apart two fields of a record may be.
const MAX_DISTANCE: usize = 600;
/// Room for the numbers of an RSA key.
const MAX_KEY_DISTANCE: usize = 4096;
const MAX_NAME: usize = 96;
const NAME: &Alphabet = &DOTTED.with(b"/ ");

/// The secrets that belong to the word that ends at `name_end`: as a field's value, or as the name of a record.
pub(crate) fn beside_name(text: &[u8], name_end: usize) -> Vec<Secret> {
    let Some((name, fields)) = as_label(text, name_end).or_else(|| as_parent(text, name_end)) else {
        return Vec::from_iter(in_elements(text, name_end).or_else(|| in_terraform_state(text, name_end)));
    };
    values(text, fields.iter().filter(|field| is_value_field(field.name(text))), name)
}

/// The secrets in the list that is given to the name that ends at `name_end`, in JSON or YAML.
pub(crate) fn in_list(text: &[u8], name_end: usize) -> Vec<Secret> {
    const BETWEEN_ITEMS: &Alphabet = &BLANK.with(b"\r\n,");
    let mut found = Vec::new();
    let in_brackets = strip_any(&text[name_end..], &["\": [", "\":[", "': [", " = [", ": ["]);
    let Some(mut rest) = in_brackets.or(text[name_end..].strip_prefix(b":\n")) else { return found };
    let name = || Name::of(tail(&text[..name_end], DOTTED.suffix_length(tail(&text[..name_end], MAX_NAME))));
    loop {
        let item = BETWEEN_ITEMS.skip(rest);
        let item = match in_brackets {
            Some(_) => Some(item).filter(|item| matches!(item, [b'"' | b'\'', ..])),
            None => item.strip_prefix(b"- "),
        };
        let secret =
            item.and_then(|item| credential::value_at(text, text.len() - item.len(), Operator::Spaced, name));
        // An item that ends in a colon is the first key of a record, and not a value.
        let Some(secret) = secret.filter(|secret| text[secret.range.end - 1] != b':') else { return found };
        rest = &text[secret.range.end..];
        rest = strip_any(rest, &["\"", "'"]).unwrap_or(rest);
        found.push(secret);
    }
}

/// The secret's name that a label such as `"name": "API_KEY"` or `"sensitive": true` gives to the `value` field
/// beside it.
pub(crate) fn name_from_label(field: &[u8], value: &[u8]) -> Option<Name> {
    if is_one_of(field, &["type"]) && is_one_of(value, &["SecureString", "concealed", "secret_text"])
        || is_one_of(field, &["sensitive", "secret", "isSecret", "is_secret"]) && value == b"true"
    {
        return Some(Name { is_upper_case: false, ..Name::KNOWN_SECRET });
    }
    let is_label = ends_with_ignoring_case(field, "name")
        || ends_with_ignoring_case(field, "key")
        || is_one_of(field, &["id", "label", "variable", "path", "setting", "option"]);
    if is_label { name_in(value) } else { None }
}

/// Classifies a name that was found as a value. It may be a path, such as `/prod/db/password`.
pub(crate) fn name_in(text: &[u8]) -> Option<Name> {
    if text.len() <= MAX_NAME { Name::in_listing(text) } else { None }
}

/// Reads the word as a label's value, and returns the label's sibling fields.
fn as_label(text: &[u8], name_end: usize) -> Option<(Name, Vec<Field>)> {
    let is_set = strip_any(&text[name_end..], &["\": true", "\":true", "\\\":true", ": true"]).is_some();
    if !is_set
        && !matches!(text.get(name_end), None | Some(b'"' | b'\'' | b'\\' | b',' | b'\r' | b'\n' | b'}'))
    {
        return None;
    }
    let start = name_end - NAME.suffix_length(tail(&text[..name_end], MAX_NAME));
    let word = text[start..name_end].trim_ascii_start();
    let (label, name) = if is_set {
        (Field(name_end - word.len()..name_end), name_from_label(word, b"true")?)
    } else {
        let label = Field::ending(&text[..start])?;
        let name = name_from_label(label.name(text), word)?;
        (label, name)
    };
    Some((name, label.siblings(text, within(text, label.0.start, MAX_DISTANCE))))
}

/// Reads the word as the key of a nested record, and returns that record's fields.
fn as_parent(text: &[u8], name_end: usize) -> Option<(Name, Vec<Field>)> {
    let openings = ["\": {", "\":{", "\\\":{", "\\\": {", "': {", "\" {", " = {", ":\n", ":\r\n"];
    if !openings.iter().any(|opening| text[name_end..].starts_with(opening.as_bytes())) {
        return None;
    }
    let parent = Field(name_end - DOTTED.suffix_length(tail(&text[..name_end], MAX_NAME))..name_end);
    let name = Name::of(parent.name(text))?;
    Some((name, parent.children(text, within(text, name_end, MAX_DISTANCE).end)))
}

/// XML's `<name>password</name><value>…`, and a property list's `<key>password</key><string>…`.
fn in_elements(text: &[u8], name_end: usize) -> Option<Secret> {
    let closed = strip_any(&text[name_end..], &["</name>", "</Name>", "</key>", "</Key>", "</param-name>"])?;
    let next = head(closed, MAX_NAME).trim_ascii_start();
    let value = strip_any(next, &["<value>", "<Value>", "<string>", "<param-value>"])?;
    let start = text.len() - closed.len() + head(closed, MAX_NAME).len() - value.len();
    let name = tail(&text[..name_end], NAME.suffix_length(tail(&text[..name_end], MAX_NAME)));
    credential::value_at(text, start, Operator::Tight, || Name::of(name))
}

/// Terraform's `random_password` resource stores its password in the field `result`.
fn in_terraform_state(text: &[u8], name_end: usize) -> Option<Secret> {
    if !text[..name_end].ends_with(b"\"random_password") {
        return None;
    }
    let field = b"\"result\"";
    let start = name_end + memmem::find(head(&text[name_end..], 2 * MAX_DISTANCE), field)?;
    values(text, [Field(start + 1..start + field.len() - 1)].iter(), Name::KNOWN_SECRET).pop()
}

/// The private numbers of the JSON Web Key whose `kty` field ends at `name_end`.
pub(crate) fn in_web_key(text: &[u8], name_end: usize) -> Vec<Secret> {
    if !text[..name_end].ends_with(b"\"kty") {
        return Vec::new();
    }
    // Stop at the neighbouring keys of a set, since each is read for its own `kty`.
    let bounds = within(text, name_end, MAX_KEY_DISTANCE);
    let start = bounds.start + memmem::rfind(&text[bounds.start..name_end - 4], b"\"kty").unwrap_or(0);
    let end = memmem::find(&text[name_end..bounds.end], b"\"kty").map_or(bounds.end, |at| name_end + at);
    let fields = Field(name_end - 3..name_end).siblings(text, start..end);
    let private =
        fields.iter().filter(|field| is_one_of(field.name(text), &["d", "p", "q", "dp", "dq", "qi", "k"]));
    values(text, private, Name::KNOWN_SECRET)
        .into_iter()
        .map(|secret| Secret { kind: "private-key", ..secret })
        .collect()
}

fn values<'a>(text: &[u8], fields: impl Iterator<Item = &'a Field>, name: Name) -> Vec<Secret> {
    fields
        .filter_map(|field| field.value(text))
        .filter_map(|(start, operator)| credential::value_at(text, start, operator, || Some(name)))
        .collect()
}

fn within(text: &[u8], at: usize, max_distance: usize) -> Range<usize> {
    at.saturating_sub(max_distance)..text.len().min(at + max_distance)
}
