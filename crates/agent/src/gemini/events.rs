//! Gemini CLI's hook events.

use std::time::Duration;

use serde_json::Value;

use super::tools;
use crate::payload::Payload;
use crate::{
    Agent, CutOff, Environment, Event, EventKind, Prompt, StartCause, Stop, ToolCall, ToolResult,
    is_our_feedback,
};

pub(super) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
const OWN_EVENTS: [&str; 8] = [
    "BeforeTool",
    "AfterTool",
    "BeforeAgent",
    "AfterAgent",
    "PreCompress",
    "BeforeModel",
    "AfterModel",
    "BeforeToolSelection",
];
const ATTACHMENTS_START: &str = "--- Content from referenced files ---";

/// Gemini's session events have the same names as other agents', so they are recognised by their transcript's path.
pub(super) fn is_from_gemini(payload: &Payload) -> bool {
    let is_own_transcript = |path: &str| path.replace('\\', "/").contains("/chats/session-");
    payload.text("hook_event_name").is_some_and(|name| OWN_EVENTS.contains(&name))
        || payload.text("timestamp").is_some()
            && payload.text("transcript_path").is_some_and(is_own_transcript)
}

pub(super) fn read(agent: &'static dyn Agent, mut payload: Payload, environment: &dyn Environment) -> Event {
    let name = payload.string("hook_event_name");
    let kind = match name.as_deref() {
        Some("SessionStart") => EventKind::SessionStart(match payload.text("source") {
            Some("resume") => StartCause::Resume,
            Some("clear") => StartCause::Clear,
            _ => StartCause::New,
        }),
        Some("BeforeAgent") => EventKind::Prompt(prompt(payload.text("prompt").unwrap_or_default())),
        Some("BeforeTool") => EventKind::BeforeCall(call(&mut payload)),
        Some("AfterTool") => {
            let call = call(&mut payload);
            let result = result(&call, payload.get("tool_response"));
            EventKind::AfterCall(call, Box::new(result))
        }
        // `stop_hook_active` is false again after a tool call, so it shows only some of the stops that continue a turn.
        Some("AfterAgent") | None => EventKind::Stop(Stop {
            continues_turn: payload.get("stop_hook_active") == true,
            last_message: payload.string("prompt_response"),
            ..Stop::default()
        }),
        Some("SessionEnd") => EventKind::CutOff(CutOff::SessionEnd),
        Some(_) => EventKind::Other,
    };
    let session_dir = payload.path("cwd").or_else(|| environment.path("GEMINI_PROJECT_DIR"));
    let mut event = Event {
        agent,
        name,
        kind,
        session_id: payload.string("session_id"),
        turn_id: None,
        subagent_id: None,
        process_id: None,
        cwd: session_dir.clone(),
        session_dir,
        transcript: payload.path("transcript_path"),
        is_planning: false,
        default_timeout: DEFAULT_TIMEOUT,
    };
    if let Some(folder) = event.call().and_then(tools::working_directory) {
        event.cwd = Some(event.cwd.clone().unwrap_or_default().join(folder));
    }
    event
}

/// Gemini CLI puts other hooks' context before the user's words, and the files that they name with `@` after them.
pub(super) fn prompt(text: &str) -> Prompt {
    let context = text.strip_prefix("<hook_context>").and_then(|rest| rest.split_once("</hook_context>"));
    let text = context.map_or(text, |(_, rest)| rest.trim_start());
    let (words, attached) =
        text.split_once(ATTACHMENTS_START).map_or((text, ""), |(words, rest)| (words.trim_end(), rest));
    Prompt { content: words.into(), attached: attached.to_owned(), is_typed: !is_our_feedback(words) }
}

fn call(payload: &mut Payload) -> ToolCall {
    let input = payload.take("tool_input").unwrap_or_default();
    tools::call(payload.text("tool_name").unwrap_or_default(), None, input)
}

fn result(call: &ToolCall, response: &Value) -> ToolResult {
    let mut output = tools::text_of(&response["llmContent"]);
    // For a failed call, the model reads the error's message.
    let error = response["error"]["message"].as_str();
    if let Some(message) = error.filter(|message| !output.contains(message)) {
        output.reserve_exact(1 + message.len());
        output.extend(["\n", message]);
    }
    let exit_code = tools::exit_code(call, &output);
    ToolResult {
        is_from_outside: !call.operations.is_empty(),
        can_be_replaced: true,
        succeeded: (!tools::is_in_background(&call.input)).then_some(error.is_none() && exit_code.is_none()),
        exit_code,
        saved_output: None,
        answer: tools::answer(call, &output),
        output: output.into(),
    }
}
