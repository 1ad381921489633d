//! What every agent's folder supplies.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;

use serde_json::Value;

use crate::borrowing::Borrowing;
use crate::claude::Claude;
use crate::codex::Codex;
use crate::copilot::Copilot;
use crate::cursor::Cursor;
use crate::judge::Judge;
use crate::payload::Payload;
use crate::protection::Protection;
use crate::transcript::Transcripts;
use crate::wiring::Wiring;
use crate::worktrees::Worktrees;
use crate::{Capabilities, Event, Reply};

pub const AGENTS: &[&dyn Agent] = &[&Claude, &Codex, &Copilot, &crate::gemini::Gemini, &Cursor];
/// The agent of a command or a hook entry that names none.
pub const DEFAULT_AGENT: &dyn Agent = &Claude;

pub trait Agent: Sync {
    /// As it is typed after `--agent`, and stored in the trail.
    fn name(&self) -> &'static str;

    /// As it is called in a sentence.
    fn title(&self) -> &'static str;

    fn capabilities(&self) -> &'static Capabilities;

    /// The files, settings and flags that the guard keeps any agent from using against this one's hooks.
    fn protection(&self) -> &'static Protection;

    /// The folder with the user's settings and sessions.
    fn config_dir(&self, environment: &dyn Environment) -> Option<PathBuf>;

    /// The variable that tells the commands which the agent runs their session's id.
    fn session_variable(&self) -> Option<&'static str> {
        None
    }

    /// `None` for an agent that keeps no worktrees inside the project.
    fn worktrees(&self) -> Option<&'static Worktrees> {
        None
    }

    /// Whether a payload bears this agent's own signs. Some agents run hooks that were written for another.
    fn has_sent(&self, payload: &Payload) -> bool;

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

/// The process's surroundings, which only the binary reads.
pub trait Environment {
    /// `None` if it is unset or empty.
    fn variable(&self, name: &str) -> Option<OsString>;

    fn home(&self) -> Option<PathBuf>;

    fn current_dir(&self) -> Option<PathBuf>;

    /// The file of the running ccaudit.
    fn own_program(&self) -> Option<PathBuf> {
        None
    }

    fn variable_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        self.variable(name).map(PathBuf::from)
    }
}

/// For an event that is read again later, away from the hook that received it.
pub struct NoEnvironment;

impl Environment for NoEnvironment {
    fn variable(&self, _: &str) -> Option<OsString> {
        None
    }

    fn home(&self) -> Option<PathBuf> {
        None
    }

    fn current_dir(&self) -> Option<PathBuf> {
        None
    }
}
