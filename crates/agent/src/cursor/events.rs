//! Cursor's hook events. Each also holds the user's email address, which is never read.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;

use super::tools;
use crate::payload::Payload;
use crate::{
    Agent, CutOff, Environment, Event, EventKind, Prompt, StartCause, Stop, ToolCall, ToolResult,
    is_our_feedback,
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) fn read(agent: &'static dyn Agent, mut payload: Payload, environment: &dyn Environment) -> Event {
    let name = payload.string("hook_event_name");
    let kind = match name.as_deref() {
        Some("sessionStart") => EventKind::SessionStart(StartCause::New),
        Some("beforeSubmitPrompt") => EventKind::Prompt(prompt(&mut payload)),
        Some("preToolUse") => EventKind::BeforeCall(call(&mut payload)),
        // Only an entry in Cursor's own hooks file gets this one.
        Some("beforeShellExecution") => {
            EventKind::BeforeCall(tools::call("Shell", None, json!({ "command": payload.get("command") })))
        }
        Some("postToolUse") => {
            let call = call(&mut payload);
            let result = tools::result(&call, payload.take("tool_output").unwrap_or_default());
            EventKind::AfterCall(call, Box::new(result))
        }
        // A call that was refused did not run.
        Some("postToolUseFailure") if payload.get("failure_type") != "permission_denied" => {
            let result = ToolResult::failure(payload.take("error_message").unwrap_or_default());
            EventKind::AfterCall(call(&mut payload), Box::new(result))
        }
        // The user has stopped the agent, or the model has failed. The work is judged at the next stop.
        Some("stop") if payload.get("status") == "aborted" => EventKind::CutOff(CutOff::Interrupt),
        Some("stop") if payload.get("status") == "error" => EventKind::CutOff(CutOff::Failure(String::new())),
        Some("subagentStop") if matches!(payload.text("status"), Some("aborted" | "error")) => {
            EventKind::InternalStop
        }
        Some("stop") | None => EventKind::Stop(stop(&payload, false)),
        Some("subagentStop") => EventKind::Stop(stop(&payload, true)),
        Some("sessionEnd") => EventKind::CutOff(CutOff::SessionEnd),
        Some(_) => EventKind::Other,
    };
    let workspace = payload.get("workspace_roots")[0].as_str().map(folder);
    let session_dir = workspace.or_else(|| environment.path("CURSOR_PROJECT_DIR"));
    let is_subagents_stop = name.as_deref() == Some("subagentStop");
    let mut event = Event {
        agent,
        name,
        kind,
        session_id: payload.string("conversation_id").or_else(|| payload.string("session_id")),
        // `generation_id` changes with each message, our own feedback included, so it names no turn.
        turn_id: None,
        subagent_id: payload
            .string("subagent_id")
            .or_else(|| is_subagents_stop.then(|| "subagent".to_owned())),
        process_id: None,
        cwd: payload.text("cwd").map(folder).or_else(|| session_dir.clone()),
        session_dir,
        transcript: None,
        is_planning: false,
        default_timeout: DEFAULT_TIMEOUT,
    };
    if let Some(own) = event.call().and_then(tools::working_directory).map(folder) {
        event.cwd = Some(event.session_dir.clone().or(event.cwd).unwrap_or_default().join(own));
    }
    event
}

/// On Windows, a folder may be written as in a URL: `/c:/work`.
fn folder(text: &str) -> PathBuf {
    match text.as_bytes() {
        [b'/', drive, b':', ..] if cfg!(windows) && drive.is_ascii_alphabetic() => PathBuf::from(&text[1..]),
        _ => PathBuf::from(text),
    }
}

fn prompt(payload: &mut Payload) -> Prompt {
    let content = payload.take("prompt").unwrap_or_default();
    let is_typed = content.as_str().is_some_and(|text| !is_our_feedback(text));
    Prompt { content, attached: String::new(), is_typed }
}

fn call(payload: &mut Payload) -> ToolCall {
    let input = payload.take("tool_input").unwrap_or_default();
    tools::call(payload.text("tool_name").unwrap_or_default(), payload.string("tool_use_id"), input)
}

/// `loop_count` is how often a hook has sent the agent back.
fn stop(payload: &Payload, is_subagent: bool) -> Stop {
    Stop {
        is_subagent,
        continues_turn: payload.get("loop_count").as_u64().is_some_and(|count| count > 0),
        last_message: payload.string("summary"),
        ..Stop::default()
    }
}
