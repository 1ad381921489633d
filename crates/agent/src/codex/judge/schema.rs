//! An answer's JSON Schema. Codex hands it to the API, and never checks the reply itself.

use serde_json::{Value, json};

/// The form that the API's strict mode takes: no other keys, and every key required. An optional one may be `null`.
pub(super) fn strict(schema: &Value) -> Value {
    let mut form = schema.clone();
    if let Some(items) = schema.get("items") {
        form["items"] = strict(items);
    }
    if let Some(properties) = schema["properties"].as_object() {
        for (name, property) in properties {
            form["properties"][name] = strict(property);
            if !required(schema).any(|key| key == name) {
                form["properties"][name]["type"] = json!([property["type"], "null"]);
            }
        }
        form["required"] = properties.keys().cloned().collect();
        form["additionalProperties"] = false.into();
    }
    form
}

/// Says how `value`, which is called `name`, breaks the schema. An optional key may be `null` or absent, since not
/// every provider has a strict mode.
pub(super) fn check(value: &Value, schema: &Value, name: &str) -> Result<(), String> {
    let wanted = schema["type"].as_str().unwrap_or_default();
    match (wanted, value) {
        ("boolean", Value::Bool(_)) | ("string", Value::String(_)) => Ok(()),
        ("integer", _) if let Some(number) = value.as_i64() => match schema["minimum"].as_i64() {
            Some(minimum) if number < minimum => Err(format!("{name} is less than {minimum}")),
            _ => Ok(()),
        },
        ("array", Value::Array(items)) => {
            items.iter().try_for_each(|item| check(item, &schema["items"], &format!("an item of {name}")))
        }
        ("object", Value::Object(fields)) => {
            if let Some(key) = required(schema).find(|key| value[key].is_null()) {
                return Err(format!("{name} has no `{key}`"));
            }
            fields.iter().try_for_each(|(key, field)| match schema["properties"].get(key) {
                None => Err(format!("{name} has the unknown key `{key}`")),
                Some(_) if field.is_null() => Ok(()),
                Some(property) => check(field, property, &format!("`{key}`")),
            })
        }
        _ => Err(format!("{name} is not of type {wanted}")),
    }
}

fn required(schema: &Value) -> impl Iterator<Item = &str> {
    schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}
