//! Coding agents, in one neutral model: an [`Event`] comes in, with its [`ToolCall`], and a [`Reply`] goes out.
//!
//! Each agent has a folder, and only that folder knows the agent's names and formats. Other code asks an
//! [`Agent`] what it can do, and never which one it is. Agents' data changes under us, so unknown events, fields
//! and records are ignored throughout.

pub mod borrowing;
pub mod bounded_json;
mod call;
mod capabilities;
pub mod claude;
mod codex;
mod copilot;
mod cursor;
mod environment;
mod event;
mod files;
mod gemini;
pub mod json;
pub mod judge;
mod patch;
mod payload;
pub mod protection;
pub mod questions;
mod reply;
pub mod transcript;
pub mod wiring;
pub mod worktrees;

use std::fmt;
use std::path::PathBuf;

use serde_json::Value;

use borrowing::Borrowing;
use judge::Judge;
use payload::Payload;
use protection::Protection;
use transcript::Transcripts;
use wiring::Wiring;
use worktrees::Worktrees;

pub use call::{Field, Operation, Replacement, ToolCall, ToolResult, UserAnswer};
pub use capabilities::Capabilities;
pub use environment::{Environment, NoEnvironment};
pub use event::{CutOff, Event, EventKind, Prompt, StartCause, Stop};
pub use reply::{AUDIT_REPLY_PREFIX, Reply, is_our_feedback};

pub const AGENTS: &[&dyn Agent] =
    &[&claude::Claude, &codex::Codex, &copilot::Copilot, &gemini::Gemini, &cursor::Cursor];
/// The agent of a command or a hook entry that names none.
pub const DEFAULT_AGENT: &dyn Agent = &claude::Claude;
/// The judge when the settings name none.
pub const DEFAULT_JUDGE: &dyn Judge = &claude::ClaudeJudge;

/// One coding agent. Each agent's folder implements this.
pub trait Agent: Sync {
    /// The name that is typed after `--agent`, and stored in the trail.
    fn name(&self) -> &'static str;

    /// The name for messages, such as "Claude Code".
    fn title(&self) -> &'static str;

    fn capabilities(&self) -> &'static Capabilities;

    /// The files, settings and flags that the guard keeps any agent from using against this one's hooks.
    fn protection(&self) -> &'static Protection;

    /// The folder with the user's settings and sessions.
    fn config_dir(&self, environment: &dyn Environment) -> Option<PathBuf>;

    /// The variable in which the agent passes the session's id to the commands that it runs.
    fn session_variable(&self) -> Option<&'static str> {
        None
    }

    /// `None` for an agent that keeps no worktrees inside the project.
    fn worktrees(&self) -> Option<&'static Worktrees> {
        None
    }

    /// Whether a payload has fields that only this agent sends. Some agents run hooks that were written for
    /// another.
    fn is_sender_of(&self, payload: &Payload) -> bool;

    fn read_event(&'static self, payload: Payload, environment: &dyn Environment) -> Event;

    /// The JSON that gives this reply its effect, or `None` for silence.
    fn write_reply(&self, reply: &Reply, event: &Event) -> Option<Value>;

    /// The agent's names for the events on which an audit can run.
    fn audit_events(&self) -> &'static [&'static str];

    /// `None` for an agent that `install` cannot set up.
    fn wiring(&self) -> Option<&'static dyn Wiring> {
        None
    }

    /// `None` for an agent that runs only the hooks that were written for it.
    fn borrowing(&self) -> Option<&'static dyn Borrowing> {
        None
    }

    fn transcripts(&self) -> Option<&'static dyn Transcripts>;

    /// `None` for an agent that cannot be the judge of a check.
    fn judge(&self) -> Option<&'static dyn Judge> {
        None
    }
}

impl fmt::Debug for dyn Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

pub fn agent_named(name: &str) -> Option<&'static dyn Agent> {
    AGENTS.iter().copied().find(|agent| agent.name().eq_ignore_ascii_case(name))
}
