//! The judge's view of a session: an MCP server on standard input and output, one JSON message a line.

mod history;
mod instructions;
mod page;
mod summary;

use std::collections::BTreeMap;
use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use ccaudit_agent::transcript::Session;
use ccaudit_agent::{DEFAULT_AGENT, Event, NoEnvironment, agent_named};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(crate) use instructions::on_disk as instruction_files_on_disk;
pub(crate) use summary::request as summary_request;

pub(crate) const SERVER_NAME: &str = "ccaudit";
pub(crate) const HISTORY_TOOL: &str = "get_history";
pub(crate) const INSTRUCTIONS_TOOL: &str = "get_instructions";

/// The versions that we support, newest first. A client drops a server whose version it does not know.
const PROTOCOL_VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/// What a run tells the server that it offers to one judge.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ServerConfig {
    pub(crate) transcript: PathBuf,
    /// The hook event, which may be ahead of the transcript.
    pub(crate) payload: Option<PathBuf>,
    /// The name of the agent that sent that event.
    pub(crate) agent: String,
    /// A file that the server creates when the client lists its tools, to show that it started.
    pub(crate) proof: Option<PathBuf>,
    /// The names of the tools that the check has no use for.
    pub(crate) withheld_tools: Vec<String>,
    pub(crate) project: Option<PathBuf>,
    /// The name of the judge that writes summaries, with the whole command line and the variables that start it.
    pub(crate) judge: String,
    pub(crate) summary_command: Vec<String>,
    pub(crate) summary_variables: BTreeMap<String, String>,
}

struct Server {
    config: ServerConfig,
    event: Option<Event>,
}

/// Answers requests from `input` until it ends.
pub fn serve(config: ServerConfig, input: impl BufRead, mut output: impl Write) -> io::Result<()> {
    let payload = config.payload.as_ref().map(fs_err::read).transpose()?;
    let agent = agent_named(&config.agent).unwrap_or(DEFAULT_AGENT);
    let event = payload.map(|bytes| Event::parse(&bytes, agent, &NoEnvironment)).transpose()?;
    let server = Server { event, config };
    // Fail at once if the transcript is unreadable. Otherwise the judge might pass a session that it could not read.
    server.session()?;
    for line in input.split(b'\n') {
        let line = line?;
        let reply = match serde_json::from_slice::<Value>(&line) {
            Ok(request) if request.get("id").is_none() || request.get("method").is_none() => continue,
            Ok(request) => {
                match server.answer(request["method"].as_str().unwrap_or_default(), &request["params"])? {
                    Some(result) => json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }),
                    None => failure(&request["id"], -32601, "Method not found"),
                }
            }
            Err(_) if line.trim_ascii().is_empty() => continue,
            Err(_) => failure(&Value::Null, -32700, "Parse error"),
        };
        output.write_all(format!("{reply}\n").as_bytes())?;
        output.flush()?;
    }
    Ok(())
}

fn failure(id: &Value, code: i32, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
}

impl Server {
    fn session(&self) -> io::Result<Session> {
        Session::open(&self.config.transcript, self.event.as_ref())
    }

    fn answer(&self, method: &str, params: &Value) -> io::Result<Option<Value>> {
        Ok(Some(match method {
            "initialize" => json!({
                "protocolVersion":
                    PROTOCOL_VERSIONS.into_iter().find(|version| params["protocolVersion"] == *version).unwrap_or(PROTOCOL_VERSIONS[0]),
                "capabilities": { "tools": {} },
                "serverInfo": { "name": SERVER_NAME, "version": env!("CARGO_PKG_VERSION") },
            }),
            "ping" => json!({}),
            "tools/list" => {
                if let Some(proof) = &self.config.proof {
                    fs_err::write(proof, "")?;
                }
                let mut tools = vec![history::definition(), instructions::definition()];
                tools.retain(|tool| self.offers(tool["name"].as_str().unwrap_or_default()));
                json!({ "tools": tools })
            }
            "tools/call" => {
                let result = self.call(params["name"].as_str().unwrap_or_default(), &params["arguments"]);
                let is_error = result.is_err();
                let text = result.unwrap_or_else(|error| error.to_string());
                json!({ "content": [{ "type": "text", "text": text }], "isError": is_error })
            }
            _ => return Ok(None),
        }))
    }

    fn offers(&self, tool: &str) -> bool {
        self.config.withheld_tools.iter().all(|withheld| withheld != tool)
    }

    fn call(&self, tool: &str, arguments: &Value) -> io::Result<String> {
        let arguments = if arguments.is_null() { json!({}) } else { arguments.clone() };
        match tool {
            HISTORY_TOOL if self.offers(tool) => history::call(self, &serde_json::from_value(arguments)?),
            INSTRUCTIONS_TOOL if self.offers(tool) => {
                instructions::call(self, &serde_json::from_value(arguments)?)
            }
            _ => Err(io::Error::other(format!("there is no tool `{tool}`"))),
        }
    }
}

fn tool_definition(name: &str, description: &str, mut properties: Value) -> Value {
    properties["page"] = json!({ "type": "integer", "minimum": 1, "description": "Starts at 1." });
    json!({
        "name": name,
        "description": description,
        "inputSchema": { "type": "object", "properties": properties, "additionalProperties": false },
        "annotations": { "readOnlyHint": true },
    })
}
