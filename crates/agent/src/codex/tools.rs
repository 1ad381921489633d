//! What each of Codex's tools does, under the names that its hooks use.
//!
//! In code mode the model writes a script that calls these tools. The script fires no hook, and each call in it
//! fires the usual ones.

use serde_json::Value;

use super::shell_patch;
use crate::{Operation, ToolCall, ToolResult, UserAnswer, patch};

pub(super) const SHELL: &str = "Bash";
pub(super) const PATCH: &str = "apply_patch";

/// Codex puts a tool's namespace before its name with nothing between, as in `collaborationspawn_agent`.
const NAMESPACES: [&str; 6] =
    ["functions", "collaboration", "multi_agent_v1", "goals", "clock", "message_user"];

/// Tools that change no file and send nothing off the machine.
const SESSION_TOOLS: &[&str] = &[
    "close_agent",
    "create_goal",
    "curr_time",
    "followup_task",
    "get_goal",
    "interrupt_agent",
    "list_agent_models",
    "list_agents",
    "request_permissions",
    "request_user_input",
    "request_user_input_async",
    "resume_agent",
    "send_input",
    "send_message",
    "send_message_to_user_async",
    "sleep",
    "tool_search",
    "update_goal",
    "update_plan",
    "wait",
    "wait_agent",
];

pub(super) fn call(tool: &str, id: Option<String>, input: Value) -> ToolCall {
    let tool = without_namespace(tool);
    ToolCall { tool: tool.to_owned(), id, operations: operations(tool, &input), input, ..ToolCall::default() }
}

fn without_namespace(tool: &str) -> &str {
    let name = NAMESPACES.iter().find_map(|namespace| tool.strip_prefix(namespace));
    name.filter(|name| *name == "spawn_agent" || SESSION_TOOLS.contains(name)).unwrap_or(tool)
}

fn operations(tool: &str, input: &Value) -> Vec<Operation> {
    match (tool, input["command"].as_str()) {
        (SHELL, Some(command)) => shell_operations(command),
        (PATCH, Some(text)) => patch::operations(text),
        ("view_image", _) if let Some(path) = input["path"].as_str() => {
            vec![Operation::Read(path.to_owned())]
        }
        ("spawn_agent", _) => vec![Operation::Delegate],
        ("web_search" | "list_mcp_resources" | "list_mcp_resource_templates" | "read_mcp_resource", _) => {
            vec![Operation::send(tool, input)]
        }
        _ if tool.is_empty() || SESSION_TOOLS.contains(&tool) => Vec::new(),
        _ => vec![Operation::external(tool, input)],
    }
}

fn shell_operations(command: &str) -> Vec<Operation> {
    let mut operations = Vec::new();
    if !shell_patch::is_only_a_patch(command) {
        // On Windows the tool has the same name, and runs PowerShell.
        let run = if cfg!(windows) { Operation::PowerShell } else { Operation::Shell };
        operations.push(run(command.to_owned()));
    }
    operations.extend(shell_patch::operations(command));
    operations
}

/// Whether a shell call is only a patch. Codex applies it itself, and announces it again as a call of
/// `apply_patch`.
pub(super) fn is_patch_through_shell(call: &ToolCall) -> bool {
    call.tool == SHELL && call.input["command"].as_str().is_some_and(shell_patch::is_only_a_patch)
}

pub(super) fn is_question(tool: &str) -> bool {
    tool == "request_user_input"
}

pub(super) fn result(call: &ToolCall, output: Value) -> ToolResult {
    let succeeded = match call.tool.as_str() {
        // A command's exit code is not passed to hooks.
        SHELL => None,
        // A patch that fails fires no event.
        PATCH => Some(true),
        _ => Some(output["isError"] != true),
    };
    let shows_outside_text =
        |operation: &Operation| matches!(operation, Operation::External { .. } | Operation::Send { .. });
    ToolResult {
        is_from_outside: call.tool == SHELL || call.operations.iter().any(shows_outside_text),
        can_be_replaced: true,
        succeeded,
        answer: is_question(&call.tool).then(|| UserAnswer {
            tool: call.tool.clone(),
            input: call.input.clone(),
            response: output.clone(),
            text: output_text(&output),
        }),
        output,
        ..ToolResult::default()
    }
}

/// A tool's output as text. It is a string, a list of parts, or an MCP result that holds such a list.
pub(super) fn output_text(output: &Value) -> String {
    let part_text = |part: &Value| match (part["text"].as_str(), part["type"].as_str()) {
        (Some(text), _) => text.to_owned(),
        (None, Some(kind @ ("image" | "input_image" | "audio" | "encrypted_content"))) => format!("[{kind}]"),
        (None, _) => part.to_string(),
    };
    match output {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts.iter().map(part_text).collect::<Vec<_>>().join("\n"),
        _ if output["content"].is_array() && output["structuredContent"].is_null() => {
            output_text(&output["content"])
        }
        _ => output.to_string(),
    }
}
