//! What a hook event adds to the trail.

use std::path::Path;

use ccaudit_claude::{EventKind, HookEvent, ToolCall};
use serde_json::json;

use super::{Draft, EventType};

pub fn drafts_for(event: &HookEvent) -> Vec<Draft> {
    let prompt =
        event.typed_prompt().map(|prompt| Draft::new(EventType::UserPrompt, prompt.clone(), json!({})));
    let answers = event.user_answers().into_iter().map(|answer| {
        let details =
            json!({ "tool_name": answer.tool, "tool_input": answer.input, "tool_response": answer.response });
        Draft::new(EventType::ToolAnswer, answer.text, details)
    });
    prompt.into_iter().chain(answers).chain(tool_use(event)).collect()
}

fn tool_use(event: &HookEvent) -> Option<Draft> {
    let succeeded = match event.kind() {
        EventKind::PostToolUse => Some(true).filter(|_| !event.is_still_running()),
        EventKind::PostToolUseFailure => Some(false),
        // No event tells how a skill's command ended.
        EventKind::PreSkillShellCommand => None,
        _ => return None,
    };
    let mut details =
        json!({ "tool_name": event.tool_name(), "tool_use_id": event.tool_use_id(), "success": succeeded });
    let message = match event.tool_call()? {
        ToolCall::Shell(command) | ToolCall::PowerShell(command) => {
            details["exit_code"] = event.exit_code().into();
            command
        }
        ToolCall::Write { path, .. } | ToolCall::Edit { path, .. } | ToolCall::NotebookCell { path, .. }
            if succeeded == Some(true) =>
        {
            let file = event.cwd().unwrap_or(Path::new("")).join(path);
            details["file"] = json!({ "path": path, "sha256": ccaudit_sys::hash::of_file(&file).ok() });
            path
        }
        _ => return None,
    };
    Some(Draft::new(EventType::ToolUse, message, details))
}
