//! Guards against a `.gitignore` that is a named pipe. Both git and the `ignore` crate would wait for ever to open it.

use std::path::Path;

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
