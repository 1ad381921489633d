//! Codex's transcripts, which it calls rollouts: one JSON record a line, and a file for each thread.
//!
//! Most things are recorded twice. A `response_item` is what the model saw, and is the only trace of a call that was
//! denied. An `event_msg` is what happened, and is the only trace of a call made by a script in code mode, and the
//! only record that tells a typed prompt from other text in the user's role.

mod calls;
mod items;
mod rollbacks;
mod script;
mod session;
mod store;
mod thread;

use std::io;
use std::path::{Path, PathBuf};

use ccaudit_sys::files::real_path;

pub(super) use store::FILE_PREFIX;

use crate::Event;
use crate::transcript::lines::{Line, LineReader, parse_record};
use crate::transcript::{Entries, Kind, Lag, Transcripts};

pub(super) struct CodexTranscripts;

impl Transcripts for CodexTranscripts {
    fn matches_format(&self, first_line: &[u8]) -> bool {
        memchr::memmem::find(first_line, br#""session_meta""#).is_some()
    }

    fn entries(&self, transcript: &Path) -> io::Result<Entries> {
        Ok(Box::new(session::Threads::open(transcript)?))
    }

    fn entries_marking_rewinds(&self, transcript: &Path) -> io::Result<Entries> {
        Ok(Box::new(session::Threads::marking_rewinds(transcript)?))
    }

    fn command_output<'a>(&self, result: &'a str) -> &'a str {
        let parts = result.split_once("\nOutput:").filter(|_| result.starts_with("Chunk ID: "));
        parts.map_or(result, |(_, output)| output)
    }

    /// The file has caught up when it ends with the reply that a stop reports.
    fn lag(&self, transcript: &Path, event: &Event) -> Lag {
        let Some(stop) = event.stop() else { return Lag::Unknown };
        let Some(reported) = &stop.last_message else { return Lag::Unknown };
        match closing_reply(stop.subagent_transcript.as_deref().unwrap_or(transcript)) {
            Ok(Some(stored)) if reported.trim().ends_with(stored.trim()) => Lag::CaughtUp,
            _ => Lag::Behind,
        }
    }

    fn folder_in(&self, config_dir: &Path) -> PathBuf {
        config_dir.join("sessions")
    }

    fn is_session(&self, file: &Path) -> bool {
        store::Header::read(file).is_ok_and(|header| !header.is_subagent)
    }

    fn without_superseded(&self, sessions: Vec<PathBuf>) -> Vec<PathBuf> {
        store::latest_of_each_thread(sessions)
    }

    fn session_id(&self, transcript: &Path) -> Option<String> {
        store::Header::read(transcript).ok()?.id
    }

    fn ran_in(&self, transcript: &Path, folder: &Path) -> bool {
        let cwd = store::Header::read(transcript).ok().and_then(|header| header.cwd);
        cwd.is_some_and(|cwd| real_path(Path::new(&cwd)) == real_path(folder))
    }

    fn instruction_files(&self) -> &'static [&'static str] {
        &["AGENTS.override.md", "AGENTS.md"]
    }
}

/// The last reply, unless a prompt or a call has followed it.
fn closing_reply(file: &Path) -> io::Result<Option<String>> {
    let mut lines = LineReader::open_tail(file)?;
    let (mut thread, mut reply) = (thread::Thread::default(), None);
    while let Some(line) = lines.next_line(parse_record)? {
        let Line::Parsed(record) = line else { continue };
        for entry in thread.read(&record) {
            match entry.kind {
                Kind::Reply => reply = Some(entry.text),
                Kind::Prompt => reply = None,
                // Not at any call: a script's command may end, and so be recorded, after the reply.
                Kind::ToolResult | Kind::ToolError if !entry.is_hidden_from_model => reply = None,
                _ => {}
            }
        }
    }
    Ok(reply)
}
