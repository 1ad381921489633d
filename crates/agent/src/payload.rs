//! A hook's JSON input, before an agent's module turns it into an event.

use std::path::PathBuf;

use serde_json::{Map, Value};

/// A JSON object, in which a field of an unexpected type counts as absent.
#[derive(Debug, Default)]
pub struct Payload(Map<String, Value>);

impl Payload {
    pub(crate) fn parse(bytes: &[u8]) -> serde_json::Result<Self> {
        crate::bounded_json::parse_object(crate::json::without_bom(bytes)).map(Self)
    }

    /// A field's value, or `null` if it is absent.
    pub(crate) fn get(&self, field: &str) -> &Value {
        self.0.get(field).unwrap_or(&Value::Null)
    }

    /// Moves a field out, since a tool's input or output may be large.
    pub(crate) fn take(&mut self, field: &str) -> Option<Value> {
        self.0.get_mut(field).map(Value::take)
    }

    /// A field's string, or `None` if it is absent or empty.
    pub(crate) fn text(&self, field: &str) -> Option<&str> {
        self.get(field).as_str().filter(|text| !text.is_empty())
    }

    pub(crate) fn string(&self, field: &str) -> Option<String> {
        self.text(field).map(str::to_owned)
    }

    pub(crate) fn path(&self, field: &str) -> Option<PathBuf> {
        self.text(field).map(PathBuf::from)
    }
}
