//! Finds stored transcripts, of every agent.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::Transcripts;
use crate::{AGENTS, Environment};

/// How far a file's time may be ahead of our clock, as on a network disk.
const CLOCK_SLACK: Duration = Duration::from_mins(1);

/// This transcript, or those in and below this folder. A folder that is named after a transcript beside it holds
/// that session's subagents, which are a part of it. Sorted.
pub fn below(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path.to_owned()];
    }
    let is_wanted = |item: &PathBuf| {
        if item.is_dir() {
            !item.is_symlink() && !item.with_added_extension("jsonl").exists()
        } else {
            item.extension().is_some_and(|ending| ending == "jsonl")
        }
    };
    let items = std::fs::read_dir(path).into_iter().flatten().flatten().map(|item| item.path());
    let mut files: Vec<PathBuf> = items.filter(is_wanted).flat_map(|item| below(&item)).collect();
    files.sort();
    files
}

/// The user's sessions in all agents.
pub fn all(environment: &dyn Environment) -> Vec<PathBuf> {
    stored(environment).into_iter().map(|(_, file)| file).collect()
}

/// The sessions whose id starts with this.
pub fn by_id(environment: &dyn Environment, start: &str) -> Vec<PathBuf> {
    let start = start.to_lowercase();
    let mut sessions = stored(environment);
    sessions.retain(|(format, file)| format.session_id(file).is_some_and(|id| id.starts_with(&start)));
    sessions.into_iter().map(|(_, file)| file).collect()
}

/// The session last written to, of those that ran in one of these folders.
pub fn latest(environment: &dyn Environment, folders: &[&Path]) -> Option<PathBuf> {
    let mut sessions = stored(environment);
    // A file that a wrong clock dated in the future would be the latest for ever, so it counts as the oldest.
    let present = SystemTime::now() + CLOCK_SLACK;
    sessions.sort_by_cached_key(|(_, file)| {
        file.metadata().and_then(|metadata| metadata.modified()).ok().map(|time| (time <= present, time))
    });
    let found =
        sessions.into_iter().rfind(|(format, file)| folders.iter().any(|folder| format.ran_in(file, folder)));
    found.map(|(_, file)| file)
}

/// The folders in which the agents keep their sessions.
pub fn folders(environment: &dyn Environment) -> Vec<PathBuf> {
    stores(environment).map(|(_, folder)| folder).collect()
}

fn stores(environment: &dyn Environment) -> impl Iterator<Item = (&'static dyn Transcripts, PathBuf)> {
    AGENTS.iter().filter_map(|agent| {
        let format = agent.transcripts()?;
        Some((format, format.folder_in(&agent.config_dir(environment)?)))
    })
}

fn stored(environment: &dyn Environment) -> Vec<(&'static dyn Transcripts, PathBuf)> {
    let mut sessions = Vec::new();
    for (format, folder) in stores(environment) {
        let files = below(&folder).into_iter().filter(|file| format.is_session(file)).collect();
        sessions.extend(format.without_superseded(files).into_iter().map(|file| (format, file)));
    }
    sessions
}
