//! What a hook event adds to the trail.

use std::path::Path;

use ccaudit_agent::{Event, EventKind, Operation, ToolCall, ToolResult, UserAnswer};
use serde_json::json;

use super::{Draft, EventType};

pub fn drafts_for(event: &Event) -> Vec<Draft> {
    let cwd = event.cwd.as_deref().unwrap_or(Path::new(""));
    match &event.kind {
        EventKind::Prompt(prompt) if prompt.is_typed => {
            vec![Draft::new(EventType::UserPrompt, prompt.content.clone(), json!({}))]
        }
        EventKind::Answers(answers) => answers.iter().map(answer).collect(),
        EventKind::BeforeCall(call) if call.has_no_result_event => {
            tool_uses(call, &ToolResult::default(), cwd)
        }
        EventKind::AfterCall(call, result) => {
            result.answer.iter().map(answer).chain(tool_uses(call, result, cwd)).collect()
        }
        _ => Vec::new(),
    }
}

fn answer(answer: &UserAnswer) -> Draft {
    let details =
        json!({ "tool_name": answer.tool, "tool_input": answer.input, "tool_response": answer.response });
    Draft::new(EventType::ToolAnswer, answer.text.as_str(), details)
}

fn tool_uses(call: &ToolCall, result: &ToolResult, cwd: &Path) -> Vec<Draft> {
    let details = || json!({ "tool_name": call.tool, "tool_use_id": call.id, "success": result.succeeded });
    let mut drafts = Vec::new();
    for operation in &call.operations {
        if let Operation::Shell(command) | Operation::PowerShell(command) = operation {
            let mut details = details();
            details["exit_code"] = result.exit_code.into();
            drafts.push(Draft::new(EventType::ToolUse, command.as_str(), details));
        }
        if let Operation::External { tool, .. } = operation {
            drafts.push(Draft::new(EventType::ToolUse, tool.as_str(), details()));
        }
        for path in operation.changed_files().into_iter().filter(|_| result.succeeded != Some(false)) {
            let mut details = details();
            let file = cwd.join(path);
            let path = file.to_string_lossy();
            details["file"] = json!({ "path": path, "sha256": ccaudit_sys::hash::of_file(&file).ok() });
            drafts.push(Draft::new(EventType::ToolUse, path, details));
        }
    }
    drafts
}
