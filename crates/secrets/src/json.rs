//! Takes secrets out of structured data.

use serde_json::{Map, Value, json};

use crate::alphabet::DOTTED;
use crate::name::{Name, ends_with, is_value_field};
use crate::redact::{MARKER_START, marker};
use crate::value::Link;
use crate::{SecretCounts, credential, encoded, kubernetes, record};

/// A text of this length is never cut, so that ids and types keep their meaning in a copy that is.
const SHORT_TEXT_BYTES: usize = 128;

#[derive(Debug, Default)]
pub struct RedactedJson {
    pub value: Value,
    /// With those in what was cut off.
    pub found: SecretCounts,
    pub is_cut: bool,
}

/// A redacted copy in the same shape, whose texts are cut off once they take `max_bytes` together as JSON.
pub fn redacted_copy(value: &Value, max_bytes: usize) -> RedactedJson {
    let mut cutter = Cutter { bytes_left: max_bytes, ..Cutter::default() };
    let mut value = cutter.copy(value);
    let Cutter { mut found, mut is_cut, .. } = cutter;
    let kinds = redact_json(&mut value);
    if !kinds.is_empty() {
        found.extend(kinds);
        // A marker may be longer than its secret. The margin keeps a few of them from causing a cut.
        let mut cutter = Cutter { bytes_left: max_bytes + max_bytes / 8, ..Cutter::default() };
        value = cutter.copy(&value);
        is_cut |= cutter.is_cut;
    }
    RedactedJson { value, found, is_cut }
}

#[derive(Default)]
struct Cutter {
    bytes_left: usize,
    /// The secrets in what was cut off.
    found: SecretCounts,
    is_cut: bool,
}

impl Cutter {
    fn copy(&mut self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.copy_text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.copy(item)).collect(),
            // Half an image is no image.
            Value::Object(fields) if is_image(fields) && text_bytes(value) > self.bytes_left => {
                self.is_cut = true;
                json!({ "type": "text", "text": "[image]" })
            }
            Value::Object(fields) => Value::Object(
                fields.iter().map(|(name, field)| (self.copy_text(name), self.copy(field))).collect(),
            ),
            _ => value.clone(),
        }
    }

    fn copy_text(&mut self, text: &str) -> String {
        if text.len() <= SHORT_TEXT_BYTES {
            return text.to_owned();
        }
        for (at, byte) in text.bytes().enumerate() {
            let bytes_as_json = match byte {
                b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
                ..b' ' => 6,
                _ => 1,
            };
            if bytes_as_json > self.bytes_left {
                // Half a secret would not be known for one.
                let end =
                    text.as_bytes()[..at].iter().rposition(|byte| b" \n\",".contains(byte)).unwrap_or(0);
                self.found.scan(text.as_bytes(), end);
                self.is_cut = true;
                return text[..end].to_owned();
            }
            self.bytes_left -= bytes_as_json;
        }
        text.to_owned()
    }
}

fn text_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(text_bytes).sum(),
        Value::Object(fields) => fields.values().map(text_bytes).sum(),
        _ => 0,
    }
}

/// Redacts every string in place, so that the data keeps its shape, and returns the kinds that it found.
pub fn redact_json(output: &mut Value) -> Vec<&'static str> {
    match output {
        Value::String(text) => crate::redact_in_place(text),
        Value::Array(items) => {
            let mut kinds = Vec::new();
            // A row, or a command's arguments, in which a value follows its name.
            let mut name = None;
            for item in items {
                kinds.extend(redact_json(item));
                if let Some(name) = name.filter(|_| item.is_string()) {
                    kinds.extend(redact_named(name, Link::Loose, item));
                }
                name = item
                    .as_str()
                    .filter(|text| DOTTED.covers(text.as_bytes()))
                    .and_then(|text| record::name_in(text.as_bytes()));
            }
            kinds
        }
        // An image's bytes are no text, and changing them would break it.
        Value::Object(fields) if is_image(fields) => Vec::new(),
        Value::Object(fields) => {
            let mut kinds = redact_kubernetes_data(fields);
            let label = fields.iter().find_map(|(name, field)| match field {
                Value::String(text) => record::named_by(name.as_bytes(), text.as_bytes()),
                Value::Bool(true) => record::named_by(name.as_bytes(), b"true"),
                _ => None,
            });
            // A key can be anyone's text too: Claude Code files an answer under its question.
            for (mut name, mut field) in std::mem::take(fields) {
                kinds.extend(redact_json(&mut field));
                if ends_with(name.as_bytes(), "cookie") {
                    kinds.extend(redact_cookies(&mut field));
                }
                let label = label.filter(|_| is_value_field(name.as_bytes()));
                if let Some(name) = label.or_else(|| record::name_in(name.as_bytes())) {
                    kinds.extend(redact_named(name, Link::Tight, &mut field));
                }
                kinds.extend(crate::redact_in_place(&mut name));
                while fields.contains_key(&name) {
                    name.push(' ');
                }
                fields.insert(name, field);
            }
            kinds
        }
        _ => Vec::new(),
    }
}

fn is_image(fields: &Map<String, Value>) -> bool {
    fields.get("type").is_some_and(|kind| kind == "image" || kind == "pdf")
        || fields.get("isImage").is_some_and(|is_image| is_image == true)
}

/// Often it is a name that says that a value is a secret.
fn redact_named(name: Name, link: Link, value: &mut Value) -> Vec<&'static str> {
    match value {
        Value::String(text) if !text.contains(MARKER_START) => {
            let quoted = format!("\"{text}\"");
            let Some(secret) = credential::at(quoted.as_bytes(), 0, link, || Some(name)) else {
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
            .flat_map(|item| redact_named(name, link, item))
            .collect(),
        Value::Object(fields) => fields
            .iter_mut()
            .filter(|(field, value)| is_value_field(field.as_bytes()) && value.is_string())
            .flat_map(|(_, value)| redact_named(name, link, value))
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
                *value = marker(encoded::KIND).into();
                kinds.push(encoded::KIND);
            }
        }
    }
    kinds
}
