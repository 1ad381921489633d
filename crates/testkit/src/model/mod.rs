//! A fake model server on loopback. Each test scripts its answers.

mod anthropic;
mod chat_completions;
mod generate_content;
mod responses;

use std::sync::{Arc, Mutex};

use serde_json::Value;
use tiny_http::{Header, Response, Server};

/// What the model does next.
#[derive(Clone, Debug)]
pub enum Step {
    Say(String),
    /// Runs a command with the agent's own shell tool.
    Shell(String),
    Call(&'static str, Value),
    HttpError(u16),
}

impl Step {
    pub fn say(text: &str) -> Self {
        Self::Say(text.to_owned())
    }

    pub fn bash(command: &str) -> Self {
        Self::Shell(command.to_owned())
    }

    pub fn verdict(verdict: Value) -> Self {
        Self::Call("StructuredOutput", verdict)
    }
}

#[derive(Clone)]
pub struct Request {
    api: &'static dyn Api,
    pub body: Value,
    /// The API key or the bearer token.
    pub credential: String,
    /// Each as `name: value`, with the name in lower case.
    pub headers: Vec<String>,
}

impl Request {
    pub fn tools(&self) -> Vec<&str> {
        self.api.tools(&self.body)
    }

    pub fn is_from_judge(&self) -> bool {
        self.api.is_from_judge(&self.body)
    }

    /// How many times the model has already answered in this conversation.
    pub fn step(&self) -> usize {
        self.api.step(&self.body)
    }

    /// The step for this point in the conversation. After the last step, the model says "Done."
    pub fn follow(&self, steps: &[Step]) -> Step {
        steps.get(self.step()).cloned().unwrap_or_else(|| Step::say("Done."))
    }

    /// All text that the model was shown, except its system prompt and its own replies.
    pub fn text(&self) -> String {
        self.api.text(&self.body)
    }

    pub fn tool_results(&self) -> Vec<String> {
        self.api.tool_results(&self.body)
    }
}

/// One provider's request and response format. Most methods are documented on [`Request`].
trait Api: Sync {
    fn serves(&self, path: &str) -> bool;
    fn tools<'a>(&self, request: &'a Value) -> Vec<&'a str>;
    fn is_from_judge(&self, request: &Value) -> bool;
    fn step(&self, request: &Value) -> usize;
    fn text(&self, request: &Value) -> String;
    fn tool_results(&self, request: &Value) -> Vec<String>;
    /// The status, content type and body.
    fn respond(&self, step: Step, request: &Value, serial: usize) -> (u16, &'static str, String);
}

const APIS: &[&dyn Api] = &[
    // One for each provider.
    &anthropic::Messages,
    &generate_content::GenerateContent,
    &responses::Responses,
    &chat_completions::ChatCompletions,
];

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

pub struct Model {
    server: Arc<Server>,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Model {
    /// Starts the server. `script` answers each request that offers tools. Any other request gets "A summary."
    pub fn start(script: impl Fn(&Request) -> Step + Send + 'static) -> Self {
        let model = Self { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), requests: Arc::default() };
        let (server, requests) = (model.server.clone(), model.requests.clone());
        std::thread::spawn(move || {
            for (serial, mut http) in server.incoming_requests().enumerate() {
                let path = http.url().split('?').next().unwrap_or_default();
                let Some(&api) = APIS.iter().find(|api| api.serves(path)) else {
                    let _ = http.respond(Response::empty(404));
                    continue;
                };
                let Ok(body) = serde_json::from_reader(http.as_reader()) else { continue };
                let header = |name| {
                    http.headers()
                        .iter()
                        .find(|header| header.field.equiv(name))
                        .map(|header| header.value.to_string())
                };
                let request = Request {
                    api,
                    body,
                    credential: header("x-api-key").or(header("authorization")).unwrap_or_default(),
                    headers: http
                        .headers()
                        .iter()
                        .map(|header| {
                            format!("{}: {}", header.field.to_string().to_lowercase(), header.value)
                        })
                        .collect(),
                };
                requests.lock().unwrap().push(request.clone());
                let step =
                    if request.tools().is_empty() { Step::say("A summary.") } else { script(&request) };
                let (status, kind, text) = api.respond(step, &request.body, serial);
                let kind = Header::from_bytes("content-type", kind).unwrap();
                let _ = http.respond(Response::from_string(text).with_status_code(status).with_header(kind));
            }
        });
        model
    }

    /// A model that answers the agent with the steps in `agent`, and every judge with the steps in `judge`.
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
        self.requests()
            .into_iter()
            .filter(|request| !request.is_from_judge() && !request.tools().is_empty())
            .collect()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.server.unblock();
    }
}
