//! The calls since the last checkpoint, from all of a project's sessions, in the order of their hooks.

use std::io;
use std::time::Duration;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::json_lines::{self, Lines};
use crate::listing::Listing;
use crate::store::Locked;
use crate::{Change, FilePath, Moment};

/// Every checkpoint empties the log, so only a damaged one grows this large.
const MAX_SEARCHED_BYTES: u64 = 64 << 20;
/// Calls that begin within this time of each other are one batch of parallel calls.
const PARALLEL_CALLS_WINDOW: Duration = Duration::from_millis(100);

/// One line of the log.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LogRecord {
    CallBegan(Call),
    /// `changes` are those to the paths that the call named.
    CallEnded {
        key: String,
        time: Moment,
        changes: Vec<Change>,
    },
    /// Also ends the turn's calls that were refused or interrupted, for which no hook runs.
    TurnEnded {
        turn: String,
        time: Moment,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Call {
    /// The id of the call's step.
    pub(crate) id: String,
    /// Joins the hook before the call with the one after it.
    pub(crate) key: String,
    /// The name of the turn's file.
    #[serde(deserialize_with = "crate::turn_name::read")]
    pub(crate) turn: String,
    pub(crate) time: Moment,
    /// Not redacted until the next checkpoint, because redacting would slow every call.
    pub(crate) command: String,
    /// A command may change any file. An edit changes only those that it names.
    pub(crate) may_change_any_file: bool,
    /// The call is known to change files that it does not name, as `git reset --hard` does, so a checkpoint follows it.
    #[serde(rename = "is_sweeping")]
    pub(crate) changes_unnamed_files: bool,
    /// The named paths, before the call.
    pub(crate) files: Listing,
    /// The named paths that are or may become folders. Everything in them counts as named.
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
    pub(crate) fn add(&self, records: &[LogRecord]) -> io::Result<()> {
        json_lines::append(&self.0, records)
    }

    pub(crate) fn sync(&self) -> io::Result<()> {
        ccaudit_sys::files::sync(self.0.path())
    }

    pub(crate) fn is_empty(&self) -> io::Result<bool> {
        Ok(self.0.metadata()?.len() == 0)
    }

    pub(crate) fn records(&self) -> io::Result<Lines<LogRecord>> {
        json_lines::read(&self.0)
    }

    /// The latest call with this key, unless it has ended.
    pub(crate) fn running_call(&self, key: &str) -> io::Result<Option<Call>> {
        let text = json_lines::read_end(&self.0, MAX_SEARCHED_BYTES)?;
        let line = text.lines().rfind(|line| line.contains_str(key));
        Ok(match line.and_then(|line| serde_json::from_slice(line).ok()) {
            Some(LogRecord::CallBegan(call)) => Some(call),
            _ => None,
        })
    }

    /// Whether the last record is the start of a command, as it always is if no hook runs after calls. One that began
    /// a moment ago does not count: it is of the same batch of parallel calls, and has not run yet.
    pub(crate) fn ends_with_unfinished_command(&self) -> io::Result<bool> {
        if Moment::from(self.0.metadata()?.modified()?).age() < PARALLEL_CALLS_WINDOW {
            return Ok(false);
        }
        let text = json_lines::read_end(&self.0, MAX_SEARCHED_BYTES)?;
        let last = text.lines().next_back().and_then(|line| serde_json::from_slice(line).ok());
        Ok(matches!(last, Some(LogRecord::CallBegan(call)) if call.may_change_any_file))
    }

    /// Empties the log, except for the calls that are still running.
    pub(crate) fn restart(&self, running: Vec<Call>) -> io::Result<()> {
        json_lines::truncate(&self.0, 0)?;
        self.add(&running.into_iter().map(LogRecord::CallBegan).collect::<Vec<_>>())
    }
}
