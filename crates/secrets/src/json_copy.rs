//! Makes a redacted copy of a JSON value that fits in a given size.

use serde_json::{Value, json};

use crate::SecretCounts;
use crate::json::{is_image, redact_json};

/// A string up to this length is never truncated, so that ids and types keep their meaning.
const SHORT_TEXT_BYTES: usize = 128;

/// The result of [`redacted_copy`].
#[derive(Debug, Default)]
pub struct RedactedJson {
    pub value: Value,
    /// All the secrets in the original, including those in the parts that were cut off.
    pub found: SecretCounts,
    /// Whether any string was truncated, or any image left out.
    pub is_cut: bool,
}

/// A redacted copy with the same structure. Its strings are truncated once they total `max_bytes` as JSON.
pub fn redacted_copy(value: &Value, max_bytes: usize) -> RedactedJson {
    let mut truncator = Truncator { bytes_left: max_bytes, ..Truncator::default() };
    let mut value = truncator.copy(value);
    let Truncator { mut found, mut is_cut, .. } = truncator;
    let kinds = redact_json(&mut value);
    if !kinds.is_empty() {
        found.extend(kinds);
        // A marker may be longer than its secret. The margin keeps a few of them from causing a cut.
        let mut truncator = Truncator { bytes_left: max_bytes + max_bytes / 8, ..Truncator::default() };
        value = truncator.copy(&value);
        is_cut |= truncator.is_cut;
    }
    RedactedJson { value, found, is_cut }
}

#[derive(Default)]
struct Truncator {
    bytes_left: usize,
    /// The secrets in the parts that were cut off.
    found: SecretCounts,
    is_cut: bool,
}

impl Truncator {
    fn copy(&mut self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.copy_text(text).into(),
            Value::Array(items) => items.iter().map(|item| self.copy(item)).collect(),
            // A truncated image cannot be shown, so it is replaced with a note.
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
                // Cut between words, because half a secret would not be recognised.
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
