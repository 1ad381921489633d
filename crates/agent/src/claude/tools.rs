//! What each of Claude Code's tools does. To add a tool, add its name to [`TOOLS`].

use serde_json::Value;

use crate::call::strings_in;
use crate::{Operation, Replacement, ToolCall};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ToolKind {
    Shell,
    /// Watches a command or a WebSocket. Its output reaches the model without passing through a hook.
    Monitor,
    PowerShell,
    Read,
    Search,
    Write,
    Edit,
    EditNotebook,
    Fetch,
    SearchWeb,
    /// Sends its input, and the files that it names, to claude.ai or an MCP server.
    Publish,
    /// Hands a script, or the file that holds one, to many subagents.
    Workflow,
    /// Starts a subagent, here or on a remote machine.
    Delegate,
    /// Writes to a subagent or another session, which may be on another machine.
    SendMessage,
    ExitWorktree,
    /// Runs the user's own commands, such as a skill's, which may change any file.
    RunUsersCommands,
    /// Sends nothing, but shows the model text from outside the session.
    Receive,
    /// Changes no file, sends nothing off the machine, and shows the model nothing from outside.
    StayInSession,
}

/// A tool that is missing here is treated like an MCP tool.
const TOOLS: &[(ToolKind, &[&str])] = &[
    (ToolKind::Shell, &["Bash"]),
    (ToolKind::Monitor, &["Monitor"]),
    (ToolKind::PowerShell, &["PowerShell"]),
    (ToolKind::Read, &["Read"]),
    (ToolKind::Search, &["Grep"]),
    (ToolKind::Write, &["Write"]),
    (ToolKind::Edit, &["Edit", "MultiEdit"]),
    (ToolKind::EditNotebook, &["NotebookEdit"]),
    (ToolKind::Fetch, &["WebFetch"]),
    (ToolKind::SearchWeb, &["WebSearch"]),
    (
        ToolKind::Publish,
        &[
            "Artifact",
            "DesignSync",
            "ListMcpResourcesTool",
            "Projects",
            "ProposeSkills",
            "PushNotification",
            "ReadMcpResourceDirTool",
            "ReadMcpResourceTool",
            "RemoteTrigger",
            "SendFeedback",
            "SendFile",
            "SendUserFile",
            "SendUserMessage",
        ],
    ),
    (ToolKind::Workflow, &["Workflow"]),
    (ToolKind::Delegate, &["Agent", "Task"]),
    (ToolKind::SendMessage, &["SendMessage"]),
    (ToolKind::Receive, &["BashOutput", "LSP", "ReadNotifications", "TaskOutput"]),
    (ToolKind::ExitWorktree, &["ExitWorktree"]),
    (ToolKind::RunUsersCommands, &["EnterWorktree", "Skill"]),
    (
        ToolKind::StayInSession,
        &[
            "AskUserQuestion",
            "CronCreate",
            "CronDelete",
            "CronList",
            "DeferredToolPlaceholder",
            "EnterPlanMode",
            "ExitPlanMode",
            "Glob",
            "KillShell",
            "ListAgents",
            "OfferChromeSetup",
            "ProposeGoal",
            "RefreshMcpTools",
            "ReportFindings",
            "ScheduleWakeup",
            "ShowOnboardingRolePicker",
            "StructuredOutput",
            "TaskCreate",
            "TaskGet",
            "TaskList",
            "TaskStop",
            "TaskUpdate",
            "TodoWrite",
            "ToolSearch",
            "WaitForMcpServers",
        ],
    ),
];

/// The fields in which a tool that publishes names local files, alone or in a list.
const UPLOAD_FIELDS: [&str; 6] =
    ["file_path", "file_paths", "local_path", "files", "attachments", "scriptPath"];

fn tool_kind(tool: &str) -> Option<ToolKind> {
    TOOLS.iter().find(|(_, names)| names.contains(&tool)).map(|(tool_kind, _)| *tool_kind)
}

pub fn is_known_tool(tool: &str) -> bool {
    tool_kind(tool).is_some()
}

/// Whether the tool's subject is a command.
pub fn is_shell_tool(tool: &str) -> bool {
    matches!(tool_kind(tool), Some(ToolKind::Shell | ToolKind::Monitor | ToolKind::PowerShell))
}

pub(super) fn call(tool: &str, id: Option<String>, input: Value) -> ToolCall {
    let operations = match tool_kind(tool) {
        Some(ToolKind::Workflow) => vec![publish(tool, &input), Operation::ChangeUnknownFiles],
        Some(ToolKind::Publish) if input["out_dir"].is_string() => {
            vec![publish(tool, &input), Operation::ChangeUnknownFiles]
        }
        Some(ToolKind::Delegate) if input["isolation"] == "remote" => {
            vec![publish(tool, &input), Operation::Delegate]
        }
        Some(tool_kind) => Vec::from_iter(operation(tool_kind, tool, &input)),
        None if tool.is_empty() => Vec::new(),
        None => vec![Operation::external(tool, &input)],
    };
    ToolCall { tool: tool.to_owned(), id, input, operations, has_no_result_event: false }
}

