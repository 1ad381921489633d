//! A whole session in order, whichever agent wrote it.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::lines::read_first_line;
use super::pending::Pending;
use super::{Entries, Entry, Kind, Transcripts, too_many};
use crate::{AGENTS, DEFAULT_AGENT, Event};

/// Enough of a transcript's first line to tell whose it is.
const SNIFFED_BYTES: u64 = 4096;
/// Readers remember something of each call. A session that runs for days makes some tens of thousands.
const MAX_CALLS: usize = 200_000;

const REWOUND: &str = "The user rewound the conversation to here. What was undone is left out, though files that it \
    changed may still be changed.";

pub struct Session {
    pub format: &'static dyn Transcripts,
    file: PathBuf,
    stored: Entries,
    calls: usize,
    tools_by_call: HashMap<String, String>,
    pending: Pending,
    missing: VecDeque<Entry>,
    turn: usize,
}

impl Session {
    /// The conversation as it stands, with a notice in place of what the user rewound away. With an `event`, what
    /// it reports and the file still lacks comes last.
    pub fn open(transcript: &Path, event: Option<&Event>) -> io::Result<Self> {
        let format = Self::format_of(transcript)?;
        let file = transcript.to_owned();
        // The pass that finds rewinds waits for the first entry, since some callers only want the format.
        let entries = std::iter::once_with(move || format.entries_marking_rewinds(&file))
            .flat_map(|opened| opened.unwrap_or_else(|error| Box::new(std::iter::once(Err(error)))));
        Ok(Self::new(format, transcript, without_rewound(Box::new(entries)), event))
    }

    /// Every entry, including those that were rewound away, since a rewound call has still run.
    pub fn open_with_rewound(transcript: &Path) -> io::Result<Self> {
        let format = Self::format_of(transcript)?;
        Ok(Self::new(format, transcript, format.entries(transcript)?, None))
    }

    fn format_of(transcript: &Path) -> io::Result<&'static dyn Transcripts> {
        let first_line = read_first_line(transcript, SNIFFED_BYTES)?;
        let mut formats = AGENTS.iter().filter_map(|agent| agent.transcripts());
        let format =
            formats.find(|format| format.matches_format(&first_line)).or(DEFAULT_AGENT.transcripts());
        Ok(format.ok_or(io::ErrorKind::Unsupported)?)
    }

    fn new(
        format: &'static dyn Transcripts,
        transcript: &Path,
        stored: Entries,
        event: Option<&Event>,
    ) -> Self {
        Self {
            format,
            file: transcript.to_owned(),
            stored: Box::new(stored.fuse()),
            calls: 0,
            tools_by_call: HashMap::new(),
            pending: event.map(Pending::of).unwrap_or_default(),
            missing: VecDeque::new(),
            turn: 0,
        }
    }

    fn advance(&mut self) -> io::Result<Option<Entry>> {
        let mut entry = match self.stored.next().transpose()? {
            Some(entry) => entry,
            None => {
                self.missing.extend(self.pending.take_missing());
                let Some(entry) = self.missing.pop_front() else { return Ok(None) };
                entry
            }
        };
        self.calls += usize::from(entry.kind == Kind::ToolCall);
        if self.calls > MAX_CALLS {
            (self.stored, self.pending) = (Box::new(std::iter::empty()), Pending::default());
            self.missing.clear();
            return Err(too_many(&self.file, MAX_CALLS, "tool calls"));
        }
        self.pending.observe(&entry);
        if entry.kind == Kind::Prompt && entry.agent.is_none() {
            self.turn += 1;
        }
        entry.turn = self.turn.max(1);
        match (&entry.call_id, &entry.tool) {
            (Some(call), Some(tool)) => {
                self.tools_by_call.insert(call.clone(), tool.clone());
            }
            (Some(call), None) => entry.tool = self.tools_by_call.get(call).cloned(),
            (None, _) => {}
        }
        Ok(Some(entry))
    }
}

impl Iterator for Session {
    type Item = io::Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().transpose()
    }
}

/// Drops rewound entries. A rewound stretch with calls leaves a notice, since their effects may remain. An
/// instruction file is kept, since the agent loads it again and may not record that.
fn without_rewound(entries: Entries) -> Entries {
    let mut has_notice = false;
    Box::new(entries.filter_map(move |entry| match entry {
        Ok(entry) if entry.is_rewound && entry.kind == Kind::InstructionFile => {
            Some(Ok(Entry { is_rewound: false, ..entry }))
        }
        Ok(entry) if entry.is_rewound => {
            let is_first_call = entry.kind == Kind::ToolCall && !has_notice;
            has_notice |= is_first_call;
            is_first_call.then(|| Ok(Entry::new(Kind::Notice, REWOUND)))
        }
        other => {
            has_notice = false;
            Some(other)
        }
    }))
}

/// The time of a transcript's first entry. A fork has the same as the session that it was copied from.
pub fn start_time(transcript: &Path) -> Option<SystemTime> {
    Session::open_with_rewound(transcript).ok()?.map_while(Result::ok).find_map(|entry| entry.time)
}
