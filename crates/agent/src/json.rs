//! Parses JSON as JavaScript writes it, where a string may hold half of a surrogate pair.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// Parses JSON after any byte order mark, replacing invalid UTF-8 and unpaired surrogates with U+FFFD.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    let bytes = without_bom(bytes);
    serde_json::from_slice(bytes).or_else(|error| {
        if error.is_eof() { Err(error) } else { serde_json::from_slice(&without_lone_surrogates(bytes)) }
    })
}

pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// A field that is nested too deeply for the parser becomes its own JSON text, so that the others still count.
pub fn parse_object(bytes: &[u8]) -> serde_json::Result<Map<String, Value>> {
    parse(bytes).or_else(|error| if error.is_eof() { Err(error) } else { by_field(bytes, 2) })
}

fn by_field(bytes: &[u8], levels: usize) -> serde_json::Result<Map<String, Value>> {
    let value = |raw: &str| {
        let inner = || if levels > 1 { by_field(raw.as_bytes(), levels - 1).ok() } else { None };
        parse(raw.as_bytes()).ok().or_else(|| inner().map(Value::Object)).unwrap_or_else(|| raw.into())
    };
    let fields: BTreeMap<String, Box<RawValue>> = parse(bytes)?;
    Ok(fields.into_iter().map(|(name, raw)| (name, value(raw.get()))).collect())
}

fn without_lone_surrogates(bytes: &[u8]) -> Vec<u8> {
    let mut json = String::from_utf8_lossy(bytes).into_owned().into_bytes();
    let mut next = 0;
    while let Some(found) = json.get(next..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        let escape = next + found;
        next = match code_unit(&json, escape) {
            Some(0xD800..=0xDBFF) if matches!(code_unit(&json, escape + 6), Some(0xDC00..=0xDFFF)) => {
                escape + 12
            }
            Some(0xD800..=0xDFFF) => {
                json[escape..escape + 6].copy_from_slice(br"\ufffd");
                escape + 6
            }
            _ => escape + 2,
        };
    }
    json
}

fn code_unit(json: &[u8], escape: usize) -> Option<u16> {
    let digits = json.get(escape..escape + 6)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_unpaired_halves_are_replaced() {
        let text: String = super::parse(br#""\ud83d \ud83d\ude00 \ude00 \\ud83d""#).unwrap();
        assert_eq!(text, "\u{fffd} 😀 \u{fffd} \\ud83d");
    }
}
