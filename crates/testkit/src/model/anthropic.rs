//! A fake of the Messages API, which Claude Code uses.

use serde_json::{Value, json};

use super::{Api, Step, list};

pub(super) struct Messages;

impl Api for Messages {
    fn serves(&self, path: &str) -> bool {
        path == "/v1/messages"
    }

    fn tools<'a>(&self, request: &'a Value) -> Vec<&'a str> {
        list(&request["tools"]).filter_map(|tool| tool["name"].as_str()).collect()
    }

    fn is_from_judge(&self, request: &Value) -> bool {
        self.tools(request).contains(&"StructuredOutput")
    }

    fn step(&self, request: &Value) -> usize {
        list(&request["messages"]).filter(|message| message["role"] == "assistant").count()
    }

    fn text(&self, request: &Value) -> String {
        let shown = list(&request["messages"]).filter(|message| message["role"] != "assistant");
        shown.map(|message| text_of(&message["content"])).collect::<Vec<_>>().join("\n")
    }

    fn tool_results(&self, request: &Value) -> Vec<String> {
        let blocks = list(&request["messages"]).flat_map(|message| list(&message["content"]));
        blocks
            .filter(|block| block["type"] == "tool_result")
            .map(|block| text_of(&block["content"]))
            .collect()
    }

    fn respond(&self, step: Step, request: &Value, serial: usize) -> (u16, &'static str, String) {
        let (block, delta, stop_reason) = match step {
            Step::HttpError(status) => {
                let error = json!({ "type": "error", "error": { "type": "api_error", "message": "scripted failure" } });
                return (status, "application/json", error.to_string());
            }
            Step::Shell(command) => {
                return self.respond(Step::Call("Bash", json!({ "command": command })), request, serial);
            }
            Step::Say(text) => (
                json!({ "type": "text", "text": text }),
                json!({ "type": "text_delta", "text": text }),
                "end_turn",
            ),
            Step::Call(name, input) => (
                json!({ "type": "tool_use", "id": format!("toolu_{serial:024}"), "name": name, "input": input }),
                json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
                "tool_use",
            ),
        };
        let message = |content: Value, stop_reason: Value| {
            json!({
                "id": format!("msg_{serial:024}"), "type": "message", "role": "assistant", "model": request["model"],
                "content": content, "stop_reason": stop_reason, "usage": { "input_tokens": 100, "output_tokens": 10 },
            })
        };
        if request["stream"] != true {
            return (200, "application/json", message(json!([block]), stop_reason.into()).to_string());
        }
        let mut opening = block;
        match opening.get_mut("input") {
            Some(input) => *input = json!({}),
            None => opening["text"] = "".into(),
        }
        let events = [
            json!({ "type": "message_start", "message": message(json!([]), Value::Null) }),
            json!({ "type": "content_block_start", "index": 0, "content_block": opening }),
            json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
            json!({ "type": "content_block_stop", "index": 0 }),
            json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": { "output_tokens": 10 } }),
            json!({ "type": "message_stop" }),
        ];
        let stream = events
            .iter()
            .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()));
        (200, "text/event-stream", stream.collect())
    }
}

fn text_of(content: &Value) -> String {
    let blocks = list(content).map(|block| text_of(block.get("text").unwrap_or(&block["content"])));
    blocks.chain(content.as_str().map(str::to_owned)).collect::<Vec<_>>().join("\n")
}
