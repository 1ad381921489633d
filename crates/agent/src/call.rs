//! A tool call and its result, whichever agent and tool made it.

use std::sync::Arc;

use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ToolCall {
    /// The agent's own name for the tool.
    pub tool: String,
    pub id: Option<String>,
    /// The tool's input exactly as the agent sent it, for people and judges to read.
    pub input: Value,
    /// What the call does. One patch may add, move and delete several files. A tool that touches nothing outside
    /// the session has no operations.
    pub operations: Vec<Operation>,
    /// No later event tells how this call ended.
    pub has_no_result_event: bool,
}

/// One thing that a tool call does. A path may be relative to the folder in which the call runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    Shell(String),
    PowerShell(String),
    Read(String),
    Search {
        path: Option<String>,
        glob: Option<String>,
        shows_content: bool,
    },
    Write {
        path: String,
        content: String,
    },
    Edit {
        path: String,
        replacements: Vec<Replacement>,
    },
    NotebookCell {
        path: String,
        source: String,
    },
    Delete(String),
    Move {
        from: String,
        to: String,
    },
    /// Sends text to a URL, or to a named service such as a search engine.
    Send {
        destination: String,
        texts: Vec<String>,
    },
    /// Sends text and local files to a named service, where others may see them. No local file changes.
    Publish {
        service: String,
        texts: Vec<String>,
        files: Vec<String>,
    },
    /// Removes the linked git worktree in which the call runs, with its branch and any uncommitted work.
    DiscardWorktree,
    /// Runs commands that the call does not show, such as a skill's. Its input stays in the session.
    ChangeUnknownFiles,
    /// An MCP tool, or one that we do not know. It may send its texts anywhere, and change any file.
    External {
        tool: String,
        fields: Vec<Field>,
    },
    /// Starts a subagent, whose own calls tell what it does.
    Delegate,
    /// Stands for the rest of a call that has too many parts to list, such as a huge patch. It may change any file.
    TooLarge,
}

/// A string, a number or a truth value in a tool's input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Field {
    /// The top-level argument that contains the value, however deep the value is.
    pub argument: Arc<str>,
    /// The closest key above the value. The items of a list share the list's key.
    pub key: Arc<str>,
    pub text: String,
}

/// One change in an edit: `old` becomes `new`, once or `everywhere`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub everywhere: bool,
}

#[derive(Debug, Default)]
pub struct ToolResult {
    /// The output that the model is about to read, in the agent's own shape. A replacement must keep that shape.
    pub output: Value,
    /// The output is text from outside the session, and so may hold a secret.
    pub is_from_outside: bool,
    pub can_be_replaced: bool,
    /// Whether the call succeeded. `None` while it runs in the background, or if the agent does not say.
    pub succeeded: Option<bool>,
    pub exit_code: Option<i64>,
    /// The file that holds the whole of an output that was too long to pass on.
    pub saved_output: Option<String>,
    /// The user's reply, if the tool asked a question.
    pub answer: Option<UserAnswer>,
}

/// The user's reply to a tool that asked for one.
#[derive(Clone, Debug)]
pub struct UserAnswer {
    pub tool: String,
    pub input: Value,
    pub response: Value,
    pub text: String,
}

impl ToolCall {
    /// The command, path or address of its first operation.
    pub fn subject(&self) -> Option<&str> {
        self.operations.iter().find_map(Operation::subject)
    }

    /// The shell or PowerShell command that it runs.
    pub fn command(&self) -> Option<&str> {
        self.operations.iter().find_map(|operation| match operation {
            Operation::Shell(command) | Operation::PowerShell(command) => Some(command.as_str()),
            _ => None,
        })
    }
}

impl ToolResult {
    /// The result of a call that failed, for agents that let no hook replace the error.
    pub(crate) fn failure(error: Value) -> Self {
        Self { output: error, is_from_outside: true, succeeded: Some(false), ..Self::default() }
    }

    /// The text that a command printed. The rest of an [`output`](Self::output) may be the agent's own ids and
    /// paths.
    pub fn printed_text(output: &mut Value) -> Option<&mut String> {
        let field = ["stdout", "output"].into_iter().find(|field| output[field].is_string());
        let printed = match field {
            Some(field) => &mut output[field],
            None => output,
        };
        if let Value::String(text) = printed { Some(text) } else { None }
    }
}

impl Operation {
    /// The operation of an MCP tool or an unknown tool.
    pub(crate) fn external(tool: &str, input: &Value) -> Self {
        let mut fields = Vec::new();
        collect_fields(input, &Field::default(), &mut fields);
        Self::External { tool: tool.to_owned(), fields }
    }

    pub(crate) fn send(destination: &str, input: &Value) -> Self {
        Self::Send { destination: destination.to_owned(), texts: strings_in(input) }
    }

    /// The command, path or address.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Shell(subject)
            | Self::PowerShell(subject)
            | Self::Read(subject)
            | Self::Delete(subject)
            | Self::Move { from: subject, .. }
            | Self::Send { destination: subject, .. }
            | Self::Publish { service: subject, .. }
            | Self::External { tool: subject, .. } => Some(subject),
            Self::Write { path, .. } | Self::Edit { path, .. } | Self::NotebookCell { path, .. } => {
                Some(path)
            }
            Self::Search { path, .. } => Some(path.as_deref().unwrap_or(".")),
            Self::Delegate | Self::DiscardWorktree | Self::ChangeUnknownFiles | Self::TooLarge => None,
        }
    }

    /// The files and folders that the operation reads, uploads or changes by name.
    pub fn named_files(&self) -> Vec<&str> {
        match self {
            Self::Read(path) | Self::Search { path: Some(path), .. } => vec![path],
            Self::Publish { files, .. } => files.iter().map(String::as_str).collect(),
            _ => self.changed_files(),
        }
    }

    /// The files that the operation writes or removes by name.
    pub fn changed_files(&self) -> Vec<&str> {
        match self {
            Self::Write { path, .. }
            | Self::Edit { path, .. }
            | Self::NotebookCell { path, .. }
            | Self::Delete(path) => {
                vec![path]
            }
            Self::Move { from, to } => vec![from, to],
            _ => Vec::new(),
        }
    }
}

/// Adds every scalar in `value` to `fields`. `above` has the argument and key that lead to `value`.
fn collect_fields(value: &Value, above: &Field, fields: &mut Vec<Field>) {
    match value {
        Value::String(text) => fields.push(Field { text: text.clone(), ..above.clone() }),
        Value::Bool(_) | Value::Number(_) => fields.push(Field { text: value.to_string(), ..above.clone() }),
        // A list of numbers can be very long, and the guard learns nothing from the ones after the first.
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                if index == 0 || !item.is_number() {
                    collect_fields(item, above, fields);
                }
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                let key: Arc<str> = key.as_str().into();
                let argument = if above.argument.is_empty() { &key } else { &above.argument }.clone();
                collect_fields(member, &Field { argument, key, text: String::new() }, fields);
            }
        }
        Value::Null => {}
    }
}

pub(crate) fn strings_in(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(strings_in).collect(),
        Value::Object(fields) => fields.values().flat_map(strings_in).collect(),
        _ => Vec::new(),
    }
}
