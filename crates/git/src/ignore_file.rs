//! Guards against a `.gitignore` that is a named pipe. Both git and the `ignore` crate would wait for ever to open it.

use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// Fails if this folder's `.gitignore` is a pipe or a device. Call it before a walk enters the folder.
pub fn check_ignore_file(folder: &Path) -> Result<()> {
    let file = folder.join(".gitignore");
    match file.metadata() {
        Ok(metadata) if !metadata.is_file() && !metadata.is_dir() => Err(Error::SpecialIgnoreFile(file)),
        _ => Ok(()),
    }
}

/// As [`check_ignore_file`] for an entry of a walk. A filter must skip an entry that fails.
pub fn check_walk_entry(entry: &ignore::DirEntry) -> Result<()> {
    if entry.file_type().is_some_and(|kind| kind.is_dir()) { check_ignore_file(entry.path()) } else { Ok(()) }
}

/// Keeps a walk out of `.git`, and out of each folder that fails [`check_ignore_file`]. The receiver gets those errors.
pub(crate) fn skip_git_and_special_ignore_files(walk: &mut ignore::WalkBuilder) -> mpsc::Receiver<Error> {
    let (sender, errors) = mpsc::channel();
    walk.filter_entry(move |entry| match check_walk_entry(entry) {
        Ok(()) => entry.file_name() != ".git",
        Err(error) => {
            let _ = sender.send(error);
            false
        }
    });
    errors
}

/// Searches `top` for the `.gitignore` that a stalled git may be waiting for. Gives up after `timeout`.
pub(crate) fn find_special_ignore_file(top: &Path, timeout: Duration) -> Option<Error> {
    if let Some(error) = top.ancestors().find_map(|above| check_ignore_file(above).err()) {
        return Some(error);
    }
    let mut walk = ignore::WalkBuilder::new(top);
    let errors = skip_git_and_special_ignore_files(walk.hidden(false).ignore(false));
    let began = Instant::now();
    let mut entries = walk.build();
    while entries.next().is_some() && began.elapsed() < timeout {}
    errors.try_recv().ok()
}
