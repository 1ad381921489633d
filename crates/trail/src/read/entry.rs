use jiff::Timestamp;
use serde_json::{Map, Value};

use crate::entry::Record;

/// An entry of any version, or of the old tool.
pub struct Entry {
    /// Of its file.
    pub name: String,
    /// From that name.
    pub time: Timestamp,
    pub record: Record,
    /// As it is stored, with the keys and values that `record` has no place for. This is what is printed and exported.
    pub json: Value,
}

impl Entry {
    /// One of the old tool's is given an `id` that its bytes decide, so that it is the same wherever it lies.
    pub(crate) fn parse(name: &str, time: Timestamp, bytes: &[u8]) -> Result<Self, String> {
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let mut fields: Map<String, Value> =
            ccaudit_agent::json::parse_object(text).map_err(|error| format!("it is no entry: {error}"))?;
        if !fields.contains_key("timestamp") {
            return Err("it is no entry: it has no `timestamp`".to_owned());
        }
        if !fields.get("id").is_some_and(Value::is_string) {
            let digest = ccaudit_sys::hash::short(&[name.as_bytes(), bytes].concat());
            fields.insert(
                "id".to_owned(),
                uuid::Builder::from_custom_bytes(digest.to_be_bytes()).into_uuid().to_string().into(),
            );
        }
        let json = Value::Object(fields);
        Ok(Self { name: name.to_owned(), time, record: Record::read(&json), json })
    }

    /// Replaces the secrets in it, for an entry that is passed on to others.
    pub(super) fn redact(&mut self) {
        if !ccaudit_secrets::redact_json(&mut self.json).is_empty() {
            self.record = Record::read(&self.json);
        }
    }

    /// Cuts each text to `max_bytes`, and says whether any was longer.
    pub(super) fn shorten(&mut self, max_bytes: usize) -> bool {
        let was_longer = shorten(&mut self.json, max_bytes);
        if was_longer {
            self.record = Record::read(&self.json);
        }
        was_longer
    }
}

/// An entry's file, wherever it was found.
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a> {
    pub(crate) name: &'a str,
    pub(crate) time: Timestamp,
    pub(crate) bytes: &'a [u8],
}

impl Stored<'_> {
    pub(crate) fn parse(self) -> Result<Entry, String> {
        Entry::parse(self.name, self.time, self.bytes)
    }

    /// A quick test, which every file that was cut off fails.
    pub(crate) fn looks_whole(self) -> bool {
        let text = self.bytes.trim_ascii();
        text.starts_with(b"{") && text.ends_with(b"}")
    }
}

pub(super) fn shorten(value: &mut Value, max_bytes: usize) -> bool {
    match value {
        Value::String(text) if text.len() > max_bytes => {
            *text = format!("{} […]", &text[..text.floor_char_boundary(max_bytes)]);
            true
        }
        Value::Array(items) => items.iter_mut().fold(false, |any, it| shorten(it, max_bytes) | any),
        Value::Object(fields) => fields.values_mut().fold(false, |any, it| shorten(it, max_bytes) | any),
        _ => false,
    }
}
