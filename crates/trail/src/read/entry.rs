use jiff::Timestamp;
use serde_json::{Map, Value};

/// An entry of any version, or of the old tool. A field of an unexpected type counts as absent.
pub struct Entry {
    /// Of its file.
    pub name: String,
    /// From that name.
    pub time: Timestamp,
    pub fields: Value,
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
        Ok(Self { name: name.to_owned(), time, fields: fields.into() })
    }

    /// Empty if it is absent.
    pub fn text(&self, key: &str) -> &str {
        self.fields[key].as_str().unwrap_or_default()
    }

    pub fn branch(&self) -> Option<&str> {
        self.fields["git"]["branch"].as_str()
    }

    /// The old tool stored a prompt that was no string as it came.
    pub fn message(&self) -> String {
        match &self.fields["message"] {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        }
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

/// Cuts each string to `max_bytes`, and says whether any was longer.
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
