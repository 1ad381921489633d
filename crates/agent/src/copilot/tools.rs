//! What each of Copilot's tools does. A tool has its own name, and some also go by the name of Claude Code's
//! counterpart. The fields are Copilot's under both names.

use serde_json::Value;

use crate::{Operation, Replacement, ToolCall, ToolResult, UserAnswer, patch};

const SHELL_TOOLS: [&str; 3] = ["Bash", "bash", "powershell"];
const QUESTION_TOOLS: [&str; 2] = ["AskUserQuestion", "ask_user"];
const EDITING_TOOLS: [&str; 6] = ["Write", "create", "Edit", "edit", "apply_patch", "str_replace_editor"];

/// Tools that change no file and send nothing off the machine.
const SESSION_TOOLS: &[&str] = &[
    "Glob",
    "glob",
    "AskUserQuestion",
    "ask_user",
    "TodoWrite",
    "update_todo",
    "Skill",
    "skill",
    "read_bash",
    "stop_bash",
    "list_bash",
    "read_powershell",
    "stop_powershell",
    "list_powershell",
    "read_agent",
    "write_agent",
    "list_agents",
    "sql",
    "session_store_sql",
    "report_intent",
    "task_complete",
    "exit_plan_mode",
    "fetch_copilot_cli_documentation",
];

pub(super) fn call(tool: &str, id: Option<String>, input: Value) -> ToolCall {
    // Older releases pass the arguments as JSON text.
    let input = crate::bounded_json::decode_object(input);
    // A call without the fields that we expect is judged as that of an unknown tool.
    let operations = operations(tool, &input).unwrap_or_else(|| vec![Operation::external(tool, &input)]);
    ToolCall { tool: tool.to_owned(), id, input, operations, has_no_result_event: false }
}

/// `None` for a tool or an input that we do not know. Nothing marks an MCP tool, whose name is `SERVER-TOOL`.
fn operations(tool: &str, input: &Value) -> Option<Vec<Operation>> {
    let text = |field: &str| input[field].as_str().map(str::to_owned);
    Some(vec![match tool {
        // On Windows, `Bash` is the other name of the `powershell` tool.
        "Bash" if cfg!(windows) => Operation::PowerShell(text("command")?),
        "Bash" | "bash" => Operation::Shell(text("command")?),
        "powershell" => Operation::PowerShell(text("command")?),
        "write_bash" => Operation::Shell(typed_lines(input)?),
        "write_powershell" => Operation::PowerShell(typed_lines(input)?),
        "Read" | "view" => Operation::Read(path(input)?),
        "Grep" | "grep" | "rg" => return Some(searches(input)),
        _ if EDITING_TOOLS.contains(&tool) => return edits(input),
        "WebFetch" | "web_fetch" => Operation::send(&text("url")?, input),
        "WebSearch" | "web_search" => Operation::send(tool, input),
        "Agent" | "Task" | "task" => Operation::Delegate,
        _ if tool.is_empty() || SESSION_TOOLS.contains(&tool) => return Some(Vec::new()),
        _ => return None,
    }])
}

fn path(input: &Value) -> Option<String> {
    input["path"].as_str().or(input["file_path"].as_str()).map(str::to_owned)
}

/// The text typed into a running shell. Copilot writes keys by name, as in `{enter}`.
fn typed_lines(input: &Value) -> Option<String> {
    Some(input["input"].as_str()?.replace("{enter}", "\n"))
}

/// `paths` is one path or a list.
fn searches(input: &Value) -> Vec<Operation> {
    let given = input.get("paths").unwrap_or(&input["path"]);
    let listed = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
    let search = |path: &Value| Operation::Search {
        path: path.as_str().map(str::to_owned),
        glob: input["glob"].as_str().map(str::to_owned),
        shows_content: input["output_mode"] == "content",
    };
    if listed.is_empty() { vec![search(&Value::Null)] } else { listed.iter().map(search).collect() }
}

/// Several tools share the name `Edit`, so the input tells which one it is.
fn edits(input: &Value) -> Option<Vec<Operation>> {
    if let Some(patch) = [input, &input["input"], &input["patch"]].into_iter().find_map(Value::as_str) {
        return Some(patch::operations(patch));
    }
    let (path, text) = (path(input)?, |field: &str| input[field].as_str().map(str::to_owned));
    Some(vec![if input["command"] == "view" {
        Operation::Read(path)
    } else if let Some(content) = text("file_text").or_else(|| text("content")) {
        Operation::Write { path, content }
    } else {
        let (old, new) = (text("old_str").unwrap_or_default(), text("new_str").unwrap_or_default());
        Operation::Edit { path, replacements: vec![Replacement { old, new, everywhere: false }] }
    }])
}

/// `output` is the text for the model. Copilot counts a command as a success whatever its exit code.
pub(super) fn result(call: &ToolCall, output: Value) -> ToolResult {
    let text = output.as_str().unwrap_or_default();
    let is_command = call
        .operations
        .iter()
        .any(|operation| matches!(operation, Operation::Shell(_) | Operation::PowerShell(_)));
    let exit_code = if is_command { exit_code(text) } else { None };
    let answer = is_question(&call.tool).then(|| UserAnswer {
        tool: call.tool.clone(),
        input: call.input.clone(),
        response: output.clone(),
        text: text.to_owned(),
    });
    let only_changes_files = !call.operations.is_empty()
        && call.operations.iter().all(|operation| !operation.changed_files().is_empty());
    ToolResult {
        is_from_outside: answer.is_none() && !only_changes_files,
        can_be_replaced: true,
        succeeded: if is_command { exit_code.map(|code| code == 0) } else { Some(true) },
        exit_code,
        saved_output: saved_output(text),
        answer,
        output,
    }
}

/// The names by which a matcher can pick a tool: the one in the payload, and Copilot's own.
pub(super) fn names(tool: &str) -> Vec<&str> {
    let own: &[&str] = match tool {
        "Bash" => &["bash", "powershell"],
        "Read" => &["view"],
        "Write" => &["create"],
        "Edit" => &["edit", "apply_patch"],
        "Grep" => &["grep", "rg"],
        "Glob" => &["glob"],
        "WebFetch" => &["web_fetch"],
        "Agent" => &["task"],
        _ => &[],
    };
    [&[tool], own].concat()
}

pub(super) fn is_question(tool: &str) -> bool {
    QUESTION_TOOLS.contains(&tool)
}

pub(super) fn starts_command(tool: &str) -> bool {
    SHELL_TOOLS.contains(&tool)
}

/// A command's output ends with a line such as `<shellId: 0 completed with exit code 3>`.
fn status_line(output: &str) -> Option<&str> {
    output.trim_end().rsplit('\n').next()?.strip_prefix('<')?.strip_suffix('>')
}

pub(super) fn exit_code(output: &str) -> Option<i64> {
    status_line(output)?.rsplit_once("with exit code ")?.1.parse().ok()
}

/// The shell in which a command goes on, from a line such as `<command started in background with shellId: 2>`.
pub(super) fn running_shell(output: &str) -> Option<&str> {
    let status = status_line(output).filter(|_| exit_code(output).is_none())?;
    status.split_once("shellId: ")?.1.split_whitespace().next()
}

/// A long output is replaced by the path of a file and a preview.
pub(super) fn saved_output(output: &str) -> Option<String> {
    let notice = output.lines().next()?.strip_prefix("Output too large")?;
    Some(notice.split_once("Saved to: ")?.1.trim().to_owned())
}
