//! A whole session in order, whichever agent wrote it.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::time::SystemTime;

use super::pending::Pending;
use super::{Entries, Entry, Kind, Transcripts};
use crate::{AGENTS, DEFAULT_AGENT, Event};

/// Enough of a transcript's first line to tell whose it is.
const SNIFFED_BYTES: u64 = 4096;

pub struct Session {
    pub format: &'static dyn Transcripts,
    stored: Entries,
    tools_by_call: HashMap<String, String>,
    pending: Pending,
    missing: VecDeque<Entry>,
    turn: usize,
}

impl Session {
    /// With an `event`, what it reports and the file still lacks comes last.
    pub fn open(transcript: &Path, event: Option<&Event>) -> io::Result<Self> {
        let mut first_line = Vec::new();
        BufReader::new(fs_err::File::open(transcript)?)
            .take(SNIFFED_BYTES)
            .read_until(b'\n', &mut first_line)?;
        let mut formats = AGENTS.iter().filter_map(|agent| agent.transcripts());
        let format = formats.find(|format| format.is_own(&first_line)).or(DEFAULT_AGENT.transcripts());
        let format = format.ok_or(io::ErrorKind::Unsupported)?;
        Ok(Self {
            format,
            stored: Box::new(format.entries(transcript)?.fuse()),
            tools_by_call: HashMap::new(),
            pending: event.map(Pending::of).unwrap_or_default(),
            missing: VecDeque::new(),
            turn: 0,
        })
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
        self.pending.observe(&entry);
        self.turn += usize::from(entry.kind == Kind::Prompt && entry.agent.is_none());
        entry.turn = self.turn.max(1);
        match (&entry.call_id, &entry.tool) {
            (Some(call), Some(tool)) => _ = self.tools_by_call.insert(call.clone(), tool.clone()),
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

/// The time of a transcript's first entry. A fork has the same as the session that it was copied from.
pub fn start_time(transcript: &Path) -> Option<SystemTime> {
    Session::open(transcript, None).ok()?.map_while(Result::ok).find_map(|entry| entry.time)
}
