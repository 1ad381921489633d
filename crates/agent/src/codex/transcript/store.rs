//! Finds a thread's file, and reads the header in its first record.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::transcript::lines::{parse_raw_record, read_first_line};

/// A file is `sessions/YYYY/MM/DD/rollout-TIME-ID.jsonl`. When the user goes back, the thread goes on in a new
/// file, `rollout-TIME-ID_PART.jsonl`, which is a fork of the old one. Other files name it by its `PART`.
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
        let record: Value = parse_raw_record(&read_first_line(file, MAX_HEADER_BYTES)?);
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
    let endings = ['-', '_'].map(|separator| format!("{separator}{id}.jsonl"));
    let is_wanted = |file: &PathBuf| endings.iter().any(|ending| file.to_string_lossy().ends_with(ending));
    let find_in = |folder: &Path| crate::transcript::below(folder).into_iter().find(is_wanted);
    let day = std::path::absolute(neighbour).ok()?.parent()?.to_owned();
    let Some(sessions) = day.ancestors().take(4).find(|folder| folder.ends_with("sessions")) else {
        let mut files = std::fs::read_dir(day).ok()?.flatten().map(|item| item.path());
        return files.find(is_wanted);
    };
    find_in(&day)
        .or_else(|| find_in(sessions))
        .or_else(|| find_in(&sessions.with_file_name("archived_sessions")))
}

/// Keeps only the latest part of each thread. Parts are compared by id, since the local times in the names may go
/// backwards.
pub(super) fn latest_of_each_thread(mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut latest_parts: HashMap<String, String> = HashMap::new();
    for (thread, part) in files.iter().filter_map(|file| thread_and_part(file)) {
        let latest = latest_parts.entry(thread.to_owned()).or_default();
        if part > latest.as_str() {
            part.clone_into(latest);
        }
    }
    files.retain(|file| thread_and_part(file).is_none_or(|(thread, part)| latest_parts[thread] == part));
    files
}

/// The part is empty for a thread's first file.
fn thread_and_part(file: &Path) -> Option<(&str, &str)> {
    let name = file.file_stem()?.to_str()?.strip_prefix(FILE_PREFIX)?;
    let ids = name.get("YYYY-MM-DDThh-mm-ss-".len()..)?;
    Some(ids.split_once('_').unwrap_or((ids, "")))
}
