//! Redacts the secrets in a JSON value.

use std::collections::HashMap;

use serde_json::{Map, Value};

use crate::alphabet::DOTTED;
use crate::name::{Name, is_value_field};
use crate::redact::{MARKER_START, marker};
use crate::value::Operator;
use crate::words::ends_with_ignoring_case;
use crate::{base64_text, credential, kubernetes, record};

/// Redacts every string in place, so that the data keeps its shape, and returns the kinds that it found.
pub fn redact_json(output: &mut Value) -> Vec<&'static str> {
    match output {
        Value::String(text) => crate::redact_in_place(text),
        Value::Array(items) => redact_array(items),
        // Changing an image's bytes would break it.
        Value::Object(fields) if is_image(fields) => Vec::new(),
        Value::Object(fields) => redact_object(fields),
        _ => Vec::new(),
    }
}

/// An array may be a table's row or a command's arguments, where a value follows its name: `["--password", "…"]`.
fn redact_array(items: &mut [Value]) -> Vec<&'static str> {
    let mut kinds = Vec::new();
    let mut previous_name = None;
    for item in items {
        kinds.extend(redact_json(item));
        if let Some(name) = previous_name
            && item.is_string()
        {
            kinds.extend(redact_named(name, Operator::Implicit, item));
        }
        let word = item.as_str().map(str::as_bytes).filter(|text| DOTTED.matches_all(text));
        previous_name = word.and_then(record::name_in);
    }
    kinds
}

fn redact_object(fields: &mut Map<String, Value>) -> Vec<&'static str> {
    let mut kinds = redact_kubernetes_data(fields);
    let label = fields.iter().find_map(|(key, field)| match field {
        Value::String(text) => record::name_from_label(key.as_bytes(), text.as_bytes()),
        Value::Bool(true) => record::name_from_label(key.as_bytes(), b"true"),
        _ => None,
    });
    let mut last_numbers = HashMap::new();
    for (mut key, mut field) in std::mem::take(fields) {
        kinds.extend(redact_json(&mut field));
        if ends_with_ignoring_case(key.as_bytes(), "cookie") {
            kinds.extend(redact_cookies(&mut field));
        }
        let label = label.filter(|_| is_value_field(key.as_bytes()));
        if let Some(name) = label.or_else(|| record::name_in(key.as_bytes())) {
            kinds.extend(redact_named(name, Operator::Tight, &mut field));
        }
        // A key can hold a secret too: Claude Code uses a question as the key of its answer.
        kinds.extend(crate::redact_in_place(&mut key));
        if fields.contains_key(&key) {
            key = numbered_key(key, fields, &mut last_numbers);
        }
        fields.insert(key, field);
    }
    kinds
}

/// Adds a number to a key that redaction has made equal to another, so that neither field is lost.
fn numbered_key(
    key: String,
    fields: &Map<String, Value>,
    last_numbers: &mut HashMap<String, usize>,
) -> String {
    let number = last_numbers.entry(key.clone()).or_insert(1);
    loop {
        *number += 1;
        let numbered = format!("{key} {number}");
        if !fields.contains_key(&numbered) {
            return numbered;
        }
    }
}

pub(crate) fn is_image(fields: &Map<String, Value>) -> bool {
    fields.get("type").is_some_and(|kind| kind == "image" || kind == "pdf")
        || fields.get("isImage").is_some_and(|is_image| is_image == true)
}

/// Redacts a value that is a secret only because of the name that it is stored under.
fn redact_named(name: Name, operator: Operator, value: &mut Value) -> Vec<&'static str> {
    match value {
        Value::String(text) if !text.contains(MARKER_START) => {
            let quoted = format!("\"{text}\"");
            let Some(secret) = credential::value_at(quoted.as_bytes(), 0, operator, || Some(name)) else {
                return Vec::new();
            };
            text.replace_range(
                secret.range.start - 1..(secret.range.end - 1).min(text.len()),
                &marker(secret.kind),
            );
            vec![secret.kind]
        }
        Value::Array(items) => items
            .iter_mut()
            .filter(|item| item.is_string())
            .flat_map(|item| redact_named(name, operator, item))
            .collect(),
        Value::Object(fields) => fields
            .iter_mut()
            .filter(|(field, value)| is_value_field(field.as_bytes()) && value.is_string())
            .flat_map(|(_, value)| redact_named(name, operator, value))
            .collect(),
        _ => Vec::new(),
    }
}

fn redact_cookies(header: &mut Value) -> Vec<&'static str> {
    const NAME: &str = "Cookie: ";
    match header {
        Value::Array(items) => items.iter_mut().flat_map(redact_cookies).collect(),
        Value::String(text) => {
            let Some(redacted) = crate::redact(&format!("{NAME}{text}")) else { return Vec::new() };
            *text = redacted.text.strip_prefix(NAME).unwrap_or(&redacted.text).to_owned();
            redacted.kinds
        }
        _ => Vec::new(),
    }
}

fn redact_kubernetes_data(fields: &mut Map<String, Value>) -> Vec<&'static str> {
    let mut kinds = Vec::new();
    if fields.get("kind").is_some_and(|kind| kind == "Secret")
        && let Some(Value::Object(data)) = fields.get_mut("data")
    {
        for (name, value) in data {
            if value
                .as_str()
                .is_some_and(|text| kubernetes::is_secret_entry(name.as_bytes(), text.as_bytes()))
            {
                *value = marker(base64_text::KIND).into();
                kinds.push(base64_text::KIND);
            }
        }
    }
    kinds
}
