//! Reads a JSON object of any size and depth in about as much memory as its text takes.
//!
//! A parsed value takes a hundred bytes or more, so a few megabytes of small rows would exhaust a hook's memory. A
//! part with too many values, or one that is nested too deeply, becomes a string of its own JSON text instead. The
//! other fields still count, and the text can still be searched.

use std::fmt;

use serde::Deserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::json::{self, parse};

const MAX_VALUES: usize = 50_000;
/// An object with more fields than this is treated as bulk data, and is not searched for a large part inside it.
const MAX_WRAPPER_FIELDS: usize = 64;
/// How many levels down we look for the large part. Each level reads its text again.
const MAX_LEVELS: usize = 5;
/// The parser needs up to three times a string's length to unescape it, so long strings are parsed in pieces.
const PIECE_BYTES: usize = 1 << 20;

/// Parses an object. Parts that are too large or too deep come back as strings.
pub fn parse_object(bytes: &[u8]) -> serde_json::Result<Map<String, Value>> {
    // A value takes two bytes at least.
    if bytes.len() <= 2 * MAX_VALUES {
        return json::parse_object(bytes);
    }
    let text = String::from_utf8_lossy(bytes);
    let mut parser = serde_json::Deserializer::from_str(&text);
    let fields = parser.deserialize_map(Parts { most: MAX_VALUES })?;
    parser.end()?;
    Ok(read_parts(&fields, &mut MAX_VALUES.saturating_sub(fields.len()), MAX_LEVELS).into_iter().collect())
}

/// Whether [`parse_object`] would have to turn a part of this JSON into a string because of its size.
pub fn has_too_many_values(bytes: &[u8]) -> bool {
    bytes.len() > 2 * MAX_VALUES && count_values(bytes, MAX_VALUES).is_none()
}

/// Some agents send an object as a string of JSON text. Returns that object, or else the value as it is.
pub(crate) fn decode_object(value: Value) -> Value {
    let object = value.as_str().and_then(|text| parse_object(text.as_bytes()).ok());
    object.map_or(value, Value::Object)
}

/// The name and JSON text of a field. An item of a list has an empty name.
type Part<'a> = (String, &'a str);

/// Parses the shortest part first, so that a long part cannot use up the shared budget.
fn read_parts(parts: &[Part], values_left: &mut usize, levels: usize) -> Vec<(String, Value)> {
    let mut read: Vec<_> = parts.iter().map(|(name, _)| (name.clone(), Value::Null)).collect();
    let mut order: Vec<usize> = (0..parts.len()).collect();
    order.sort_by_key(|&index| parts[index].1.len());
    for index in order {
        let text = parts[index].1;
        read[index].1 = read_value(text, values_left, levels).unwrap_or_else(|| text.into());
    }
    read
}

fn read_value(text: &str, values_left: &mut usize, levels: usize) -> Option<Value> {
    if text.starts_with('"') {
        return read_string(&text[1..text.len() - 1]).map(Value::String);
    }
    let count = count_values(text.as_bytes(), *values_left);
    if let Some(count) = count
        && text.len() <= PIECE_BYTES
        && let Ok(value) = parse(text.as_bytes())
    {
        *values_left -= count;
        return Some(value);
    }
    let is_object = text.starts_with('{');
    if levels == 0 || count.is_none() && !is_object {
        return None;
    }
    let most = if count.is_some() { *values_left } else { MAX_WRAPPER_FIELDS.min(*values_left) };
    let parts = serde_json::Deserializer::from_str(text).deserialize_any(Parts { most }).ok()?;
    *values_left -= parts.len();
    let parts = read_parts(&parts, values_left, levels - 1).into_iter();
    Some(if is_object { Value::Object(parts.collect()) } else { parts.map(|(_, item)| item).collect() })
}

/// About how many values lie inside this one, or `None` if that is more than `most`.
fn count_values(text: &[u8], most: usize) -> Option<usize> {
    let (mut rest, mut count) = (text, 0);
    while let [byte, after @ ..] = rest {
        rest = if *byte == b'"' { after_string(after) } else { after };
        count += usize::from(matches!(byte, b',' | b'[' | b'{'));
        if count > most {
            return None;
        }
    }
    Some(count)
}

