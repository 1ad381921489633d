//! Parses an entry's file.

use ccaudit_agent::{bounded_json, json};
use jiff::Timestamp;
use serde_json::{Map, Value};

use super::large::{self, LARGE_ENTRY_BYTES, LargeEntry, Location};
use crate::entry::Record;

/// An entry that was written by any version of ccaudit, or by claude-code-audit-trail.
pub struct Entry {
    /// The name of the entry's file.
    pub name: String,
    /// The time in that name.
    pub time: Timestamp,
    pub record: Record,
    /// The stored JSON, with the keys that `record` has no field for. This is what is printed and exported.
    pub json: Value,
    /// Set if the entry is so large that the long texts in `record` and `json` were cut, and long lists became texts.
    pub large: Option<LargeEntry>,
}

impl Entry {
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

/// An entry's file before it is parsed.
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a> {
    pub(crate) name: &'a str,
    pub(crate) time: Timestamp,
    pub(crate) bytes: &'a [u8],
    pub(crate) location: &'a Location,
}

impl Stored<'_> {
    /// An entry without an `id` gets one from its name and bytes, so that every copy of it has the same.
    pub(crate) fn parse(self) -> Result<Entry, String> {
        let mut text = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(self.bytes);
        let shortened;
        if self.is_large() {
            shortened = large::with_short_strings(text).map_err(|error| error.to_string())?;
            text = &shortened;
        }
        let parse = if self.is_large() { bounded_json::parse_object } else { json::parse_object };
        let mut fields: Map<String, Value> =
            parse(text).map_err(|error| format!("it is not a valid entry: {error}"))?;
        if !fields.contains_key("timestamp") {
            return Err("it is not a valid entry: it has no `timestamp`".to_owned());
        }
        let mut added_id = None;
        if !fields.get("id").is_some_and(Value::is_string) {
            let digest = ccaudit_sys::hash::short_of_parts(&[self.name.as_bytes(), self.bytes]);
            let id = uuid::Builder::from_custom_bytes(digest.to_be_bytes()).into_uuid().to_string();
            fields.insert("id".to_owned(), id.as_str().into());
            added_id = Some(id);
        }
        let (name, json) = (self.name.to_owned(), Value::Object(fields));
        let large = self.is_large().then(|| LargeEntry {
            location: self.location.clone(),
            name: name.clone(),
            added_id,
        });
        Ok(Entry { name, time: self.time, record: Record::read(&json), json, large })
    }

    pub(crate) fn is_large(self) -> bool {
        self.bytes.len() > LARGE_ENTRY_BYTES || bounded_json::has_too_many_values(self.bytes)
    }

    /// A quick test for a file that was cut off, without parsing it.
    pub(crate) fn looks_complete(self) -> bool {
        let text = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(self.bytes).trim_ascii();
        text.starts_with(b"{") && text.ends_with(b"}")
    }
}

/// Cuts each text in `value` to `max_bytes`, and says whether any was longer.
pub(super) fn shorten(value: &mut Value, max_bytes: usize) -> bool {
    let mut was_longer = false;
    match value {
        Value::String(text) if text.len() > max_bytes => {
            *text = format!("{} […]", &text[..text.floor_char_boundary(max_bytes)]);
            was_longer = true;
        }
        Value::Array(items) => {
            for item in items {
                was_longer |= shorten(item, max_bytes);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                was_longer |= shorten(field, max_bytes);
            }
        }
        _ => {}
    }
    was_longer
}
