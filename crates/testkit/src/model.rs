//! A stand-in for the Messages API on loopback, whose answers a test writes.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

/// What the model does next.
#[derive(Clone, Debug)]
pub enum Step {
    Say(String),
    Call(&'static str, Value),
    HttpError(u16),
}

impl Step {
    pub fn say(text: &str) -> Self {
        Self::Say(text.to_owned())
    }

    pub fn bash(command: &str) -> Self {
        Self::Call("Bash", json!({ "command": command }))
    }

    pub fn verdict(verdict: Value) -> Self {
        Self::Call("StructuredOutput", verdict)
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    pub body: Value,
    /// The API key or the bearer token.
    pub credential: String,
}

impl Request {
    pub fn tools(&self) -> Vec<&str> {
        list(&self.body["tools"]).filter_map(|tool| tool["name"].as_str()).collect()
    }

    pub fn is_from_judge(&self) -> bool {
        self.tools().contains(&"StructuredOutput")
    }

    /// How many times the model has already answered in this conversation.
    pub fn step(&self) -> usize {
        list(&self.body["messages"]).filter(|message| message["role"] == "assistant").count()
    }

    /// The step for this point in the conversation, and then "Done."
    pub fn follow(&self, steps: &[Step]) -> Step {
        steps.get(self.step()).cloned().unwrap_or_else(|| Step::say("Done."))
    }

    /// All that the model was shown, apart from its system prompt and its own words.
    pub fn text(&self) -> String {
        let shown = list(&self.body["messages"]).filter(|message| message["role"] != "assistant");
        shown.map(|message| text_of(&message["content"])).collect::<Vec<_>>().join("\n")
    }

    pub fn tool_results(&self) -> Vec<String> {
        let blocks = list(&self.body["messages"]).flat_map(|message| list(&message["content"]));
        blocks
            .filter(|block| block["type"] == "tool_result")
            .map(|block| text_of(&block["content"]))
            .collect()
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text_of(content: &Value) -> String {
    let blocks = list(content).map(|block| text_of(block.get("text").unwrap_or(&block["content"])));
    blocks.chain(content.as_str().map(str::to_owned)).collect::<Vec<_>>().join("\n")
}

pub struct Model {
    server: Arc<Server>,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Model {
    /// `script` sees every request that offers tools; any other is answered "A summary."
    pub fn start(script: impl Fn(&Request) -> Step + Send + 'static) -> Self {
        let model = Self { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), requests: Arc::default() };
        let (server, requests) = (model.server.clone(), model.requests.clone());
        std::thread::spawn(move || {
            for (serial, mut http) in server.incoming_requests().enumerate() {
                if http.url().split('?').next() != Some("/v1/messages") {
                    let _ = http.respond(Response::empty(404));
                    continue;
                }
                let Ok(body) = serde_json::from_reader(http.as_reader()) else { continue };
                let header = |name| {
                    http.headers().iter().find(|it| it.field.equiv(name)).map(|it| it.value.to_string())
                };
                let request = Request {
                    body,
                    credential: header("x-api-key").or(header("authorization")).unwrap_or_default(),
                };
                requests.lock().unwrap().push(request.clone());
                let step =
                    if request.tools().is_empty() { Step::say("A summary.") } else { script(&request) };
                let (status, kind, text) = respond(step, &request.body, serial);
                let kind = Header::from_bytes("content-type", kind).unwrap();
                let _ = http.respond(Response::from_string(text).with_status_code(status).with_header(kind));
            }
        });
        model
    }

    /// A model that plays these steps to the agent, and those to every judge.
    pub fn playing(agent: Vec<Step>, judge: Vec<Step>) -> Self {
        Self::start(move |request| request.follow(if request.is_from_judge() { &judge } else { &agent }))
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    pub fn judge_requests(&self) -> Vec<Request> {
        self.requests().into_iter().filter(Request::is_from_judge).collect()
    }

    pub fn agent_requests(&self) -> Vec<Request> {
        self.requests().into_iter().filter(|it| !it.is_from_judge() && !it.tools().is_empty()).collect()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn respond(step: Step, request: &Value, serial: usize) -> (u16, &'static str, String) {
    let (block, delta, stop_reason) = match step {
        Step::HttpError(status) => {
            let error =
                json!({ "type": "error", "error": { "type": "api_error", "message": "scripted failure" } });
            return (status, "application/json", error.to_string());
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
    let stream =
        events.iter().map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()));
    (200, "text/event-stream", stream.collect())
}
