//! Claude Code's transcripts: one JSON record a line, with a file for each subagent.

mod lag;
mod links;
mod queue;
mod record;
mod rewinds;
mod script;
mod session;
mod store;

use std::io;
use std::path::{Path, PathBuf};

pub use script::Script;

use crate::Event;
use crate::transcript::{Entries, Lag, Transcripts};

pub(super) struct ClaudeTranscripts;

impl Transcripts for ClaudeTranscripts {
    /// A transcript of Claude Code can start with any record, so this is the fallback for files that no other agent
    /// claims.
    fn matches_format(&self, _: &[u8]) -> bool {
        false
    }

    fn entries(&self, transcript: &Path) -> io::Result<Entries> {
        Ok(Box::new(session::Conversations::open(transcript)?))
    }

    fn entries_marking_rewinds(&self, transcript: &Path) -> io::Result<Entries> {
        Ok(Box::new(session::Conversations::marking_rewinds(transcript)?))
    }

    fn lag(&self, transcript: &Path, event: &Event) -> Lag {
        lag::measure(transcript, event)
    }

    fn folder_in(&self, config_dir: &Path) -> PathBuf {
        config_dir.join("projects")
    }

    fn is_session(&self, file: &Path) -> bool {
        store::subagent_id(file).is_none()
    }

    fn session_id(&self, transcript: &Path) -> Option<String> {
        Some(transcript.file_stem()?.to_string_lossy().into_owned())
    }

    fn ran_in(&self, transcript: &Path, folder: &Path) -> bool {
        store::ran_in(transcript, folder)
    }

    fn instruction_files(&self) -> &'static [&'static str] {
        &["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"]
    }
}
