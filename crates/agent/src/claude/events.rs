//! Claude Code's hook events.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use super::{answers, tools};
use crate::payload::Payload;
use crate::{Agent, CutOff, Environment, Event, EventKind, Prompt, StartCause, Stop, ToolCall, ToolResult};

/// The events at which an audit can block something.
pub(super) const AUDIT_EVENTS: [&str; 5] =
    ["Stop", "SubagentStop", "PreToolUse", "PostToolUse", "UserPromptSubmit"];

pub(super) fn read(agent: &'static dyn Agent, mut payload: Payload, environment: &dyn Environment) -> Event {
    let name = payload.string("hook_event_name");
    let kind = match name.as_deref() {
        Some("SessionStart") => EventKind::SessionStart(start_cause(&payload)),
        Some("UserPromptSubmit") => EventKind::Prompt(prompt(&mut payload)),
        Some("PreToolUse") => EventKind::BeforeCall(call(&mut payload)),
        // A skill's inline command.
        Some("PreSkillShellCommand") => {
            EventKind::BeforeCall(ToolCall { has_no_result_event: true, ..call(&mut payload) })
        }
        Some("PostToolUse") => {
            let call = call(&mut payload);
            let result = result(&call, payload.take("tool_response").unwrap_or_default());
            EventKind::AfterCall(call, Box::new(result))
        }
        Some("PostToolUseFailure") => EventKind::AfterCall(call(&mut payload), Box::new(failure(&payload))),
        Some("PostToolBatch") => EventKind::Answers(answers::plan_answers(payload.get("tool_calls"))),
        // Compaction runs as a subagent with no type, and is nobody's work to audit.
        Some("SubagentStop") if payload.get("agent_type") == "" => EventKind::InternalStop,
        Some("SubagentStop") => EventKind::Stop(stop(&payload, true)),
        Some("Stop") | None => EventKind::Stop(stop(&payload, false)),
        // When a subagent fails, the main agent gets that as a call's result and carries on.
        Some("StopFailure") if payload.text("agent_id").is_none() => {
            let words = payload.string("last_assistant_message").or_else(|| payload.string("error"));
            EventKind::CutOff(CutOff::Failure(words.unwrap_or_default()))
        }
        Some("Interrupt") => EventKind::CutOff(CutOff::Interrupt),
        Some("SessionEnd") => EventKind::CutOff(CutOff::SessionEnd),
        Some(_) => EventKind::Other,
    };
    Event {
        agent,
        name,
        session_id: payload.string("session_id"),
        turn_id: payload.string("prompt_id"),
        subagent_id: payload.string("agent_id"),
        process_id: environment.variable("CLAUDE_PID").and_then(|id| id.into_string().ok()),
        session_dir: environment.path("CLAUDE_PROJECT_DIR"),
        cwd: payload.path("cwd"),
        transcript: payload.path("transcript_path"),
        is_planning: payload.get("permission_mode") == "plan",
        default_timeout: default_timeout(matches!(kind, EventKind::Prompt(_))),
        kind,
    }
}

pub(super) fn default_timeout(is_prompt: bool) -> Duration {
    Duration::from_secs(if is_prompt { 30 } else { 600 })
}

/// The payload that announces a Bash call.
pub(super) fn sample_event(command: &str, cwd: &Path) -> String {
    let (cwd, input) = (cwd.to_string_lossy(), json!({ "command": command }));
    json!({ "hook_event_name": "PreToolUse", "cwd": cwd, "tool_name": "Bash", "tool_input": input })
        .to_string()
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

fn prompt(payload: &mut Payload) -> Prompt {
    let is_notice = payload.text("prompt").is_some_and(|text| text.starts_with("<task-notification>"));
    let content = payload.take("prompt");
    Prompt {
        is_typed: content.is_some() && !is_notice,
        content: content.unwrap_or_default(),
        attached: String::new(),
    }
}

fn call(payload: &mut Payload) -> ToolCall {
    let input = payload.take("tool_input").unwrap_or_default();
    tools::call(payload.text("tool_name").unwrap_or_default(), payload.string("tool_use_id"), input)
}

fn result(call: &ToolCall, output: Value) -> ToolResult {
    ToolResult {
        is_from_outside: tools::shows_outside_text(&call.tool),
        can_be_replaced: true,
        succeeded: (!tools::runs_in_background(&output)).then_some(true),
        exit_code: None,
        saved_output: output["persistedOutputPath"].as_str().map(str::to_owned),
        answer: answers::question_answer(call, &output),
        output,
    }
}

/// Claude Code lets no hook replace the output of a call that failed.
fn failure(payload: &Payload) -> ToolResult {
    let error = payload.text("error").unwrap_or_default();
    let exit_code = error.lines().next().and_then(|line| line.strip_prefix("Exit code ")?.parse().ok());
    ToolResult { exit_code, ..ToolResult::failure(error.into()) }
}

fn stop(payload: &Payload, is_subagent: bool) -> Stop {
    // A command in the background may never end, so only a subagent is waited for.
    let mut tasks = payload.get("background_tasks").as_array().into_iter().flatten();
    Stop {
        is_subagent,
        continues_turn: payload.get("stop_hook_active") == true,
        last_message: payload.string("last_assistant_message"),
        waits_for_subagent: !is_subagent
            && tasks.any(|task| task["type"] == "subagent" && task["status"] == "running"),
        subagent_transcript: payload.path("agent_transcript_path"),
        time: None,
    }
}
