//! Shortens a tool's input for an entry. An MCP call may carry a whole document, which the trail does not need.

use serde_json::{Map, Value};

const MAX_TEXT_BYTES: usize = 500;
const MAX_TOTAL_BYTES: usize = 4_000;
const MAX_DEPTH: usize = 8;
/// What a value costs besides its text, so that a long list of numbers ends too.
const BYTES_PER_VALUE: usize = 16;
const CUT: &str = "[…]";

/// `prepare` sees each text before it is cut, since a secret that was cut is no longer recognised.
pub(super) fn shorten(input: Value, prepare: &mut dyn FnMut(&mut String)) -> Value {
    Shortener { bytes_left: MAX_TOTAL_BYTES, prepare }.value(input, 0)
}

struct Shortener<'a> {
    bytes_left: usize,
    prepare: &'a mut dyn FnMut(&mut String),
}

impl Shortener<'_> {
    fn value(&mut self, value: Value, depth: usize) -> Value {
        self.bytes_left = self.bytes_left.saturating_sub(BYTES_PER_VALUE);
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Array(_) | Value::Object(_) if depth == MAX_DEPTH => CUT.into(),
            Value::Array(items) => {
                let mut kept = Vec::new();
                for item in items {
                    if self.bytes_left == 0 {
                        kept.push(CUT.into());
                        break;
                    }
                    kept.push(self.value(item, depth + 1));
                }
                kept.into()
            }
            Value::Object(fields) => {
                let mut kept = Map::new();
                for (key, field) in fields {
                    if self.bytes_left == 0 {
                        kept.insert(CUT.to_owned(), CUT.into());
                        break;
                    }
                    kept.insert(self.text(key), self.value(field, depth + 1));
                }
                kept.into()
            }
            other => other,
        }
    }

    fn text(&mut self, mut text: String) -> String {
        (self.prepare)(&mut text);
        if text.len() > MAX_TEXT_BYTES {
            text = format!("{} {CUT}", &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]);
        }
        self.bytes_left = self.bytes_left.saturating_sub(text.len());
        text
    }
}
