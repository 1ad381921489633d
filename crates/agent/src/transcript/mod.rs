//! Reads a session's transcript as a stream of what was said and done.

mod actions;
mod entry;
mod large_record;
pub(crate) mod lines;
pub(crate) mod pending;
mod session;
mod store;

use std::io;
use std::path::{Path, PathBuf};

pub use actions::{Action, Actions, Effect, FileAccess};
pub use entry::{Entry, Kind};

pub use session::{Session, start_time};
pub use store::{all, below, by_id, folders, latest};

use crate::Event;

pub type Entries = Box<dyn Iterator<Item = io::Result<Entry>>>;

/// The error for a transcript that has more of something than can be remembered in 256 MB.
pub(crate) fn too_many(transcript: &Path, limit: usize, things: &str) -> io::Error {
    let message = format!("`{}` has more than the limit of {limit} {things}", transcript.display());
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}

/// One agent's way of storing sessions.
pub trait Transcripts: Sync {
    /// Whether a file that starts with these bytes is in this format.
    fn matches_format(&self, first_line: &[u8]) -> bool;

    /// The entries in order, with each subagent's work right after the call that started it. [`Session`] numbers
    /// their turns, and gives each result the name of its tool.
    fn entries(&self, transcript: &Path) -> io::Result<Entries>;

    /// The same entries, with those that the user rewound away marked. Finding them takes a pass over the file.
    fn entries_marking_rewinds(&self, transcript: &Path) -> io::Result<Entries> {
        self.entries(transcript)
    }

    /// A command's output without the agent's header and footer, which would fill a short excerpt.
    fn command_output<'a>(&self, result: &'a str) -> &'a str {
        result
    }

    /// Whether the file already holds all that came before this event.
    fn lag(&self, transcript: &Path, event: &Event) -> Lag;

    /// Whether a subagent still works in the background, so that another stop will follow. Only needed for an agent
    /// whose stop event does not say.
    fn has_running_subagent(&self, _transcript: &Path) -> bool {
        false
    }

    /// The folder in and below which the sessions lie.
    fn folder_in(&self, config_dir: &Path) -> PathBuf;

    /// Whether a `.jsonl` file in that folder is a session, and not a subagent's part of one or something else.
    fn is_session(&self, _file: &Path) -> bool {
        true
    }

    /// Drops the files that a newer file continues, for an agent that moves a session to a new file.
    fn without_superseded(&self, sessions: Vec<PathBuf>) -> Vec<PathBuf> {
        sessions
    }

    fn session_id(&self, transcript: &Path) -> Option<String>;

    fn ran_in(&self, transcript: &Path, folder: &Path) -> bool;

    /// The files in which a project keeps its instructions for this agent.
    fn instruction_files(&self) -> &'static [&'static str];
}

/// Whether a transcript has caught up with a hook event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lag {
    CaughtUp,
    /// The file lacks records that came before the event. Waiting may help.
    Behind,
    /// The event gives nothing to compare the file with.
    Unknown,
}

/// How far the transcript that an event names is behind the event.
pub fn lag(transcript: &Path, event: &Event) -> Lag {
    event.agent.transcripts().map_or(Lag::Unknown, |format| format.lag(transcript, event))
}
