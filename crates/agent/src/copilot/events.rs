//! Copilot's hook events.
//!
//! The spelling of the event in the hook's entry picks the payload. `PreToolUse` gets snake_case fields and Claude
//! Code's tool names. `preToolUse` gets camelCase fields, Copilot's own tool names and no name of the event.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::{tools, transcript};
use crate::payload::Payload;
use crate::{
    Agent, CutOff, Environment, Event, EventKind, Prompt, StartCause, Stop, ToolCall, ToolResult,
    is_our_feedback,
};

pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Copilot's payloads have a `timestamp`, which Claude Code's and Codex's lack. Gemini's have one too, but name a
/// transcript in every event, and Copilot's only in those listed here.
pub(super) fn is_from_copilot(payload: &Payload) -> bool {
    let has = |field| !payload.get(field).is_null();
    if !has("timestamp") || ["prompt_id", "turn_id", "permission_mode", "cursor_version"].into_iter().any(has)
    {
        return false;
    }
    match payload.text("hook_event_name") {
        Some(
            "UserPromptSubmit" | "PreToolUse" | "PostToolUse" | "PostToolUseFailure" | "Stop"
            | "SubagentStop" | "PreCompact" | "ErrorOccurred",
        ) => true,
        Some("SessionStart" | "SessionEnd" | "Notification") => !has("transcript_path"),
        Some(_) => false,
        None => payload.get("timestamp").is_number() && has("cwd"),
    }
}

pub(super) fn read(agent: &'static dyn Agent, mut payload: Payload, environment: &dyn Environment) -> Event {
    let name = payload.string("hook_event_name").or_else(|| name_from_fields(&payload).map(str::to_owned));
    let subagent_id = string_in_either_case(&payload, "agent_id", "agentId");
    let kind = match name.as_deref() {
        Some("SessionStart") if payload.get("source") == "resume" => {
            EventKind::SessionStart(StartCause::Resume)
        }
        Some("SessionStart") => EventKind::SessionStart(StartCause::New),
        Some("UserPromptSubmit") => EventKind::Prompt(prompt(&mut payload, subagent_id.is_some())),
        Some("PreToolUse") => EventKind::BeforeCall(call(&mut payload)),
        Some("PostToolUse") => {
            let call = call(&mut payload);
            let result = tools::result(&call, result_text(&mut payload));
            EventKind::AfterCall(call, Box::new(result))
        }
        Some("PostToolUseFailure") => {
            let result = ToolResult::failure(payload.take("error").unwrap_or_default());
            EventKind::AfterCall(call(&mut payload), Box::new(result))
        }
        // A subagent fires `Stop` as well, just before its `SubagentStop`.
        Some("Stop") if subagent_id.is_some() => EventKind::InternalStop,
        Some("Stop") | None => EventKind::Stop(stop(&payload, false)),
        Some("SubagentStop") => EventKind::Stop(stop(&payload, true)),
        Some("SessionEnd") if subagent_id.is_some() => EventKind::Other,
        Some("SessionEnd") if payload.get("reason") == "error" => {
            EventKind::CutOff(CutOff::Failure(String::new()))
        }
        Some("SessionEnd") => EventKind::CutOff(CutOff::SessionEnd),
        Some(_) => EventKind::Other,
    };
    let session_id = main_session_id(&payload);
    let transcript = string_in_either_case(&payload, "transcript_path", "transcriptPath")
        .map(PathBuf::from)
        .or_else(|| {
            // A stop names its transcript if it has one.
            let is_stop = matches!(kind, EventKind::Stop(_));
            let session = session_id.as_deref().filter(|_| !is_stop)?;
            transcript::file_of_session(&agent.config_dir(environment)?, session)
        });
    Event {
        agent,
        name,
        kind,
        session_id,
        turn_id: None,
        subagent_id,
        process_id: environment.variable("COPILOT_LOADER_PID").and_then(|id| id.into_string().ok()),
        session_dir: environment
            .path("COPILOT_PROJECT_DIR")
            .or_else(|| environment.path("CLAUDE_PROJECT_DIR")),
        cwd: payload.path("cwd"),
        transcript,
        is_planning: false,
        default_timeout: DEFAULT_TIMEOUT,
    }
}

/// The payload that announces a shell command.
pub(super) fn sample(command: &str, cwd: &Path) -> String {
    let payload = json!({
        "hook_event_name": "PreToolUse",
        "timestamp": humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
        "cwd": cwd.to_string_lossy(),
        "tool_name": "bash",
        "tool_input": { "command": command },
    });
    payload.to_string()
}

/// Works out the event of a camelCase payload, which does not name it, from the fields that it has.
fn name_from_fields(payload: &Payload) -> Option<&'static str> {
    let has = |field| !payload.get(field).is_null();
    Some(if has("permissionSuggestions") || payload.get("hookName") == "permissionRequest" {
        "PermissionRequest"
    } else if has("toolResult") {
        "PostToolUse"
    } else if has("toolName") {
        if has("error") { "PostToolUseFailure" } else { "PreToolUse" }
    } else if has("stopReason") {
        if has("agentName") { "SubagentStop" } else { "Stop" }
    } else if has("agentName") {
        "SubagentStart"
    } else if has("prompt") {
        "UserPromptSubmit"
    } else if has("source") {
        "SessionStart"
    } else if has("reason") {
        "SessionEnd"
    } else if has("timestamp") {
        "an unknown event"
    } else {
        return None;
    })
}

fn string_in_either_case(payload: &Payload, snake_case: &str, camel_case: &str) -> Option<String> {
    payload.string(snake_case).or_else(|| payload.string(camel_case))
}

/// In most of a subagent's events, the session's id is the subagent's own.
fn main_session_id(payload: &Payload) -> Option<String> {
    let session = string_in_either_case(payload, "session_id", "sessionId");
    if session == string_in_either_case(payload, "agent_id", "agentId") {
        return string_in_either_case(payload, "parent_agent_id", "parentAgentId").or(session);
    }
    session
}

fn prompt(payload: &mut Payload, is_subagents_task: bool) -> Prompt {
    let content = payload.take("prompt").unwrap_or_default();
    let is_typed = !is_subagents_task
        && content.as_str().is_some_and(|text| !transcript::is_notification(text) && !is_our_feedback(text));
    Prompt { content, attached: String::new(), is_typed }
}

fn call(payload: &mut Payload) -> ToolCall {
    let input = payload.take("tool_input").or_else(|| payload.take("toolArgs")).unwrap_or_default();
    tools::call(&string_in_either_case(payload, "tool_name", "toolName").unwrap_or_default(), None, input)
}

fn result_text(payload: &mut Payload) -> Value {
    let mut result = payload.take("tool_result").or_else(|| payload.take("toolResult")).unwrap_or_default();
    let text = ["text_result_for_llm", "textResultForLlm"]
        .into_iter()
        .find_map(|field| result.get_mut(field).map(Value::take));
    text.unwrap_or(result)
}

fn stop(payload: &Payload, is_subagent: bool) -> Stop {
    let time = match payload.get("timestamp") {
        Value::String(text) => humantime::parse_rfc3339(text).ok(),
        other => other
            .as_u64()
            .and_then(|millis| SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(millis))),
    };
    Stop {
        is_subagent,
        continues_turn: payload.get("stop_hook_active") == true,
        last_message: string_in_either_case(payload, "last_assistant_message", "response"),
        time,
        ..Stop::default()
    }
}
