//! Joins a session's file and its subagents' files into one stream.

use std::collections::{HashSet, VecDeque};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use fs_err::File;
use serde_json::Value;

use super::record;
use crate::transcript::{Entry, Kind, read_line};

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

pub(super) struct Conversations {
    /// The main conversation, then the subagents that are being read.
    open: Vec<Conversation>,
    unread_subagents: Vec<Subagent>,
    /// The ids of the calls that asked the user a question.
    questions: HashSet<String>,
    line: Vec<u8>,
}

impl Conversations {
    pub(super) fn open(transcript: &Path) -> io::Result<Self> {
        let mut session = Self {
            open: Vec::new(),
            unread_subagents: subagents(&transcript.with_extension("").join("subagents")),
            questions: HashSet::new(),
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
            match read_line(&mut conversation.file, &mut self.line, record::entries)? {
                Some(entries) => conversation.ready = entries.into(),
                None => drop(self.open.pop()),
            }
        }
    }

    fn advance(&mut self) -> io::Result<Option<Entry>> {
        while let Some(entry) = self.next_stored()? {
            let call = entry.call_id.as_deref().unwrap_or_default();
            if entry.kind == Kind::ToolCall && !call.is_empty() {
                if entry.tool.as_deref() == Some("AskUserQuestion") {
                    self.questions.insert(call.to_owned());
                }
                if let Some(index) =
                    self.unread_subagents.iter().position(|it| it.started_by_call == entry.call_id)
                {
                    self.enter_subagent(index)?;
                }
            }
            // Any tool can return a field called `answers`; only a question speaks for the user.
            if entry.kind != Kind::Answer || self.questions.contains(call) {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }
}

impl Iterator for Conversations {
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
