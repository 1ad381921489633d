//! The calls since the last checkpoint, from all of a project's sessions, in the order of their hooks.

use std::io;
use std::time::Duration;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::json_lines::{self, Lines};
use crate::listing::Listing;
use crate::store::Locked;
use crate::{Change, FilePath, Moment};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Note {
    CallBegan(Call),
    /// With what became of the paths that it named.
    CallEnded {
        key: String,
        time: Moment,
        changes: Vec<Change>,
    },
    /// Also ends the turn's calls that were refused or interrupted, of which no hook tells.
    TurnEnded {
        turn: String,
        time: Moment,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Call {
    /// The id of its step.
    pub(crate) id: String,
    /// Joins the hook before the call with the one after it.
    pub(crate) key: String,
    /// The name of its turn's file.
    pub(crate) turn: String,
    pub(crate) time: Moment,
    /// Not redacted yet, which would slow every call.
    pub(crate) command: String,
    /// A command may change any file. An edit changes only those that it names.
    pub(crate) may_change_any_file: bool,
    /// It is known to change files that it does not name, so a checkpoint follows it.
    #[serde(rename = "is_sweeping")]
    pub(crate) changes_unnamed_files: bool,
    /// The named paths, before the call.
    pub(crate) files: Listing,
    /// Those of them that stand for all that is, or will be, in them.
    pub(crate) folders: Vec<FilePath>,
    pub(crate) outside_effects: Vec<String>,
}

pub(crate) struct CallLog(fs_err::File);

impl Locked<'_> {
    pub(crate) fn call_log(&self) -> io::Result<CallLog> {
        json_lines::open(&self.store.dir.join("calls")).map(CallLog)
    }
}

impl CallLog {
    pub(crate) fn add(&self, notes: &[Note]) -> io::Result<()> {
        json_lines::append(&self.0, notes)
    }

    pub(crate) fn sync(&self) -> io::Result<()> {
        ccaudit_sys::files::sync(self.0.path())
    }

    pub(crate) fn is_empty(&self) -> io::Result<bool> {
        Ok(self.0.metadata()?.len() == 0)
    }

    pub(crate) fn notes(&self) -> io::Result<Lines<Note>> {
        json_lines::read(&self.0)
    }

    /// The latest call with this key, unless it has ended.
    pub(crate) fn running_call(&self, key: &str) -> io::Result<Option<Call>> {
        let text = json_lines::read_bytes(&self.0)?;
        let line = text.lines().rfind(|line| line.contains_str(key));
        Ok(match line.and_then(|line| serde_json::from_slice(line).ok()) {
            Some(Note::CallBegan(call)) => Some(call),
            _ => None,
        })
    }

    /// Whether the last note is the start of a command, as it always is if no hook runs after calls. One that began
    /// a moment ago does not count: it is of the same batch of parallel calls, and has not run yet.
    pub(crate) fn ends_with_unfinished_command(&self) -> io::Result<bool> {
        if Moment::from(self.0.metadata()?.modified()?).age() < Duration::from_millis(100) {
            return Ok(false);
        }
        let text = json_lines::read_bytes(&self.0)?;
        let last = text.lines().next_back().and_then(|line| serde_json::from_slice(line).ok());
        Ok(matches!(last, Some(Note::CallBegan(call)) if call.may_change_any_file))
    }

    /// Empties it of all but the calls that are still running.
    pub(crate) fn restart(&self, running: Vec<Call>) -> io::Result<()> {
        json_lines::truncate(&self.0, 0)?;
        self.add(&running.into_iter().map(Note::CallBegan).collect::<Vec<_>>())
    }
}
