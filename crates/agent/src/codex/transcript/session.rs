//! Joins a session's file, the files that it was forked from and its subagents' files into one stream.

use std::collections::{HashSet, VecDeque};
use std::io::{self, BufReader};
use std::ops::Range;
use std::path::{Path, PathBuf};

use fs_err::File;
use serde_json::Value;

use super::store::{Header, find_thread};
use super::thread::Thread;
use crate::transcript::{Entry, Kind, open_file, read_line};

const BUFFER_BYTES: usize = 256 * 1024;

struct OpenFile {
    path: PathBuf,
    reader: BufReader<File>,
    /// The records that belong to this session.
    ordinals: Range<u64>,
    agent: Option<String>,
    thread: Thread,
    ready: VecDeque<Entry>,
}

#[derive(Default)]
pub(super) struct Threads {
    /// The last is being read, and the others wait for it.
    open: Vec<OpenFile>,
    /// Each file is read once, even if files name each other in a circle.
    entered: HashSet<PathBuf>,
    line: Vec<u8>,
}

impl Threads {
    pub(super) fn open(transcript: &Path) -> io::Result<Self> {
        let mut threads = Self::default();
        threads.enter(transcript.to_owned(), None, u64::MAX)?;
        Ok(threads)
    }

    fn enter(&mut self, path: PathBuf, agent: Option<String>, end: u64) -> io::Result<()> {
        if !self.entered.insert(path.clone()) {
            return Ok(());
        }
        let header = Header::read(&path)?;
        self.open.push(OpenFile {
            reader: BufReader::with_capacity(BUFFER_BYTES, open_file(&path)?),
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
                return Ok(Some(Entry { agent: file.agent.clone(), ..entry }));
            }
            if let Some(subagent) = file.thread.started_subagents.pop() {
                self.enter_thread(&subagent, Some(subagent.clone()), u64::MAX)?;
                continue;
            }
            let parse = |line: &[u8]| {
                let record: Value = crate::json::parse(line).unwrap_or_default();
                let is_own = record["ordinal"].as_u64().is_none_or(|it| file.ordinals.contains(&it));
                if is_own { file.thread.read(&record) } else { Vec::new() }
            };
            match read_line(&mut file.reader, &mut self.line, parse)? {
                Some(entries) => file.ready = entries.into(),
                None => drop(self.open.pop()),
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
