//! What each of Claude Code's tools does.

use serde_json::Value;

use crate::{Operation, Replacement, ToolCall};

pub const SHELL_TOOLS: [&str; 3] = ["Bash", "Monitor", "PowerShell"];

/// Tools that change no file and send nothing off the machine.
const SESSION_TOOLS: &[&str] = &[
    "Glob",
    "AskUserQuestion",
    "EnterPlanMode",
    "ExitPlanMode",
    "ExitWorktree",
    "TodoWrite",
    "ToolSearch",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskUpdate",
    "TaskOutput",
    "TaskStop",
    "ListAgents",
    "SendMessage",
    "ScheduleWakeup",
    "CronCreate",
    "CronDelete",
    "CronList",
    "ListMcpResourcesTool",
    "ReadMcpResourceTool",
];

pub(super) fn call(tool: &str, id: Option<String>, input: Value) -> ToolCall {
    let operations = Vec::from_iter(operation(tool, &input));
    ToolCall { tool: tool.to_owned(), id, input, operations, has_no_result_event: false }
}

fn operation(tool: &str, input: &Value) -> Option<Operation> {
    let text = |field: &str| input[field].as_str().map(str::to_owned);
    Some(match tool {
        "Bash" | "Monitor" if let Some(command) = text("command") => Operation::Shell(command),
        "Bash" | "" => return None,
        "Monitor" => Operation::send(input["ws"]["url"].as_str()?, input),
        "PowerShell" => Operation::PowerShell(text("command")?),
        "Read" => Operation::Read(text("file_path")?),
        "Grep" => Operation::Search {
            path: text("path"),
            glob: text("glob"),
            shows_content: input["output_mode"] == "content",
        },
        "Write" => {
            Operation::Write { path: text("file_path")?, content: text("content").unwrap_or_default() }
        }
        "Edit" | "MultiEdit" => {
            let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
            Operation::Edit {
                path: text("file_path")?,
                replacements: edits.iter().map(replacement).collect(),
            }
        }
        "NotebookEdit" => {
            let source = text("new_source").filter(|_| input["cell_type"] != "markdown");
            Operation::NotebookCell { path: text("notebook_path")?, source: source.unwrap_or_default() }
        }
        "WebFetch" => Operation::send(&text("url")?, input),
        "WebSearch" => Operation::send(tool, input),
        "Agent" | "Task" => Operation::Delegate,
        _ if SESSION_TOOLS.contains(&tool) => return None,
        _ => Operation::external(tool, input),
    })
}

/// Whether a tool's response is text from outside that the model will read.
pub(super) fn shows_outside_text(tool: &str) -> bool {
    const TOOLS: [&str; 8] =
        ["Bash", "PowerShell", "Read", "Grep", "WebFetch", "TaskOutput", "BashOutput", "ReadMcpResourceTool"];
    TOOLS.contains(&tool) || tool.starts_with("mcp__")
}

pub(super) fn goes_on_in_background(response: &Value) -> bool {
    response["backgroundTaskId"].is_string() || response["taskId"].is_string() || response["isAsync"] == true
}

fn replacement(edit: &Value) -> Replacement {
    let text = |field: &str| edit[field].as_str().unwrap_or_default().to_owned();
    Replacement { old: text("old_string"), new: text("new_string"), everywhere: edit["replace_all"] == true }
}
