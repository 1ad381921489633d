//! Joins a session's file and its subagents' files into one stream.

use std::collections::{HashSet, VecDeque};
use std::io;
use std::path::{Path, PathBuf};

use super::links::LinkReader;
use super::queue::Queue;
use super::record::{self, Parsed};
use super::rewinds::{self, Id};
use super::store::{self, Subagent};
use crate::transcript::lines::{Line, LineReader};
use crate::transcript::{Entry, Kind};

struct Conversation {
    lines: LineReader,
    agent: Option<String>,
    /// A session's own file may hold its subagents' records too.
    is_subagents_file: bool,
    /// Whether the latest record was rewound away. A subagent is rewound if the call that started it was.
    is_rewound: bool,
    ready: VecDeque<Entry>,
}

pub(super) struct Conversations {
    transcript: PathBuf,
    /// The main conversation, then the subagents that are being read.
    open: Vec<Conversation>,
    unread_subagents: Vec<Subagent>,
    entered_subagents: HashSet<String>,
    /// The records read so far. Branching writes records again, and a subagent's file may repeat its parent's.
    seen: HashSet<Id>,
    abandoned: HashSet<Id>,
    links: LinkReader,
    queue: Queue,
    /// The ids of the calls that asked the user a question.
    questions: HashSet<String>,
}

impl Conversations {
    pub(super) fn open(transcript: &Path) -> io::Result<Self> {
        let main = Conversation {
            lines: LineReader::open(transcript)?,
            agent: None,
            is_subagents_file: store::subagent_id(transcript).is_some(),
            is_rewound: false,
            ready: VecDeque::new(),
        };
        Ok(Self {
            transcript: transcript.to_owned(),
            open: vec![main],
            unread_subagents: store::subagents_below(&transcript.with_extension("").join("subagents")),
            entered_subagents: HashSet::new(),
            seen: HashSet::new(),
            abandoned: HashSet::new(),
            links: LinkReader::new(),
            queue: Queue::default(),
            questions: HashSet::new(),
        })
    }

    pub(super) fn marking_rewinds(transcript: &Path) -> io::Result<Self> {
        let abandoned = rewinds::abandoned(transcript, store::subagent_id(transcript).is_some())?;
        Ok(Self { abandoned, ..Self::open(transcript)? })
    }

    fn enter(&mut self, subagent: Subagent) -> io::Result<()> {
        if self.entered_subagents.insert(subagent.id.clone()) {
            self.open.push(Conversation {
                lines: LineReader::open(&subagent.file)?,
                agent: Some(subagent.id),
                is_subagents_file: true,
                is_rewound: self.open.last().is_some_and(|parent| parent.is_rewound),
                ready: VecDeque::new(),
            });
        }
        Ok(())
    }

    fn take_unread(&mut self, is_wanted: impl Fn(&Subagent) -> bool) -> Option<Subagent> {
        let index = self.unread_subagents.iter().position(is_wanted)?;
        Some(self.unread_subagents.remove(index))
    }

    fn next_stored(&mut self) -> io::Result<Option<Entry>> {
        loop {
            let Some(conversation) = self.open.last_mut() else {
                // A subagent that no call claims is still part of the session.
                let Some(subagent) = self.take_unread(|_| true) else { return Ok(None) };
                self.enter(subagent)?;
                continue;
            };
            if let Some(entry) = conversation.ready.pop_front() {
                let agent = conversation.agent.clone().or(entry.agent);
                return Ok(Some(Entry { agent, is_rewound: conversation.is_rewound, ..entry }));
            }
            // Parsing takes most of the time, so notes and repeated records are skipped before it.
            let parse_if_new = |line: &[u8]| {
                let is_skipped = self.links.is_note(line)
                    || self.links.quick_uuid(line).is_some_and(|uuid| self.seen.contains(&Id::of(uuid)));
                (!is_skipped).then(|| record::parse(line))
            };
            match conversation.lines.next_line(parse_if_new)? {
                Some(Line::Parsed(Some(record))) => self.add(record)?,
                Some(Line::Parsed(None)) => {}
                Some(Line::Skipped(notice)) => conversation.ready.push_back(*notice),
                None => {
                    let is_main = conversation.agent.is_none();
                    self.open.pop();
                    if is_main {
                        self.unread_subagents.extend(store::subagents_beside(&self.transcript));
                    }
                }
            }
        }
    }

    fn add(&mut self, record: Parsed) -> io::Result<()> {
        let Some(conversation) = self.open.last_mut() else { return Ok(()) };
        let id = record.uuid.as_deref().map(Id::of);
        if id.is_some_and(|id| !self.seen.insert(id)) {
            return Ok(());
        }
        let inline_subagent = record.side_chain.filter(|_| !conversation.is_subagents_file);
        let is_main = conversation.agent.is_none() && inline_subagent.is_none();
        if is_main {
            if let Some(id) = id {
                conversation.is_rewound = self.abandoned.contains(&id);
            }
            if let Some(release) = record.release {
                self.queue.note_release(release);
            }
            if let Some(change) = record.queue_change {
                conversation.ready.extend(self.queue.change(change));
            }
        }
        for entry in record.entries {
            if is_main {
                conversation.ready.extend(self.queue.before(&entry));
            }
            conversation.ready.push_back(Entry { agent: inline_subagent.clone(), ..entry });
        }
        // Older releases link a subagent only to its result, so its work comes just before that.
        let subagent = record.reporting_subagent.and_then(|id| {
            self.take_unread(|subagent| subagent.id == id)
                .or_else(|| store::subagent_beside(&self.transcript, &id))
        });
        if let Some(subagent) = subagent {
            self.enter(subagent)?;
        }
        Ok(())
    }

    fn advance(&mut self) -> io::Result<Option<Entry>> {
        while let Some(entry) = self.next_stored()? {
            let call = entry.call_id.as_deref().unwrap_or_default();
            if entry.kind == Kind::ToolCall && !call.is_empty() {
                if entry.tool.as_deref() == Some("AskUserQuestion") {
                    self.questions.insert(call.to_owned());
                }
                if let Some(subagent) = self.take_unread(|subagent| subagent.started_by_call == entry.call_id)
                {
                    self.enter(subagent)?;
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
