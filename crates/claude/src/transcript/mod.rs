//! Reads a session's transcript as a stream of what was said and done.

mod actions;
mod lag;
mod record;
mod script;
mod session;
mod store;

use std::io::{self, BufRead, Read};
use std::time::SystemTime;

pub use actions::{Action, Actions, Effect, start_time};
pub use lag::has_caught_up;
pub use script::Script;
pub use session::Session;
pub use store::{below, by_id, folder_in, latest};

/// A longer line is skipped, with a notice in its place.
const MAX_RECORD_MIB: u64 = 64;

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
    /// From Claude Code itself: hook feedback, interruptions, ended tasks, compaction.
    Notice,
    /// A CLAUDE.md or rules file that was loaded.
    InstructionFile,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub kind: Kind,
    pub text: String,
    /// Counts the user's prompts from 1.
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
    /// Of a tool's result: the call has returned while its work goes on in the background.
    pub is_still_running: bool,
}

impl Entry {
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
        }
    }
}

/// The entries of the next line, or `None` at the end of the file.
fn read_line(file: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<Option<Vec<Entry>>> {
    line.clear();
    Ok(match file.by_ref().take(MAX_RECORD_MIB << 20).read_until(b'\n', line)? as u64 {
        0 => None,
        length if length == MAX_RECORD_MIB << 20 && !line.ends_with(b"\n") => {
            file.skip_until(b'\n')?;
            Some(vec![Entry::new(
                Kind::Notice,
                format!("A record of over {MAX_RECORD_MIB} MiB was left out."),
            )])
        }
        _ => Some(record::entries(line)),
    })
}
