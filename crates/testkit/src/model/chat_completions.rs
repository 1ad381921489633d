//! A fake of the Chat Completions API, which Copilot CLI uses.

use serde_json::{Value, json};

use super::{Api, Step, list};

pub(super) struct ChatCompletions;

impl Api for ChatCompletions {
    fn serves(&self, path: &str) -> bool {
        path == "/v1/chat/completions"
    }

    fn tools<'a>(&self, request: &'a Value) -> Vec<&'a str> {
        let name = |tool: &'a Value| tool["function"]["name"].as_str().or(tool["custom"]["name"].as_str());
        list(&request["tools"]).filter_map(name).collect()
    }

    fn is_from_judge(&self, _: &Value) -> bool {
        false
    }

    fn step(&self, request: &Value) -> usize {
        messages(request, &["assistant"]).count()
    }

    fn text(&self, request: &Value) -> String {
        messages(request, &["user", "tool"]).collect::<Vec<_>>().join("\n")
    }

    fn tool_results(&self, request: &Value) -> Vec<String> {
        messages(request, &["tool"]).collect()
    }

    fn respond(&self, step: Step, _: &Value, serial: usize) -> (u16, &'static str, String) {
        let (delta, finish_reason) = match step {
            Step::HttpError(status) => {
                let error = json!({ "error": { "message": "scripted failure" } });
                return (status, "application/json", error.to_string());
            }
            Step::Shell(command) => {
                let input = json!({ "command": command, "description": "scripted" });
                return self.respond(Step::Call("bash", input), &Value::Null, serial);
            }
            Step::Say(text) => (json!({ "role": "assistant", "content": text }), "stop"),
            // An array of inputs means several parallel calls.
            Step::Call(name, input) => {
                let inputs = input.as_array().map_or(std::slice::from_ref(&input), Vec::as_slice);
                let calls = inputs.iter().enumerate().map(|(index, input)| call(name, input, index, serial));
                (json!({ "role": "assistant", "tool_calls": calls.collect::<Vec<_>>() }), "tool_calls")
            }
        };
        let choice = json!({ "index": 0, "delta": delta, "finish_reason": finish_reason });
        let chunk = json!({ "id": format!("chat_{serial}"), "choices": [choice] });
        (200, "text/event-stream", format!("data: {chunk}\n\ndata: [DONE]\n\n"))
    }
}

/// One tool call. If its input is plain text, such as a patch, the API calls it a "custom" tool.
fn call(name: &str, input: &Value, index: usize, serial: usize) -> Value {
    let mut call = match input {
        Value::String(text) => json!({ "type": "custom", "custom": { "name": name, "input": text } }),
        _ => json!({ "type": "function", "function": { "name": name, "arguments": input.to_string() } }),
    };
    call["index"] = index.into();
    call["id"] = format!("call_{serial}_{index}").into();
    call
}

/// The text of each message in one of these roles. Content is a string or a list of parts.
fn messages(request: &Value, roles: &[&str]) -> impl Iterator<Item = String> {
    let wanted =
        list(&request["messages"]).filter(|message| roles.iter().any(|role| message["role"] == *role));
    wanted.map(|message| {
        let parts = list(&message["content"]).filter_map(|part| part["text"].as_str());
        parts.chain(message["content"].as_str()).collect::<Vec<_>>().join("\n")
    })
}
