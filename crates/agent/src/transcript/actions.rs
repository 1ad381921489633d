//! The calls in a session that may have changed files, with where and when each ran.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Entry, Kind, Session};
use crate::Operation;

/// Once the commands come to this size, each further one counts as a call that may have changed anything.
const MAX_COMMAND_BYTES: usize = 32 << 20;

/// How a call may have changed files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// A tool wrote, moved or deleted these files.
    Edit(Vec<PathBuf>),
    /// A line of bash.
    Command(String),
    /// Any other call that could write.
    Unknown,
}

/// One call that may have changed files.
#[derive(Clone, Debug)]
pub struct Action {
    pub effect: Effect,
    /// The agent's folder when it made the call.
    pub cwd: Option<PathBuf>,
    pub subagent: Option<String>,
    /// The number of the turn, counting the user's prompts from 1.
    pub turn: usize,
    pub started: Option<SystemTime>,
    /// When the call ended. `None` if it may still be running, or if the transcript has no times.
    pub ended: Option<SystemTime>,
}

#[derive(Debug, Default)]
pub struct Actions {
    pub list: Vec<Action>,
    pub last_turn: usize,
    pub last_time: Option<SystemTime>,
}

/// What a shell command can do to files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileAccess {
    OnlyReads,
    MayWrite,
    /// The command leaves a process running, which may write after the command has returned.
    MayWriteLater,
}

impl Actions {
    pub fn read(transcript: &Path) -> io::Result<Self> {
        let mut reader = Reader::default();
        for entry in Session::open_with_rewound(transcript)? {
            reader.add(&entry?);
        }
        Ok(Self {
            list: reader.actions.into_iter().flatten().collect(),
            last_turn: reader.last_turn,
            last_time: reader.last_time,
        })
    }
}

#[derive(Default)]
struct Reader {
    /// `None` in place of a call that turned out to change nothing by itself.
    actions: Vec<Option<Action>>,
    /// The index in `actions` of each call that has no result yet, by the call's id.
    awaiting_result: HashMap<String, usize>,
    in_background: HashMap<String, usize>,
    command_bytes: usize,
    /// The call that the previous entry made to start a subagent, and who made it.
    delegation: Option<(usize, Option<String>)>,
    last_turn: usize,
    last_time: Option<SystemTime>,
}

impl Reader {
    fn add(&mut self, entry: &Entry) {
        self.last_turn = entry.turn;
        self.last_time = self.last_time.max(entry.time);
        // A subagent's entries follow the call that started it, and tell what it did.
        if let Some((index, parent)) = self.delegation.take()
            && entry.agent != parent
        {
            self.actions[index] = None;
        }
        match entry.kind {
            Kind::ToolCall => self.add_call(entry),
            Kind::ToolResult | Kind::ToolError => self.add_result(entry),
            Kind::Notice => {
                if let Some(index) = entry.ended_call_id.as_ref().and_then(|id| self.in_background.remove(id))
                {
                    self.end(index, entry.time);
                }
            }
            // A call that was cut off has no result, and is over by the next prompt.
            Kind::Prompt if entry.agent.is_none() => {
                for index in std::mem::take(&mut self.awaiting_result).into_values() {
                    self.end(index, entry.time);
                }
            }
            _ => {}
        }
    }

    fn add_call(&mut self, entry: &Entry) {
        let Some(mut effect) = effect_of(&entry.operations) else { return };
        if let Effect::Command(line) = &effect {
            self.command_bytes += line.len();
            if self.command_bytes > MAX_COMMAND_BYTES {
                effect = Effect::Unknown;
            }
        }
        let cwd = entry.cwd.as_ref().map(PathBuf::from);
        let index = self.actions.len();
        let subagent = entry.agent.clone();
        self.actions.push(Some(Action {
            effect,
            cwd,
            subagent,
            turn: entry.turn,
            started: entry.time,
            ended: None,
        }));
        if entry.operations.contains(&Operation::Delegate) {
            self.delegation = Some((index, entry.agent.clone()));
        }
        if let Some(id) = entry.call_id.clone() {
            self.awaiting_result.insert(id, index);
        }
    }

    fn add_result(&mut self, entry: &Entry) {
        let Some((id, index)) = entry.call_id.as_ref().and_then(|id| self.awaiting_result.remove_entry(id))
        else {
            return;
        };
        let is_edit =
            self.actions[index].as_ref().is_some_and(|action| matches!(action.effect, Effect::Edit(_)));
        if is_edit && entry.kind == Kind::ToolError {
            self.actions[index] = None;
        } else if entry.is_still_running {
            self.in_background.insert(id, index);
        } else {
            self.end(index, entry.time);
        }
    }

    fn end(&mut self, index: usize, time: Option<SystemTime>) {
        if let Some(action) = &mut self.actions[index] {
            action.ended = time;
        }
    }
}

/// `None` if the call changes no file.
fn effect_of(operations: &[Operation]) -> Option<Effect> {
    let (mut files, mut commands) = (Vec::new(), Vec::new());
    for operation in operations {
        match operation {
            Operation::Shell(command) => commands.push(command.as_str()),
            Operation::PowerShell(_)
            | Operation::External { .. }
            | Operation::Delegate
            | Operation::TooLarge
            | Operation::ChangeUnknownFiles => {
                return Some(Effect::Unknown);
            }
            _ => files.extend(operation.changed_files().into_iter().map(PathBuf::from)),
        }
    }
    match (files.is_empty(), commands.is_empty()) {
        (true, true) => None,
        (true, false) => Some(Effect::Command(commands.join("\n"))),
        (false, true) => Some(Effect::Edit(files)),
        (false, false) => Some(Effect::Unknown),
    }
}
