//! A fake of the Responses API, which Codex uses.
//!
//! A call's name may have its namespace before a dot, as in `mcp__notes.lookup`. A call whose input is a string goes
//! to a tool that takes plain text, such as `apply_patch` and `exec`.

use serde_json::{Value, json};

use super::{Api, Step, list};

pub(super) struct Responses;

impl Api for Responses {
    fn serves(&self, path: &str) -> bool {
        path == "/v1/responses"
    }

    /// In Codex's code mode, the tools are listed inside `input`, grouped in namespaces.
    fn tools<'a>(&self, request: &'a Value) -> Vec<&'a str> {
        let offered = list(&request["input"]).chain([request]).flat_map(|holder| list(&holder["tools"]));
        let tools = offered.flat_map(|tool| list(&tool["tools"]).chain([tool]));
        tools.filter_map(|tool| tool["name"].as_str()).collect()
    }

    fn is_from_judge(&self, request: &Value) -> bool {
        request["text"]["format"]["type"] == "json_schema"
    }

    fn step(&self, request: &Value) -> usize {
        list(&request["input"]).filter(|item| is_from_model(item)).count()
    }

    fn text(&self, request: &Value) -> String {
        let shown = list(&request["input"]).filter(|item| !is_from_model(item));
        shown
            .map(|item| text_of(item.get("output").unwrap_or(&item["content"])))
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn tool_results(&self, request: &Value) -> Vec<String> {
        list(&request["input"]).filter_map(|item| item.get("output")).map(text_of).collect()
    }

    fn respond(&self, step: Step, request: &Value, serial: usize) -> (u16, &'static str, String) {
        let id = format!("call_{serial:016}");
        let item = match step {
            Step::HttpError(status) => {
                let error = json!({ "error": { "type": "api_error", "message": "scripted failure" } });
                return (status, "application/json", error.to_string());
            }
            Step::Shell(command) => {
                // Codex returns from a slow command early unless it is told to wait.
                let input = json!({ "cmd": command, "yield_time_ms": 30_000 });
                let step = if self.tools(request).contains(&"exec_command") {
                    Step::Call("exec_command", input)
                } else {
                    Step::Call("exec", format!("text((await tools.exec_command({input})).output)").into())
                };
                return self.respond(step, request, serial);
            }
            Step::Call("StructuredOutput", verdict) => {
                return self.respond(Step::Say(verdict.to_string()), request, serial);
            }
            Step::Say(text) => json!({
                "type": "message", "id": format!("msg_{serial:016}"), "role": "assistant",
                "content": [{ "type": "output_text", "text": text }],
            }),
            Step::Call(name, Value::String(input)) => {
                json!({ "type": "custom_tool_call", "call_id": id, "name": name, "input": input })
            }
            Step::Call(name, input) => {
                let (namespace, name) =
                    name.split_once('.').map_or((None, name), |(namespace, name)| (Some(namespace), name));
                json!({
                    "type": "function_call", "call_id": id, "namespace": namespace, "name": name,
                    "arguments": input.to_string(),
                })
            }
        };
        let events = [
            json!({ "type": "response.output_item.done", "item": item }),
            json!({ "type": "response.completed", "response": { "id": format!("resp_{serial}") } }),
        ];
        (200, "text/event-stream", events.iter().map(|event| format!("data: {event}\n\n")).collect())
    }
}

fn is_from_model(item: &Value) -> bool {
    item["role"] == "assistant" || item["type"] == "function_call" || item["type"] == "custom_tool_call"
}

fn text_of(content: &Value) -> String {
    let parts = list(content).filter_map(|part| part["text"].as_str());
    parts.chain(content.as_str()).collect::<Vec<_>>().join("\n")
}