fn after_string(mut text: &[u8]) -> &[u8] {
    while let Some(at) = memchr::memchr2(b'"', b'\\', text) {
        if text[at] == b'"' {
            return &text[at + 1..];
        }
        text = text.get(at + 2..).unwrap_or_default();
    }
    &[]
}

/// `escaped` is what stands between a string's quotes.
fn read_string(mut escaped: &str) -> Option<String> {
    let mut text = String::with_capacity(escaped.len());
    while !escaped.is_empty() {
        let (piece, rest) = escaped.split_at(piece_length(escaped));
        text += &parse::<String>(format!("\"{piece}\"").as_bytes()).ok()?;
        escaped = rest;
    }
    text.shrink_to_fit();
    Some(text)
}

/// The length of the next piece: about `PIECE_BYTES`, without splitting a character, an escape or a surrogate pair.
fn piece_length(escaped: &str) -> usize {
    let (bytes, end) = (escaped.as_bytes(), escaped.ceil_char_boundary(PIECE_BYTES));
    let mut at = 0;
    while let Some(found) = bytes.get(at..end).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        at += match &bytes[at + 1..] {
            [b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', _, _, b'\\', b'u', ..] => 12,
            [b'u', ..] => 6,
            _ => 2,
        };
    }
    at.max(end)
}

/// Splits a list or an object into the texts of its parts, and fails if it has more than `most`.
struct Parts {
    most: usize,
}

impl Parts {
    fn add<'a, E: Error>(
        &self,
        parts: &mut Vec<Part<'a>>,
        name: String,
        value: &'a RawValue,
    ) -> Result<(), E> {
        if parts.len() == self.most {
            return Err(E::custom(format!("more than the limit of {} fields", self.most)));
        }
        parts.push((name, value.get()));
        Ok(())
    }
}

impl<'a> Visitor<'a> for Parts {
    type Value = Vec<Part<'a>>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_seq<Items: SeqAccess<'a>>(self, mut items: Items) -> Result<Self::Value, Items::Error> {
        let mut parts = Vec::new();
        while let Some(item) = items.next_element()? {
            self.add(&mut parts, String::new(), item)?;
        }
        Ok(parts)
    }

    fn visit_map<Fields: MapAccess<'a>>(self, mut fields: Fields) -> Result<Self::Value, Fields::Error> {
        let mut parts = Vec::new();
        while let Some((name, value)) = fields.next_entry::<&RawValue, _>()? {
            self.add(&mut parts, parse(name.get().as_bytes()).map_err(Error::custom)?, value)?;
        }
        Ok(parts)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_part_with_too_many_values_becomes_text() {
        let rows = json!(vec![json!({ "id": 1 }); MAX_VALUES]);
        let payload = json!({ "result": { "rows": rows, "page": { "next": [2] } }, "name": "a" });
        let expected =
            json!({ "result": { "rows": rows.to_string(), "page": { "next": [2] } }, "name": "a" });
        assert_eq!(Value::Object(parse_object(payload.to_string().as_bytes()).unwrap()), expected);
    }

    #[test]
    fn a_long_string_is_read_whole_wherever_its_pieces_end() {
        let (escaped, plain) = (r"\\\ud83d\ude00é\n", "\\😀é\n");
        for lead in PIECE_BYTES - escaped.len()..=PIECE_BYTES {
            let lead = "a".repeat(lead);
            let parsed =
                parse_object(format!(r#"{{"parts":[{{"text":"{lead}{escaped}"}}]}}"#).as_bytes()).unwrap();
            assert!(parsed["parts"][0]["text"] == format!("{lead}{plain}"), "{}", lead.len());
        }
    }

    #[test]
    fn a_large_object_that_is_cut_off_says_so() {
        let text = format!(r#"{{"rows":[{}"#, "{},".repeat(MAX_VALUES));
        assert!(parse_object(text.as_bytes()).unwrap_err().is_eof());
    }
}
