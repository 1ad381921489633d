//! What a tool call does, whichever tool makes it.

use serde_json::Value;

use crate::HookEvent;

pub const SHELL_TOOLS: [&str; 3] = ["Bash", "Monitor", "PowerShell"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToolCall<'a> {
    Shell(&'a str),
    PowerShell(&'a str),
    Read(&'a str),
    Search {
        path: Option<&'a str>,
        glob: Option<&'a str>,
        shows_content: bool,
    },
    Write {
        path: &'a str,
        content: &'a str,
    },
    Edit {
        path: &'a str,
        replacements: Vec<Replacement<'a>>,
    },
    NotebookCell {
        path: &'a str,
        source: &'a str,
    },
    /// Text that leaves for a URL or, by its name, an MCP tool or a search engine.
    Remote {
        destination: &'a str,
        texts: Vec<&'a str>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub everywhere: bool,
}

impl<'a> ToolCall<'a> {
    /// The command, path or address.
    pub fn subject(&self) -> &'a str {
        match self {
            Self::Shell(subject)
            | Self::PowerShell(subject)
            | Self::Read(subject)
            | Self::Remote { destination: subject, .. } => subject,
            Self::Write { path, .. } | Self::Edit { path, .. } | Self::NotebookCell { path, .. } => path,
            Self::Search { path, .. } => path.unwrap_or("."),
        }
    }
}

impl HookEvent {
    /// `None` for a tool that touches nothing outside the session, or that we do not know.
    pub fn tool_call(&self) -> Option<ToolCall<'_>> {
        let (tool, input) = (self.tool_name()?, self.tool_input()?);
        let text = |field: &str| input[field].as_str();
        let remote = |destination| ToolCall::Remote { destination, texts: strings(input) };
        Some(match tool {
            "Bash" | "Monitor" if let Some(command) = text("command") => ToolCall::Shell(command),
            "Monitor" => remote(input["ws"]["url"].as_str()?),
            "PowerShell" => ToolCall::PowerShell(text("command")?),
            "Read" => ToolCall::Read(text("file_path")?),
            "Grep" => ToolCall::Search {
                path: text("path"),
                glob: text("glob"),
                shows_content: input["output_mode"] == "content",
            },
            "Write" => {
                ToolCall::Write { path: text("file_path")?, content: text("content").unwrap_or_default() }
            }
            "Edit" | "MultiEdit" => {
                let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
                ToolCall::Edit {
                    path: text("file_path")?,
                    replacements: edits.iter().map(replacement).collect(),
                }
            }
            "NotebookEdit" => {
                let source = text("new_source").filter(|_| input["cell_type"] != "markdown");
                ToolCall::NotebookCell { path: text("notebook_path")?, source: source.unwrap_or_default() }
            }
            "WebFetch" => remote(text("url")?),
            _ if tool == "WebSearch" || tool.starts_with("mcp__") => remote(tool),
            _ => return None,
        })
    }

    /// Whether the tool's response is text from outside that the model will read.
    pub fn shows_output(&self) -> bool {
        const TOOLS: [&str; 8] = [
            "Bash",
            "PowerShell",
            "Read",
            "Grep",
            "WebFetch",
            "TaskOutput",
            "BashOutput",
            "ReadMcpResourceTool",
        ];
        self.tool_name().is_some_and(|tool| TOOLS.contains(&tool) || tool.starts_with("mcp__"))
    }

    /// Whether the call has returned while its command goes on in the background.
    pub fn is_still_running(&self) -> bool {
        self.tool_response().is_some_and(goes_on_in_background)
    }

    /// Of a command that failed.
    pub fn exit_code(&self) -> Option<i64> {
        self.tool_error()?.lines().next()?.strip_prefix("Exit code ")?.parse().ok()
    }

    /// The file that holds the whole of an output that was too long to pass on.
    pub fn saved_output(&self) -> Option<&str> {
        self.tool_response()?["persistedOutputPath"].as_str()
    }
}

pub(crate) fn goes_on_in_background(response: &Value) -> bool {
    response["backgroundTaskId"].is_string() || response["taskId"].is_string() || response["isAsync"] == true
}

fn replacement(edit: &Value) -> Replacement<'_> {
    let text = |field: &str| edit[field].as_str().unwrap_or_default();
    Replacement { old: text("old_string"), new: text("new_string"), everywhere: edit["replace_all"] == true }
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
