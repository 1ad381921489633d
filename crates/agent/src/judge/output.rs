//! What came of a judge's run.

use std::fmt;

use serde_json::Value;

pub struct Output {
    pub answer: Result<Answer, JudgeError>,
    pub cost_usd: Option<f64>,
    /// Every tool call that it tried.
    pub tool_uses: Vec<ToolUse>,
    /// What it printed on standard error for a person to read.
    pub stderr: String,
    /// The lines that are no message, such as those of a wrapper script.
    pub other_stdout: String,
}

/// What a run that ended well had to say.
#[derive(Debug)]
pub struct Answer {
    pub text: String,
    /// It fits the request's schema.
    pub structured: Option<Value>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum JudgeError {
    /// Standard error usually says why.
    NoResult,
    OverBudget,
    /// The answer is JSON, and breaks the schema in this way.
    Malformed(String),
    Reported(String),
}

/// A way in which a run found something out. Paths may be relative.
#[derive(Debug, PartialEq, Eq)]
pub enum ToolUse {
    ReadFile(String),
    Search {
        path: String,
        /// As ripgrep reads them, when run in `path`.
        globs: Vec<String>,
    },
    ListFiles {
        path: String,
        pattern: String,
    },
    /// A command that the agent knows to be read-only, and whose files the guard had it name one by one.
    Shell(String),
    /// A command that the agent did not run.
    Refused(String),
    /// Any command at all, run from this folder in a sandbox.
    Sandboxed {
        line: String,
        folder: String,
    },
    McpServer,
    Unknown,
}

impl Output {
    pub(crate) fn empty(stderr: String) -> Self {
        let answer = Err(JudgeError::NoResult);
        Self { answer, cost_usd: None, tool_uses: Vec::new(), stderr, other_stdout: String::new() }
    }
}

impl fmt::Display for JudgeError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::NoResult => "it gave no result",
            Self::OverBudget => "it reached its budget",
            Self::Malformed(cause) | Self::Reported(cause) => cause,
        })
    }
}
