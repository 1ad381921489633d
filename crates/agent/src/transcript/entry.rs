//! One thing that was said or done in a session.

use std::time::SystemTime;

use crate::{Operation, ToolCall};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Starts a turn. In a subagent it is the task that the parent gave.
    Prompt,
    /// Typed while a turn was running.
    MidTurnPrompt,
    /// A slash command or `!` shell command that the user typed.
    UserCommand,
    /// What a slash command or a skill expanded to.
    CommandText,
    /// The user's answers to the agent's questions.
    Answer,
    /// What the user typed when refusing or approving a plan or a tool call.
    Feedback,
    Reply,
    ToolCall,
    ToolResult,
    ToolError,
    /// From the agent itself: hook feedback, interruptions, ended tasks, compaction.
    Notice,
    /// A file of instructions that was loaded, such as CLAUDE.md or AGENTS.md.
    InstructionFile,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub kind: Kind,
    pub text: String,
    /// The number of the turn, counting the user's prompts from 1.
    pub turn: usize,
    /// The subagent in whose conversation this happened.
    pub agent: Option<String>,
    pub tool: Option<String>,
    /// Joins a tool's result to its call.
    pub call_id: Option<String>,
    pub path: Option<String>,
    /// The agent's folder at the time.
    pub cwd: Option<String>,
    pub time: Option<SystemTime>,
    /// For a tool's result: the call has returned, but its work continues in the background.
    pub is_still_running: bool,
    /// For a result or a notice: the model never saw this text, because only its script did or a hook replaced it.
    pub is_hidden_from_model: bool,
    /// For a result: the file with the whole output, when `text` has only its start.
    pub saved_output: Option<String>,
    /// The user went back to before this entry. A [`Session`](super::Session) gives out none that is marked.
    pub is_rewound: bool,
    /// For a notice: the id of the call whose background work has ended.
    pub ended_call_id: Option<String>,
    /// For a call: what the call does.
    pub operations: Vec<Operation>,
}

impl Entry {
    pub(crate) fn of_call(call: ToolCall) -> Self {
        Self {
            tool: Some(call.tool).filter(|tool| !tool.is_empty()),
            call_id: call.id,
            operations: call.operations,
            ..Self::new(Kind::ToolCall, call.input.to_string())
        }
    }

    pub fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self {
            kind,
            text: text.into(),
            turn: 0,
            agent: None,
            tool: None,
            call_id: None,
            path: None,
            cwd: None,
            time: None,
            is_still_running: false,
            is_hidden_from_model: false,
            saved_output: None,
            is_rewound: false,
            ended_call_id: None,
            operations: Vec::new(),
        }
    }
}
