//! Gemini CLI's transcripts: `tmp/PROJECT/chats/session-TIME-ID.jsonl`, with a header and then messages. A message
//! is written again, under the same id, each time that one of its calls advances.

mod session;
mod store;

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use self::session::Conversations;
use crate::Event;
use crate::transcript::{Entries, Lag, Transcripts};

pub(super) struct GeminiTranscripts;

impl Transcripts for GeminiTranscripts {
    fn matches_format(&self, first_line: &[u8]) -> bool {
        crate::json::parse::<Value>(first_line).is_ok_and(|header| header["projectHash"].is_string())
    }

    fn entries(&self, transcript: &Path) -> io::Result<Entries> {
        Ok(Box::new(Conversations::open(transcript, HashSet::new())?))
    }

    fn entries_marking_rewinds(&self, transcript: &Path) -> io::Result<Entries> {
        Ok(Box::new(Conversations::open(transcript, store::rewound_messages(transcript)?)?))
    }

    fn command_output<'a>(&self, result: &'a str) -> &'a str {
        let inner = result
            .strip_prefix("<untrusted_context>\n")
            .and_then(|rest| rest.strip_suffix("\n</untrusted_context>"));
        let text = inner.unwrap_or(result);
        let last_line = text.rsplit_once('\n').filter(|(_, last)| last.starts_with("Process Group PGID: "));
        let text = last_line.map_or(text, |(rest, _)| rest);
        text.strip_prefix("Output: ").unwrap_or(text)
    }

    /// Each record is written before the hooks that follow it fire.
    fn lag(&self, transcript: &Path, _: &Event) -> Lag {
        if transcript.is_file() { Lag::CaughtUp } else { Lag::Unknown }
    }

    fn folder_in(&self, config_dir: &Path) -> PathBuf {
        config_dir.join("tmp")
    }

    fn is_session(&self, file: &Path) -> bool {
        file.parent().is_some_and(|folder| folder.ends_with("chats"))
    }

    fn session_id(&self, transcript: &Path) -> Option<String> {
        store::session_id(transcript)
    }

    fn ran_in(&self, transcript: &Path, folder: &Path) -> bool {
        store::project_root(transcript).is_some_and(|root| Path::new(&root) == folder)
    }

    fn instruction_files(&self) -> &'static [&'static str] {
        &["GEMINI.md"]
    }
}
