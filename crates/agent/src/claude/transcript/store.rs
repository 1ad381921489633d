//! Where Claude Code keeps its transcripts: `projects/FOLDER/SESSION.jsonl`.

use std::path::Path;

/// Whether a session ran in this folder, or in a worktree made for it.
pub(super) fn ran_in(transcript: &Path, folder: &Path) -> bool {
    let dash = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let wanted: String = folder.to_string_lossy().encode_utf16().map(dash).collect();
    let name = transcript.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    name.strip_prefix(&wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with("--claude-worktree"))
}
