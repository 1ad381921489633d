//! A state file that all hooks of one session share. It holds the session's prompts and stops, so that a hook can
//! work out the verdict, and which gates have not answered yet, without reading the trail.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use ccaudit_sys::files;
use ccaudit_trail::review::Session;
use serde::{Deserialize, Serialize};

use crate::state;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct JournalData {
    pub(super) session: Session,
    /// Some turn had checkpoints, so a turn without any made no call that could change a file.
    pub(super) has_checkpoints: bool,
    /// Why the latest turn was cut off, until the entry for that has been made.
    pub(super) cut_off: Option<String>,
    /// Counts the stops and prompts that `ccaudit hook` has seen.
    pub(super) events_seen: usize,
}

/// The open journal. It holds a lock, so no other process can use the file until it is dropped.
pub(super) struct Journal {
    pub(super) notes: JournalData,
    file: PathBuf,
    _lock: File,
}

impl Journal {
    /// Locks and reads the session's journal. A missing or damaged one starts empty.
    pub(super) fn open(session: &str) -> io::Result<Self> {
        let file = file_of(session)?;
        let lock = files::lock(&file.with_extension("lock"))?;
        let notes = state::read_json(&file);
        Ok(Self { notes: notes.unwrap_or_default(), file, _lock: lock })
    }

    /// Writes the journal without syncing it to disk. Only the trail must survive a crash.
    pub(super) fn save(&self) -> io::Result<()> {
        let staged = self.file.with_extension("new");
        files::remove_if_present(&staged)?;
        files::write_private(&staged, &serde_json::to_vec(&self.notes)?)?;
        fs_err::rename(staged, &self.file)
    }
}

/// Opens the file on which each running gate holds a shared lock. The lock is released even if the gate is killed.
pub(super) fn running_gates(session: &str) -> io::Result<File> {
    let file = file_of(session)?.with_extension("running");
    files::open_private(&file)?;
    File::open(file)
}

fn file_of(session: &str) -> io::Result<PathBuf> {
    let file = state::file("turns", session, "json")?;
    if let Some(folder) = file.parent().filter(|folder| !folder.exists()) {
        files::create_private_dir(folder)?;
    }
    Ok(file)
}
