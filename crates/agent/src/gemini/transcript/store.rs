//! Reads a session's header and its rewinds, and finds its project folder and its subagents' files.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Deserialize;
use serde_json::Value;

use crate::transcript::lines::{open_buffered, read_first_line, read_raw_line};
use crate::transcript::too_many;

const MAX_HEADER_BYTES: u64 = 64 << 10;
const MAX_MESSAGES: usize = 1_000_000;

pub(super) fn session_id(transcript: &Path) -> Option<String> {
    Some(header(transcript)?["sessionId"].as_str()?.to_owned())
}

fn header(transcript: &Path) -> Option<Value> {
    crate::json::parse(&read_first_line(transcript, MAX_HEADER_BYTES).ok()?).ok()
}

/// The ids of the messages that a `$rewindTo` took back: the one that it names, and all that followed.
pub(super) fn rewound_messages(transcript: &Path) -> io::Result<HashSet<String>> {
    #[derive(Default, Deserialize)]
    struct Record {
        id: Option<String>,
        #[serde(rename = "$rewindTo")]
        rewind_to: Option<String>,
    }
    let (mut file, mut line) = (open_buffered(transcript)?, Vec::new());
    let (mut current_ids, mut known, mut rewound) = (Vec::new(), HashSet::new(), HashSet::new());
    while read_raw_line(&mut file, &mut line)?.is_some() {
        let record: Record = crate::json::parse(&line).unwrap_or_default();
        if let Some(target) = record.rewind_to {
            // Gemini CLI drops every message if it does not know the one that is named.
            rewound
                .extend(current_ids.drain(current_ids.iter().rposition(|id| *id == target).unwrap_or(0)..));
        }
        if let Some(id) = record.id
            && known.insert(id.clone())
        {
            current_ids.push(id);
        }
        if known.len() > MAX_MESSAGES {
            return Err(too_many(transcript, MAX_MESSAGES, "messages"));
        }
    }
    Ok(rewound)
}

pub(super) fn project_root(transcript: &Path) -> Option<String> {
    let text = crate::files::read_text(&transcript.parent()?.with_file_name(".project_root")).ok()?;
    Some(text.trim().to_owned())
}

/// A session's subagents lie in a folder named after its id. The one that started first comes last.
pub(super) fn subagents(transcript: &Path) -> Vec<(Option<SystemTime>, PathBuf)> {
    let Some(id) = session_id(transcript).filter(|id| !id.contains(['/', '\\', '.'])) else {
        return Vec::new();
    };
    let items = std::fs::read_dir(transcript.with_file_name(id)).into_iter().flatten().flatten();
    let files =
        items.map(|item| item.path()).filter(|file| file.extension().is_some_and(|ending| ending == "jsonl"));
    let mut found: Vec<_> =
        files.map(|file| (header(&file).and_then(|header| time_of(&header["startTime"])), file)).collect();
    found.sort_by(|one, other| other.cmp(one));
    found
}

pub(super) fn time_of(timestamp: &Value) -> Option<SystemTime> {
    humantime::parse_rfc3339(timestamp.as_str()?).ok()
}
