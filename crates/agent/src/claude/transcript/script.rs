//! Writes a made-up session in the form of a transcript.

use serde_json::{Value, json};

pub struct Script(Vec<Value>);

impl Script {
    pub fn asking(prompt: &str) -> Self {
        Self(Vec::new()).with("user", &json!(prompt))
    }

    /// Starts another turn.
    #[must_use]
    pub fn ask(self, prompt: &str) -> Self {
        self.with("user", &json!(prompt))
    }

    #[must_use]
    pub fn call(self, tool: &str, input: &Value, result: Result<&str, &str>) -> Self {
        let (id, Ok(output) | Err(output)) = (format!("call-{}", self.0.len()), result);
        self.with("assistant", &json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]))
            .with("user", &json!([{ "type": "tool_result", "tool_use_id": id, "content": output, "is_error": result.is_err() }]))
    }

    #[must_use]
    pub fn reply(self, text: &str) -> Self {
        self.with("assistant", &json!([{ "type": "text", "text": text }]))
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|record| format!("{record}\n")).collect()
    }

    fn with(mut self, role: &str, content: &Value) -> Self {
        self.0.push(json!({ "type": role, "message": { "role": role, "content": content } }));
        self
    }
}
