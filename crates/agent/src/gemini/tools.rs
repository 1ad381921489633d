//! What each of Gemini CLI's tools does.

use serde_json::Value;

use crate::{Operation, Replacement, ToolCall, UserAnswer};

const SHELL: &str = "run_shell_command";
/// Tools that show no file's content, change no file and send nothing off the machine.
const SESSION_TOOLS: &[&str] = &[
    "activate_skill",
    "ask_user",
    "complete_task",
    "enter_plan_mode",
    "exit_plan_mode",
    "get_internal_docs",
    "glob",
    "list_background_processes",
    "list_directory",
    "list_mcp_resources",
    "update_topic",
    "write_todos",
];

pub(super) fn call(tool: &str, id: Option<String>, input: Value) -> ToolCall {
    let operations = operations(tool, &input).unwrap_or_else(|| vec![Operation::external(tool, &input)]);
    ToolCall { tool: tool.to_owned(), id, input, operations, has_no_result_event: false }
}

/// `None` for an MCP tool, an unknown one, or input that we cannot read.
fn operations(tool: &str, input: &Value) -> Option<Vec<Operation>> {
    let text = |field: &str| input[field].as_str().map(str::to_owned);
    Some(vec![match tool {
        // Gemini CLI runs its commands in PowerShell on Windows.
        SHELL if cfg!(windows) => Operation::PowerShell(text("command")?),
        SHELL => Operation::Shell(text("command")?),
        "read_file" => Operation::Read(text("file_path")?),
        "read_many_files" => {
            let patterns = input["include"].as_array().or(input["paths"].as_array())?;
            return Some(
                patterns
                    .iter()
                    .filter_map(Value::as_str)
                    .map(|path| Operation::Read(path.to_owned()))
                    .collect(),
            );
        }
        "grep_search" | "search_file_content" => Operation::Search {
            path: text("dir_path"),
            glob: text("include_pattern").or_else(|| text("include")),
            shows_content: input["names_only"] != true,
        },
        "write_file" => {
            Operation::Write { path: text("file_path")?, content: text("content").unwrap_or_default() }
        }
        "replace" => {
            let (path, old, new) =
                (text("file_path")?, text("old_string")?, text("new_string").unwrap_or_default());
            if old.is_empty() {
                Operation::Write { path, content: new }
            } else {
                let everywhere = input["allow_multiple"] == true;
                Operation::Edit { path, replacements: vec![Replacement { old, new, everywhere }] }
            }
        }
        // The URLs are inside a prompt, and the whole prompt may be sent to each of them.
        "web_fetch" => {
            let prompt = text("url").or_else(|| text("prompt"))?;
            let addresses = prompt.split_whitespace().filter(|word| word.contains("://")).take(20);
            let sends: Vec<Operation> = addresses.map(|address| Operation::send(address, input)).collect();
            return Some(if sends.is_empty() { vec![Operation::send(tool, input)] } else { sends });
        }
        "google_web_search" | "read_mcp_resource" => Operation::send(tool, input),
        "invoke_agent" => Operation::Delegate,
        _ if SESSION_TOOLS.contains(&tool) || tool.starts_with("tracker_") => return Some(Vec::new()),
        _ => return None,
    }])
}

/// The folder in which a command runs, if that is not the session's. It may be relative.
pub(super) fn working_directory(call: &ToolCall) -> Option<&str> {
    call.input["dir_path"].as_str().filter(|folder| call.tool == SHELL && !folder.is_empty())
}

/// Whether Gemini CLI shows the model only both ends of a long output.
pub(super) fn has_output_limit(call: &ToolCall) -> bool {
    call.tool == SHELL || call.tool.starts_with("mcp_")
}

pub(super) fn is_in_background(input: &Value) -> bool {
    input["is_background"] == true
}

/// A command's status stands in a line after its output, unless it is 0.
pub(super) fn exit_code(call: &ToolCall, output: &str) -> Option<i64> {
    let mut last_lines = output.lines().rev().take(5).filter(|_| call.tool == SHELL);
    last_lines.find_map(|line| line.strip_prefix("Exit Code: ")?.parse().ok()).filter(|code| *code != 0)
}

pub(super) fn answer(call: &ToolCall, output: &str) -> Option<UserAnswer> {
    if call.tool != "ask_user" {
        return None;
    }
    let response = Value::Object(crate::bounded_json::parse_object(output.as_bytes()).ok()?);
    let text = response.get("answers")?.to_string();
    Some(UserAnswer { tool: call.tool.clone(), input: call.input.clone(), response, text })
}

/// Content is text, a part, or a list of parts.
pub(super) fn text_of(content: &Value) -> String {
    texts_in(content).join("\n")
}

fn texts_in(content: &Value) -> Vec<&str> {
    match content {
        Value::String(text) => vec![text],
        Value::Array(parts) => parts.iter().flat_map(texts_in).filter(|text| !text.is_empty()).collect(),
        Value::Object(_) if content["thought"] != true => Vec::from_iter(content["text"].as_str()),
        _ => Vec::new(),
    }
}
