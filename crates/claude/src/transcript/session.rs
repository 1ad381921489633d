use std::collections::{HashMap, VecDeque};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use fs_err::File;
use serde_json::Value;

use super::lag::Pending;
use super::{Entry, Kind, read_line};
use crate::HookEvent;

const BUFFER_BYTES: usize = 256 * 1024;

struct Subagent {
    id: String,
    file: PathBuf,
    started_by_call: Option<String>,
}

struct Conversation {
    file: BufReader<File>,
    agent: Option<String>,
    ready: VecDeque<Entry>,
}

/// A whole session in order, with each subagent's work right after the call that started it.
pub struct Session {
    /// The main conversation, then the subagents that are being read.
    open: Vec<Conversation>,
    unread_subagents: Vec<Subagent>,
    tools_by_call: HashMap<String, String>,
    pending: Pending,
    missing: VecDeque<Entry>,
    turn: usize,
    line: Vec<u8>,
}

impl Session {
    /// With an `event`, what it reports and the file still lacks comes last.
    pub fn open(transcript: &Path, event: Option<&HookEvent>) -> io::Result<Self> {
        let mut session = Self {
            open: Vec::new(),
            unread_subagents: subagents(&transcript.with_extension("").join("subagents")),
            tools_by_call: HashMap::new(),
            pending: event.map(Pending::of).unwrap_or_default(),
            missing: VecDeque::new(),
            turn: 0,
            line: Vec::new(),
        };
        session.enter(transcript, None)?;
        Ok(session)
    }

    fn enter(&mut self, file: &Path, agent: Option<String>) -> io::Result<()> {
        let file = BufReader::with_capacity(BUFFER_BYTES, File::open(file)?);
        self.open.push(Conversation { file, agent, ready: VecDeque::new() });
        Ok(())
    }

    fn enter_subagent(&mut self, index: usize) -> io::Result<()> {
        let subagent = self.unread_subagents.remove(index);
        self.enter(&subagent.file, Some(subagent.id))
    }

    fn next_stored(&mut self) -> io::Result<Option<Entry>> {
        loop {
            let Some(conversation) = self.open.last_mut() else {
                // A subagent that no call claims is still part of the session.
                if self.unread_subagents.is_empty() {
                    return Ok(None);
                }
                self.enter_subagent(0)?;
                continue;
            };
            if let Some(entry) = conversation.ready.pop_front() {
                return Ok(Some(Entry { agent: conversation.agent.clone(), ..entry }));
            }
            match read_line(&mut conversation.file, &mut self.line)? {
                Some(entries) => conversation.ready = entries.into(),
                None => drop(self.open.pop()),
            }
        }
    }

    fn advance(&mut self) -> io::Result<Option<Entry>> {
        let mut entry = match self.next_stored()? {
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
            (Some(call), Some(tool)) => {
                self.tools_by_call.insert(call.clone(), tool.clone());
                if let Some(index) =
                    self.unread_subagents.iter().position(|it| it.started_by_call == entry.call_id)
                {
                    self.enter_subagent(index)?;
                }
            }
            (Some(call), None) => entry.tool = self.tools_by_call.get(call).cloned(),
            (None, _) => {}
        }
        // Any tool can return a field called `answers`; only this one speaks for the user.
        if entry.kind == Kind::Answer && entry.tool.as_deref() != Some("AskUserQuestion") {
            return self.advance();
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

fn subagents(folder: &Path) -> Vec<Subagent> {
    let mut found = Vec::new();
    for item in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let (file, name) = (item.path(), item.file_name());
        if item.file_type().is_ok_and(|kind| kind.is_dir()) {
            found.extend(subagents(&file));
        } else if let Some(id) =
            name.to_str().and_then(|name| name.strip_prefix("agent-")?.strip_suffix(".jsonl"))
        {
            let meta = std::fs::read(file.with_extension("meta.json")).unwrap_or_default();
            let meta: Value = crate::json::parse(&meta).unwrap_or_default();
            let started_by_call = meta["toolUseId"].as_str().map(str::to_owned);
            found.push(Subagent { id: id.to_owned(), file, started_by_call });
        }
    }
    found.sort_by(|a, b| a.file.cmp(&b.file));
    found
}
