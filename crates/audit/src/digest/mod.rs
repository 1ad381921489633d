//! A turn or a session in a few kilobytes, so that a judge can usually answer without fetching the history.

mod layout;
mod quote;
mod read;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use ccaudit_agent::Event;

pub(crate) use layout::Layout;
pub(crate) use quote::sent_bytes;

use crate::judge_options::Scope;

/// The parts of a transcript that a judge may be shown. All text is redacted and cut to size.
#[derive(Debug, Default)]
pub(crate) struct Digest {
    /// The items in order. From earlier turns, only the user's messages and the last reply are kept.
    items: Vec<Item>,
    /// The path and the latest text of each instruction file.
    instruction_files: Vec<(String, String)>,
    /// The transcript may lack the latest prompt and calls.
    pub(crate) is_behind: bool,
    pub(crate) subject: Subject,
    /// How many of the user's turns it covers.
    pub(crate) turns: usize,
    pub(crate) activity: Activity,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Subject {
    #[default]
    Turn,
    Session,
    Subagent,
}

/// What the covered tool calls did, as far as their inputs show.
#[derive(Debug, Default)]
pub(crate) struct Activity {
    pub(crate) calls: usize,
    /// The files that a tool wrote, moved or deleted, unless it failed. A path is relative only if the agent's folder
    /// is unknown.
    pub(crate) edited_files: BTreeSet<PathBuf>,
    /// An edit touched a test that lies in a source file.
    pub(crate) has_edited_inline_test: bool,
    /// There was a command, or another call that does not say which files it changes.
    pub(crate) has_opaque_call: bool,
    pub(crate) has_command_naming_test: bool,
}

#[derive(Debug)]
struct Item {
    /// The entry's number in `get_history`. An instruction file has none.
    entry: Option<usize>,
    role: Role,
    /// The speaker, or the name of a tool. It never holds free text from the transcript.
    label: String,
    /// What was said; or a call's command, file or input.
    text: String,
    /// A call's output, or the lines of an edit.
    detail: String,
    status: Option<Status>,
    /// The files whose content `detail` shows.
    files: Vec<PathBuf>,
    /// The item is from before the turn or subagent that the digest covers.
    is_earlier: bool,
    /// A call of a subagent that works for the agent under audit.
    is_subagents: bool,
}

impl Item {
    fn new(entry: Option<usize>, role: Role, label: &str, text: String) -> Self {
        let (label, detail) = (label.to_owned(), String::new());
        Self {
            entry,
            role,
            label,
            text,
            detail,
            status: None,
            files: Vec::new(),
            is_earlier: false,
            is_subagents: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    User,
    Reply,
    LastMessage,
    Notice,
    Command,
    Edit,
    /// A read or a search, whose output is left to the history.
    Read,
    OtherCall,
    InstructionFile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    NoResult,
    Succeeded,
    Failed,
    InBackground,
}

/// Reads the transcript once for all the checks of a run.
#[derive(Default)]
pub struct Digests {
    of_turn: OnceCell<Result<Digest, String>>,
    of_session: OnceCell<Result<Digest, String>>,
}

impl Digests {
    pub(crate) fn get(&self, transcript: &Path, event: Option<&Event>, scope: Scope) -> io::Result<&Digest> {
        let cell = match scope {
            Scope::Turn => &self.of_turn,
            Scope::Session => &self.of_session,
        };
        let digest =
            cell.get_or_init(|| read::digest(transcript, event, scope).map_err(|error| error.to_string()));
        digest.as_ref().map_err(|cause| io::Error::other(format!("cannot read the transcript: {cause}")))
    }
}
