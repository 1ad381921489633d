//! Takes secrets out of structured data.

use serde_json::Value;

/// Redacts every string in place, so that the data keeps its shape, and returns the kinds that it found.
pub fn redact_json(output: &mut Value) -> Vec<&'static str> {
    match output {
        Value::String(text) => crate::redact_in_place(text),
        Value::Array(items) => items.iter_mut().flat_map(redact_json).collect(),
        // An image's bytes are no text, and changing them would break it.
        Value::Object(fields) if fields.get("type").is_some_and(|kind| kind == "image" || kind == "pdf") => {
            Vec::new()
        }
        Value::Object(fields) if fields.get("isImage").is_some_and(|is_image| is_image == true) => Vec::new(),
        Value::Object(fields) => {
            let mut kinds = Vec::new();
            // A key can be anyone's text too: Claude Code files an answer under its question.
            for (mut name, mut field) in std::mem::take(fields) {
                kinds.extend(redact_field(&name, &mut field));
                kinds.extend(crate::redact_in_place(&mut name));
                while fields.contains_key(&name) {
                    name.push(' ');
                }
                fields.insert(name, field);
            }
            kinds
        }
        _ => Vec::new(),
    }
}

/// Often it is the field's name that says its value is a secret.
fn redact_field(name: &str, field: &mut Value) -> Vec<&'static str> {
    let kinds = redact_json(field);
    let Some(text) = field.as_str().filter(|_| kinds.is_empty() && crate::is_secret_name(name)) else {
        return kinds;
    };
    let found = crate::redact(&format!("{name}={text}"));
    found.map_or_else(Vec::new, |redacted| {
        *field = redacted.text.split_once('=').map_or("", |(_, value)| value).into();
        redacted.kinds
    })
}
