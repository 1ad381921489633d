//! The result of a judge's run.

use std::fmt;

use serde_json::Value;

pub struct Output {
    pub answer: Result<Answer, JudgeError>,
    pub cost_usd: Option<f64>,
    /// Every tool call that the judge tried. The verdict cache uses these to find what a verdict depends on.
    pub tool_uses: Vec<ToolUse>,
    /// The part of standard error that is meant for a person.
    pub stderr: String,
    /// The lines of standard output that are not the agent's messages, such as those of a wrapper script.
    pub other_stdout: String,
}

/// The answer of a run that ended normally.
#[derive(Debug)]
pub struct Answer {
    pub text: String,
    /// The answer as JSON that fits the request's schema.
    pub structured: Option<Value>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum JudgeError {
    /// The run printed no result. Standard error usually says why.
    NoResult,
    OverBudget,
    /// The answer is JSON, and breaks the schema in this way.
    Malformed(String),
    /// The agent reported this error, or is too old to be a judge.
    Reported(String),
}

/// A tool call by which a judge read something. Paths may be relative.
#[derive(Debug, PartialEq, Eq)]
pub enum ToolUse {
    ReadFile(String),
    Search {
        path: String,
        /// Globs as ripgrep interprets them when it runs in `path`.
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
