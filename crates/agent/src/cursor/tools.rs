//! What each of Cursor's tools does.

use serde_json::Value;

use crate::bounded_json::decode_object;
use crate::{Operation, ToolCall, ToolResult};

const MCP_PREFIX: &str = "MCP:";

pub(super) fn call(tool: &str, id: Option<String>, input: Value) -> ToolCall {
    let input = decode_object(input);
    // A call without the fields that we expect is judged as that of an unknown tool.
    let operation = operation(tool, &input).unwrap_or_else(|| Operation::external(tool, &input));
    ToolCall { tool: tool.to_owned(), id, input, operations: vec![operation], has_no_result_event: false }
}

/// `None` for an MCP tool, and for a tool or an input that we do not know.
fn operation(tool: &str, input: &Value) -> Option<Operation> {
    let text = |field: &str| input[field].as_str().map(str::to_owned);
    let path = || text("file_path").or_else(|| text("path"));
    Some(match tool {
        "Shell" if cfg!(windows) => Operation::PowerShell(text("command")?),
        "Shell" => Operation::Shell(text("command")?),
        "Read" => Operation::Read(path()?),
        // An edit arrives as the whole new file.
        "Write" => {
            let content = text("content").or_else(|| text("contents")).unwrap_or_default();
            Operation::Write { path: path()?, content }
        }
        "Delete" => Operation::Delete(path()?),
        "Grep" => Operation::Search {
            path: path(),
            glob: text("glob"),
            shows_content: text("output_mode").is_none_or(|mode| mode == "content"),
        },
        "WebFetch" => Operation::send(&text("url")?, input),
        "WebSearch" => Operation::send(tool, input),
        "Task" => Operation::Delegate,
        _ => return None,
    })
}

/// The folder that a command names for itself.
pub(super) fn working_directory(call: &ToolCall) -> Option<&str> {
    let fields = ["working_directory", "cwd"].into_iter().filter(|_| call.tool == "Shell");
    fields.filter_map(|field| call.input[field].as_str()).find(|folder| !folder.is_empty())
}

/// Only the output of an MCP tool can be replaced.
pub(super) fn result(call: &ToolCall, output: Value) -> ToolResult {
    let output = decode_object(output);
    let exit_code = output["exitCode"].as_i64().filter(|_| call.tool == "Shell");
    ToolResult {
        is_from_outside: call.operations.iter().all(|operation| operation.changed_files().is_empty()),
        can_be_replaced: call.tool.starts_with(MCP_PREFIX),
        succeeded: Some(exit_code.is_none_or(|code| code == 0)),
        exit_code,
        output,
        ..ToolResult::default()
    }
}
