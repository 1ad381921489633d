//! Where Claude Code keeps its transcripts: `projects/FOLDER/SESSION.jsonl`.

use std::path::{Path, PathBuf};

pub fn folder_in(claude_dir: &Path) -> PathBuf {
    claude_dir.join("projects")
}

/// This transcript, or those in and below this folder. A subagent's is a part of its session's. Sorted.
pub fn below(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path.to_owned()];
    }
    let is_wanted = |it: &PathBuf| {
        let is_of_session = it.with_added_extension("jsonl").exists();
        if it.is_dir() {
            !it.is_symlink() && !is_of_session
        } else {
            it.extension().is_some_and(|ending| ending == "jsonl")
        }
    };
    let mut files: Vec<PathBuf> = items(path).filter(is_wanted).flat_map(|it| below(&it)).collect();
    files.sort();
    files
}

/// The sessions whose id starts with this.
pub fn by_id(claude_dir: &Path, start: &str) -> Vec<PathBuf> {
    let has_id = |file: &PathBuf| {
        file.file_stem().is_some_and(|id| id.to_string_lossy().starts_with(&start.to_lowercase()))
    };
    below(&folder_in(claude_dir)).into_iter().filter(has_id).collect()
}

/// The session last written to, of those that ran in one of these folders or in a worktree made for it.
pub fn latest(claude_dir: &Path, folders: &[&Path]) -> Option<PathBuf> {
    let dash = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let names: Vec<String> =
        folders.iter().map(|it| it.to_string_lossy().encode_utf16().map(dash).collect()).collect();
    let is_ours = |file: &PathBuf| {
        let folder = file.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let mut rests = names.iter().filter_map(|name| folder.strip_prefix(name));
        rests.any(|rest| rest.is_empty() || rest.starts_with("--claude-worktree"))
    };
    below(&folder_in(claude_dir))
        .into_iter()
        .filter(is_ours)
        .max_by_key(|file| file.metadata().and_then(|it| it.modified()).ok())
}

fn items(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|item| item.path())
}
