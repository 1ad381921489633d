//! Where a thread's file lies, and what its first record says of it.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

/// A file is `sessions/YYYY/MM/DD/rollout-TIME-ID.jsonl`.
pub(in crate::codex) const FILE_PREFIX: &str = "rollout-";

/// The first record holds the whole system prompt.
const MAX_HEADER_BYTES: u64 = 4 << 20;

pub(super) struct Header {
    pub(super) id: Option<String>,
    pub(super) cwd: Option<String>,
    pub(super) is_subagent: bool,
    /// A subagent's file may begin with a copy of its parent's records. This is the ordinal of its first own one.
    pub(super) first_own_ordinal: u64,
    /// A fork's file leaves out what it shares with its parent: that thread's id, and the first ordinal not shared.
    pub(super) base: Option<(String, u64)>,
}

impl Header {
    pub(super) fn read(file: &Path) -> io::Result<Self> {
        let mut line = Vec::new();
        BufReader::new(crate::transcript::open_file(file)?)
            .take(MAX_HEADER_BYTES)
            .read_until(b'\n', &mut line)?;
        let record: Value = crate::json::parse(&line).unwrap_or_default();
        let (meta, text) = (&record["payload"], |value: &Value| value.as_str().map(str::to_owned));
        let base = &meta["history_base"];
        Ok(Self {
            id: text(&meta["id"]),
            cwd: text(&meta["cwd"]),
            is_subagent: !meta["source"]["subagent"].is_null(),
            first_own_ordinal: meta["subagent_history_start_ordinal"].as_u64().unwrap_or(0),
            base: text(&base["thread_id"]).zip(base["end_ordinal_exclusive"].as_u64()),
        })
    }
}

/// The file of the thread with this id, in the same store as `neighbour`. It is usually of the same day.
pub(super) fn find_thread(neighbour: &Path, id: &str) -> Option<PathBuf> {
    let ending = format!("-{id}.jsonl");
    let find_in = |folder: &Path| {
        crate::transcript::below(folder).into_iter().find(|file| file.to_string_lossy().ends_with(&ending))
    };
    let day = std::path::absolute(neighbour).ok()?.parent()?.to_owned();
    let Some(sessions) = day.ancestors().take(4).find(|folder| folder.ends_with("sessions")) else {
        let mut files = std::fs::read_dir(day).ok()?.flatten().map(|item| item.path());
        return files.find(|file| file.to_string_lossy().ends_with(&ending));
    };
    find_in(&day)
        .or_else(|| find_in(sessions))
        .or_else(|| find_in(&sessions.with_file_name("archived_sessions")))
}
