//! A fake of the generateContent API, which Gemini CLI uses.

use serde_json::{Value, json};

use super::{Api, Step, list};

pub(super) struct GenerateContent;

impl Api for GenerateContent {
    fn serves(&self, path: &str) -> bool {
        path.ends_with(":streamGenerateContent")
    }

    fn tools<'a>(&self, request: &'a Value) -> Vec<&'a str> {
        let declarations = list(&request["tools"]).flat_map(|tool| list(&tool["functionDeclarations"]));
        declarations.filter_map(|declaration| declaration["name"].as_str()).collect()
    }

    fn is_from_judge(&self, _: &Value) -> bool {
        false
    }

    fn step(&self, request: &Value) -> usize {
        list(&request["contents"]).filter(|content| content["role"] == "model").count()
    }

    fn text(&self, request: &Value) -> String {
        let texts =
            shown_parts(request).filter_map(|part| part["text"].as_str().or_else(|| tool_result(part)));
        texts.collect::<Vec<_>>().join("\n")
    }

    fn tool_results(&self, request: &Value) -> Vec<String> {
        shown_parts(request).filter_map(tool_result).map(str::to_owned).collect()
    }

    fn respond(&self, step: Step, _: &Value, _: usize) -> (u16, &'static str, String) {
        let call = |name: &str, input: Value| json!({ "functionCall": { "name": name, "args": input } });
        let part = match step {
            Step::HttpError(status) => {
                let error = json!({ "error": { "code": status, "message": "scripted failure" } });
                return (status, "application/json", error.to_string());
            }
            Step::Say(text) => json!({ "text": text }),
            Step::Shell(command) => call("run_shell_command", json!({ "command": command })),
            Step::Call(name, input) => call(name, input),
        };
        let candidate = json!({ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" });
        (200, "text/event-stream", format!("data: {}\n\n", json!({ "candidates": [candidate] })))
    }
}

fn shown_parts(request: &Value) -> impl Iterator<Item = &Value> {
    list(&request["contents"])
        .filter(|content| content["role"] != "model")
        .flat_map(|content| list(&content["parts"]))
}

fn tool_result(part: &Value) -> Option<&str> {
    let response = &part["functionResponse"]["response"];
    response["output"].as_str().or(response["error"].as_str())
}
