//! Each key of our files is declared once. The readers, the JSON Schemas and the manual all use that.

use serde_json::{Value, json};

/// A key of a settings or audit file. `about` is its description in the manual.
#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    pub about: &'static str,
}

/// The kind of value that a key takes.
#[derive(Clone, Copy)]
pub enum Shape {
    Text,
    Flag,
    Count,
    Amount,
    Choice(&'static [&'static str]),
    /// A list. A single item may be written without the brackets.
    List(&'static Shape),
    /// A map whose keys the user chooses.
    Map(&'static Shape),
    Object(&'static [Key]),
    Either(&'static [Shape]),
}

impl Key {
    pub const fn new(name: &'static str, shape: Shape, about: &'static str) -> Self {
        Self { name, shape, about }
    }
}

/// The schema of a whole file, which may be empty.
pub fn schema(title: &str, keys: &[Key]) -> String {
    let mut root = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": title, "type": ["object", "null"] });
    root["properties"] = properties(keys);
    root["additionalProperties"] = false.into();
    root["properties"]["$schema"] = json!({ "type": "string" });
    format!("{root:#}\n")
}

fn properties(keys: &[Key]) -> Value {
    let described = keys.iter().map(|key| {
        let mut schema = key.shape.schema();
        schema["description"] = key.about.into();
        (key.name, schema)
    });
    described.collect()
}

impl Shape {
    fn schema(self) -> Value {
        match self {
            Self::Text => json!({ "type": "string" }),
            Self::Flag => json!({ "type": "boolean" }),
            Self::Count => json!({ "type": "integer", "minimum": 0 }),
            Self::Amount => json!({ "type": "number", "exclusiveMinimum": 0 }),
            Self::Choice(words) => json!({ "enum": words }),
            Self::List(item) => {
                json!({ "anyOf": [{ "type": "array", "items": item.schema() }, item.schema()] })
            }
            Self::Map(value) => json!({ "type": "object", "additionalProperties": value.schema() }),
            Self::Object(keys) => {
                json!({ "type": "object", "properties": properties(keys), "additionalProperties": false })
            }
            Self::Either(shapes) => {
                json!({ "anyOf": shapes.iter().map(|shape| shape.schema()).collect::<Value>() })
            }
        }
    }
}
