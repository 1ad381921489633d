//! Joins a session's file, the files that it was forked from and its subagents' files into one stream.

use std::collections::{HashSet, VecDeque};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::rollbacks::rolled_back_lines;
use super::store::{Header, find_thread};
use super::thread::Thread;
use crate::transcript::lines::{Line, LineReader, open_buffered, parse_record};
use crate::transcript::{Entry, Kind};

struct OpenFile {
    path: PathBuf,
    lines: LineReader,
    /// The records that belong to this session.
    ordinals: Range<u64>,
    /// The records after `ordinals` belong to this session too, but the user rewound them away.
    is_reverted: bool,
    thread_id: Option<String>,
    rolled_back_lines: Vec<Range<usize>>,
    next_line: usize,
    /// Whether the latest record was rewound away. A subagent is rewound if the call that started it was.
    is_rewound: bool,
    agent: Option<String>,
    thread: Thread,
    ready: VecDeque<Entry>,
}

impl OpenFile {
    /// Puts the entries of the next line into `ready`. Returns `false` at the end of the file.
    fn read_line(&mut self) -> io::Result<bool> {
        let number = self.next_line;
        self.next_line += 1;
        let next_rollback = self.rolled_back_lines.partition_point(|lines| lines.end <= number);
        self.is_rewound =
            self.rolled_back_lines.get(next_rollback).is_some_and(|lines| lines.contains(&number));
        match self.lines.next_line(parse_record::<Value>)? {
            None => return Ok(false),
            Some(Line::Skipped(notice)) => self.ready.push_back(*notice),
            Some(Line::Parsed(record)) => {
                let ordinal = record["ordinal"].as_u64();
                let is_undone =
                    self.is_reverted && ordinal.is_some_and(|ordinal| ordinal >= self.ordinals.end);
                self.is_rewound |= is_undone;
                if is_undone || ordinal.is_none_or(|ordinal| self.ordinals.contains(&ordinal)) {
                    self.ready = self.thread.read(&record).into();
                }
            }
        }
        Ok(true)
    }
}

#[derive(Default)]
pub(super) struct Threads {
    /// A stack of files, of which the last is being read.
    open: Vec<OpenFile>,
    /// Each file is read once, even if files name each other in a circle.
    entered: HashSet<PathBuf>,
    marks_rewinds: bool,
}

impl Threads {
    pub(super) fn open(transcript: &Path) -> io::Result<Self> {
        Self::default().starting_at(transcript)
    }

    pub(super) fn marking_rewinds(transcript: &Path) -> io::Result<Self> {
        Self { marks_rewinds: true, ..Self::default() }.starting_at(transcript)
    }

    fn starting_at(mut self, transcript: &Path) -> io::Result<Self> {
        self.enter(transcript.to_owned(), None, u64::MAX)?;
        Ok(self)
    }

    fn enter(&mut self, path: PathBuf, agent: Option<String>, end: u64) -> io::Result<()> {
        if !self.entered.insert(path.clone()) {
            return Ok(());
        }
        let header = Header::read(&path)?;

        self.open.push(OpenFile {
            lines: LineReader::open(&path)?,
            is_reverted: self.open.last().is_some_and(|later| later.thread_id == header.id),
            thread_id: header.id,
            rolled_back_lines: if self.marks_rewinds {
                rolled_back_lines(open_buffered(&path)?)?
            } else {
                Vec::new()
            },
            next_line: 0,
            is_rewound: false,
            ordinals: header.first_own_ordinal..end,
            agent,
            thread: Thread::default(),
            ready: VecDeque::new(),
            path,
        });
        match header.base {
            Some((parent, fork_point)) if !header.is_subagent => self.enter_thread(&parent, None, fork_point),
            _ => Ok(()),
        }
    }

    /// Goes on with another thread's file. A missing one leaves a notice, so that the gap is not taken for silence.
    fn enter_thread(&mut self, id: &str, agent: Option<String>, end: u64) -> io::Result<()> {
        let Some(current) = self.open.last_mut() else { return Ok(()) };
        match find_thread(&current.path, id) {
            Some(path) => self.enter(path, agent, end),
            None => {
                let text = format!("The part of this session that is in thread {id} was not found.");
                current.ready.push_back(Entry::new(Kind::Notice, text));
                Ok(())
            }
        }
    }

    fn advance(&mut self) -> io::Result<Option<Entry>> {
        while let Some(file) = self.open.last_mut() {
            if let Some(entry) = file.ready.pop_front() {
                let agent = file.agent.clone();
                let is_rewound = self.marks_rewinds && self.open.iter().any(|file| file.is_rewound);
                return Ok(Some(Entry { agent, is_rewound, ..entry }));
            }
            if let Some(subagent) = file.thread.started_subagents.pop() {
                self.enter_thread(&subagent, Some(subagent.clone()), u64::MAX)?;
                continue;
            }
            if !file.read_line()? {
                self.open.pop();
            }
        }
        Ok(None)
    }
}

impl Iterator for Threads {
    type Item = io::Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().transpose()
    }
}