/// `None` for a call that does nothing outside the session, or that lacks a field without which it cannot run.
fn operation(tool_kind: ToolKind, tool: &str, input: &Value) -> Option<Operation> {
    let text = |field: &str| input[field].as_str().map(str::to_owned);
    Some(match tool_kind {
        ToolKind::Shell => Operation::Shell(text("command")?),
        ToolKind::Monitor => match text("command") {
            Some(command) => Operation::Shell(command),
            None => Operation::send(input["ws"]["url"].as_str()?, input),
        },
        ToolKind::PowerShell => Operation::PowerShell(text("command")?),
        ToolKind::Read => Operation::Read(text("file_path")?),
        ToolKind::Search => Operation::Search {
            path: text("path"),
            glob: text("glob"),
            shows_content: input["output_mode"] == "content",
        },
        ToolKind::Write => {
            Operation::Write { path: text("file_path")?, content: text("content").unwrap_or_default() }
        }
        ToolKind::Edit => {
            let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
            Operation::Edit {
                path: text("file_path")?,
                replacements: edits.iter().map(replacement).collect(),
            }
        }
        ToolKind::EditNotebook => {
            let source = text("new_source").filter(|_| input["cell_type"] != "markdown");
            Operation::NotebookCell { path: text("notebook_path")?, source: source.unwrap_or_default() }
        }
        ToolKind::Fetch => Operation::send(&text("url")?, input),
        ToolKind::SearchWeb => Operation::send(tool, input),
        ToolKind::Publish | ToolKind::Workflow => publish(tool, input),
        ToolKind::Delegate => Operation::Delegate,
        ToolKind::SendMessage if input["to"] == "main" => return None,
        ToolKind::SendMessage => publish(tool, input),
        ToolKind::RunUsersCommands => Operation::ChangeUnknownFiles,
        ToolKind::ExitWorktree if discards_work(input) => Operation::DiscardWorktree,
        ToolKind::ExitWorktree | ToolKind::Receive | ToolKind::StayInSession => return None,
    })
}

fn publish(tool: &str, input: &Value) -> Operation {
    let files = UPLOAD_FIELDS.iter().flat_map(|field| strings_in(&input[field])).collect();
    Operation::Publish { service: tool.to_owned(), texts: strings_in(input), files }
}

/// Without `discard_changes`, Claude Code itself refuses to remove a worktree that holds work.
fn discards_work(input: &Value) -> bool {
    input["action"] != "keep" && (input["discard_changes"] == true || input["discard_changes"] == "true")
}

/// Whether a tool's response is text from outside that the model will read.
pub(super) fn shows_outside_text(tool: &str) -> bool {
    tool_kind(tool).is_none_or(|tool_kind| {
        matches!(
            tool_kind,
            ToolKind::Shell
                | ToolKind::PowerShell
                | ToolKind::Read
                | ToolKind::Search
                | ToolKind::Fetch
                | ToolKind::SearchWeb
                | ToolKind::Publish
                | ToolKind::Workflow
                | ToolKind::Receive
        )
    })
}

pub(super) fn runs_in_background(response: &Value) -> bool {
    response["backgroundTaskId"].is_string() || response["taskId"].is_string() || response["isAsync"] == true
}

fn replacement(edit: &Value) -> Replacement {
    let text = |field: &str| edit[field].as_str().unwrap_or_default().to_owned();
    Replacement { old: text("old_string"), new: text("new_string"), everywhere: edit["replace_all"] == true }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn no_tool_has_two_meanings() {
        for (listed, names) in TOOLS {
            for name in *names {
                assert_eq!(tool_kind(name), Some(*listed), "{name}");
            }
        }
    }

    #[test]
    fn each_call_has_its_operations() {
        let owned = |texts: &[&str]| texts.iter().map(|text| (*text).to_owned()).collect::<Vec<_>>();
        let published = |service: &str, texts, files| Operation::Publish {
            service: service.to_owned(),
            texts: owned(texts),
            files: owned(files),
        };
        let external = |tool: &str| {
            let field = crate::Field { argument: "key".into(), key: "key".into(), text: "x".into() };
            Operation::External { tool: tool.to_owned(), fields: vec![field] }
        };
        for (tool, input, operations) in [
            ("Monitor", json!({ "command": "make" }), vec![Operation::Shell("make".into())]),
            (
                "Artifact",
                json!({ "file_paths": ["a", "b"] }),
                vec![published("Artifact", &["a", "b"], &["a", "b"])],
            ),
            (
                "Projects",
                json!({ "path": "doc", "local_path": "a" }),
                vec![published("Projects", &["doc", "a"], &["a"])],
            ),
            (
                "RemoteTrigger",
                json!({ "body": { "prompt": "x" } }),
                vec![published("RemoteTrigger", &["x"], &[])],
            ),
            (
                "Workflow",
                json!({ "scriptPath": "a" }),
                vec![published("Workflow", &["a"], &["a"]), Operation::ChangeUnknownFiles],
            ),
            (
                "ExitWorktree",
                json!({ "action": "remove", "discard_changes": true }),
                vec![Operation::DiscardWorktree],
            ),
            ("ExitWorktree", json!({ "action": "keep", "discard_changes": true }), vec![]),
            ("ExitWorktree", json!({ "action": "remove" }), vec![]),
            ("Agent", json!({ "prompt": "x" }), vec![Operation::Delegate]),
            (
                "Agent",
                json!({ "isolation": "remote" }),
                vec![published("Agent", &["remote"], &[]), Operation::Delegate],
            ),
            ("SendMessage", json!({ "to": "main", "message": "x" }), vec![]),
            ("SendMessage", json!({ "to": "peer" }), vec![published("SendMessage", &["peer"], &[])]),
            (
                "Artifact",
                json!({ "out_dir": "a" }),
                vec![published("Artifact", &["a"], &[]), Operation::ChangeUnknownFiles],
            ),
            ("Skill", json!({ "skill": "x" }), vec![Operation::ChangeUnknownFiles]),
            ("TodoWrite", json!({ "todos": ["x"] }), vec![]),
            ("mcp__notes__lookup", json!({ "key": "x" }), vec![external("mcp__notes__lookup")]),
            ("NextYearsTool", json!({ "key": "x" }), vec![external("NextYearsTool")]),
        ] {
            assert_eq!(call(tool, None, input).operations, operations, "{tool}");
        }
    }
}
