//! Copilot's transcripts: `session-state/SESSION/events.jsonl`, one JSON record a line. Subagents' records are in
//! the same file, in the order of time, so the work of one in the background is mixed with its parent's.

mod entries;
mod record;
mod tail;

use std::io;
use std::path::{Path, PathBuf};

use record::Record;

use crate::Event;
use crate::transcript::lines::{parse_record, read_first_line};
use crate::transcript::{Entries, Lag, Transcripts};

const FOLDER: &str = "session-state";
const FILE: &str = "events.jsonl";
const MAX_FIRST_RECORD_BYTES: u64 = 64 << 10;

pub(super) struct CopilotTranscripts;

impl Transcripts for CopilotTranscripts {
    fn matches_format(&self, first_line: &[u8]) -> bool {
        let has = |text: &str| memchr::memmem::find(first_line, text.as_bytes()).is_some();
        has(r#""data":"#) && [r#""session.start""#, r#""user.message""#].into_iter().any(has)
    }

    fn entries(&self, transcript: &Path) -> io::Result<Entries> {
        Ok(Box::new(entries::Reader::open(transcript)?))
    }

    fn command_output<'a>(&self, result: &'a str) -> &'a str {
        match super::tools::exit_code(result) {
            Some(_) => result.trim_end().rsplit_once('\n').map_or("", |(output, _)| output),
            None => result,
        }
    }

    fn lag(&self, transcript: &Path, event: &Event) -> Lag {
        match event.stop() {
            Some(stop) if tail::has_reached(transcript, stop.time, event.subagent_id.as_deref()) => {
                Lag::CaughtUp
            }
            Some(_) => Lag::Behind,
            None => Lag::Unknown,
        }
    }

    fn has_running_subagent(&self, transcript: &Path) -> bool {
        tail::has_running_subagent(transcript)
    }

    fn folder_in(&self, config_dir: &Path) -> PathBuf {
        config_dir.join(FOLDER)
    }

    /// The agent may keep files of its own in a session's folder.
    fn is_session(&self, file: &Path) -> bool {
        file.ends_with(FILE) && file.ancestors().nth(2).is_some_and(|folder| folder.ends_with(FOLDER))
    }

    fn session_id(&self, transcript: &Path) -> Option<String> {
        Some(transcript.parent()?.file_name()?.to_string_lossy().into_owned())
    }

    fn ran_in(&self, transcript: &Path, folder: &Path) -> bool {
        let Ok(start) = first_record(transcript) else { return false };
        let folders = ["cwd", "gitRoot"].map(|field| start.data["context"][field].as_str());
        folders.into_iter().flatten().any(|own| Path::new(own) == folder)
    }

    fn instruction_files(&self) -> &'static [&'static str] {
        &[".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"]
    }
}

/// `None` for an id that would lead to another folder.
pub(super) fn file_of_session(config_dir: &Path, session: &str) -> Option<PathBuf> {
    let is_plain = session.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    is_plain.then(|| config_dir.join(FOLDER).join(session).join(FILE))
}

/// Copilot tells the model of finished background work in a message that arrives like a prompt.
pub(super) fn is_notification(prompt: &str) -> bool {
    prompt.starts_with("<system_notification>")
}

fn first_record(transcript: &Path) -> io::Result<Record> {
    Ok(parse_record(&read_first_line(transcript, MAX_FIRST_RECORD_BYTES)?))
}
