//! Where Claude Code keeps its transcripts: `projects/FOLDER/SESSION.jsonl`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::record;
use crate::transcript::lines::{Line, LineReader, parse_raw_record};

/// Claude Code cuts a folder's name at this length, and adds a hash that differs between releases.
const MAX_NAME_LENGTH: usize = 200;
/// A transcript opens with a few records that name no folder and no session.
const OPENING_RECORDS: usize = 100;

pub(super) struct Subagent {
    pub(super) id: String,
    pub(super) file: PathBuf,
    pub(super) started_by_call: Option<String>,
}

/// Whether a session ran in this folder, or in a worktree made for it.
pub(super) fn ran_in(transcript: &Path, folder: &Path) -> bool {
    let wanted = folder_name(&folder.to_string_lossy());
    let fits = |name: &str| {
        name.strip_prefix(&wanted)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with("--claude-worktree"))
    };
    let name = transcript.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    if fits(&name) {
        return true;
    }
    // Several projects may share a shortened name, so the `cwd` in the records decides.
    name.len() > MAX_NAME_LENGTH
        && name.starts_with(&wanted[..wanted.len().min(MAX_NAME_LENGTH)])
        && find_in_first_records(transcript, |record| record.cwd).is_some_and(|cwd| fits(&folder_name(&cwd)))
}

fn folder_name(path: &str) -> String {
    let dash = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    path.encode_utf16().map(dash).collect()
}

fn find_in_first_records(file: &Path, field: impl Fn(record::Parsed) -> Option<String>) -> Option<String> {
    let mut lines = LineReader::open(file).ok()?;
    for _ in 0..OPENING_RECORDS {
        if let Line::Parsed(record) = lines.next_line(record::parse).ok()??
            && let Some(found) = field(record)
        {
            return Some(found);
        }
    }
    None
}

/// The id of the subagent whose file this is.
pub(super) fn subagent_id(file: &Path) -> Option<&str> {
    file.file_name()?.to_str()?.strip_prefix("agent-")?.strip_suffix(".jsonl")
}

fn subagent(file: PathBuf) -> Option<Subagent> {
    let id = subagent_id(&file).filter(|_| file.is_file())?.to_owned();
    let meta = ccaudit_config::read_bytes(&file.with_extension("meta.json")).unwrap_or_default();
    let meta: Value = parse_raw_record(&meta);
    Some(Subagent { id, file, started_by_call: meta["toolUseId"].as_str().map(str::to_owned) })
}

/// The subagents in and below this folder. Sorted.
pub(super) fn subagents_below(folder: &Path) -> Vec<Subagent> {
    let mut found = Vec::new();
    for item in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if item.file_type().is_ok_and(|kind| kind.is_dir()) {
            found.extend(subagents_below(&item.path()));
        } else {
            found.extend(subagent(item.path()));
        }
    }
    found.sort_by(|a, b| a.file.cmp(&b.file));
    found
}

/// Up to release 2.1.114 a subagent's file may lie beside the session's.
pub(super) fn subagent_beside(transcript: &Path, id: &str) -> Option<Subagent> {
    if id.contains(['/', '\\']) {
        return None;
    }
    subagent(transcript.with_file_name(format!("agent-{id}.jsonl")))
}

/// The subagent files beside a transcript that belong to its session, sorted.
pub(super) fn subagents_beside(transcript: &Path) -> Vec<Subagent> {
    let Some(folder) = transcript.parent() else { return Vec::new() };
    let session = transcript.file_stem().unwrap_or_default();
    let items = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<Subagent> = items.filter_map(|item| subagent(item.path())).collect();
    found.retain(|subagent| {
        find_in_first_records(&subagent.file, |record| record.session).is_some_and(|id| *id == *session)
    });
    found.sort_by(|a, b| a.file.cmp(&b.file));
    found
}
