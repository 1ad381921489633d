//! Codex's hook events.

use std::time::Duration;

use super::{tools, transcript};
use crate::payload::Payload;
use crate::{Agent, CutOff, Environment, Event, EventKind, Prompt, StartCause, Stop, ToolCall};

/// The events at which an audit can block something.
pub(super) const AUDIT_EVENTS: [&str; 5] =
    ["Stop", "SubagentStop", "PreToolUse", "PostToolUse", "UserPromptSubmit"];

pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// Codex uses Claude Code's names for events and fields, and Claude Code too sends `model` or `turn_id` with some
/// events. Only Codex sends both. Outside a turn, the name of its transcript tells.
pub(super) fn is_from_codex(payload: &Payload) -> bool {
    let has = |field| payload.text(field).is_some();
    let has_own_transcript = || {
        let file_name = payload.text("transcript_path").and_then(|path| path.rsplit(['/', '\\']).next());
        file_name.is_some_and(|name| name.starts_with(transcript::FILE_PREFIX))
    };
    has("turn_id") && has("model") && !has("prompt_id") || has_own_transcript()
}

pub(super) fn read(agent: &'static dyn Agent, mut payload: Payload, environment: &dyn Environment) -> Event {
    let name = payload.string("hook_event_name");
    let kind = match name.as_deref() {
        Some("SessionStart") => EventKind::SessionStart(start_cause(&payload)),
        Some("UserPromptSubmit") => EventKind::Prompt(prompt(&mut payload)),
        Some("PreToolUse") => EventKind::BeforeCall(call(&mut payload)),
        Some("PostToolUse") => {
            let call = call(&mut payload);
            let result = tools::result(&call, payload.take("tool_response").unwrap_or_default());
            EventKind::AfterCall(call, Box::new(result))
        }
        Some("SubagentStop") => EventKind::Stop(stop(&payload, true)),
        Some("Stop") | None => EventKind::Stop(stop(&payload, false)),
        Some("Interrupt") => EventKind::CutOff(CutOff::Interrupt),
        Some("SessionEnd") => EventKind::CutOff(CutOff::SessionEnd),
        Some(_) => EventKind::Other,
    };
    // A call's `cwd` is whatever folder the model chose for it, and must not be taken for the project. The hook
    // itself is started in the session's folder.
    let session_dir = match kind {
        EventKind::BeforeCall(_) | EventKind::AfterCall(..) => {
            payload.path("workspace_cwd").or_else(|| environment.current_dir())
        }
        _ => payload.path("cwd"),
    };
    Event {
        agent,
        name,
        kind,
        session_id: payload.string("session_id"),
        turn_id: payload.string("turn_id"),
        subagent_id: payload.string("agent_id"),
        process_id: None,
        session_dir,
        cwd: payload.path("cwd"),
        transcript: payload.path("transcript_path"),
        is_planning: payload.get("permission_mode") == "plan",
        default_timeout: DEFAULT_TIMEOUT,
    }
}

fn start_cause(payload: &Payload) -> StartCause {
    match payload.text("source") {
        Some("resume") => StartCause::Resume,
        Some("fork") => StartCause::Fork,
        Some("clear") => StartCause::Clear,
        Some("compact") => StartCause::Compaction,
        _ => StartCause::New,
    }
}

/// A subagent's task arrives as a prompt, but its parent wrote it.
fn prompt(payload: &mut Payload) -> Prompt {
    let content = payload.take("prompt");
    let is_typed = content.is_some() && payload.text("agent_id").is_none();
    Prompt { is_typed, content: content.unwrap_or_default(), attached: String::new() }
}

fn call(payload: &mut Payload) -> ToolCall {
    let input = payload.take("tool_input").unwrap_or_default();
    tools::call(payload.text("tool_name").unwrap_or_default(), payload.string("tool_use_id"), input)
}

fn stop(payload: &Payload, is_subagent: bool) -> Stop {
    Stop {
        is_subagent,
        continues_turn: payload.get("stop_hook_active") == true,
        last_message: payload.string("last_assistant_message"),
        subagent_transcript: payload.path("agent_transcript_path"),
        ..Stop::default()
    }
}
