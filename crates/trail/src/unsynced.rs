//! Entries that are written without waiting for the disk.
//!
//! A hook's entry is synced at once, because the agent's next call may bring the machine down. An audit that is run
//! outside any session is not, because the wait would be most of a short run. Its entry is synced before it is
//! sealed. A power cut before then can leave it blank, and that must not look like tampering.

use std::io;
use std::path::PathBuf;

use ccaudit_sys::files;

use crate::entry::NO_SESSION;
use crate::folder::read_loose;
use crate::seal::ListedEntry;
use crate::{Trail, name};

/// Whether the entry with this name is synced only when it is sealed.
pub(crate) fn is_synced_late(name: &str) -> bool {
    name::possible_sessions(name).any(|session| session == NO_SESSION)
}

/// Whether an entry that still waits for its seal has lost its content in a power cut. Some file systems then leave
/// no bytes, and others leave zeros.
pub(crate) fn is_lost_in_power_cut(name: &str, bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| *byte == 0) && is_synced_late(name)
}

impl Trail {
    /// Removes a marked entry, with its marker, if a power cut has left it blank. Returns whether it did.
    pub(crate) fn remove_if_lost(&self, marked: &ListedEntry) -> bool {
        let file = self.dir.join(&marked.name);
        // The name is tested first, so that a hook's entries are not read.
        let is_lost = is_synced_late(&marked.name)
            && read_loose(&file).is_ok_and(|bytes| is_lost_in_power_cut(&marked.name, &bytes));
        if !is_lost {
            return false;
        }
        // The marker goes first: without its file, it would be sealed and then reported as missing.
        if files::remove_if_present(&self.markers_dir().join(marked.marker())).is_err() {
            return false;
        }
        files::remove_if_present(&file).is_ok()
    }

    /// Syncs those of these entries that were written without a sync, so that no seal outlasts an entry that it lists.
    pub(crate) fn sync_before_sealing(&self, entries: &[ListedEntry]) -> io::Result<()> {
        let late = entries.iter().filter(|listed| is_synced_late(&listed.name));
        let loose: Vec<PathBuf> =
            late.map(|listed| self.dir.join(&listed.name)).filter(|file| file.is_file()).collect();
        if loose.is_empty() {
            return Ok(());
        }
        match files::sync_all(&self.dir, &loose) {
            // `compact` has just moved the entry into an archive, which it synced.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            other => other,
        }
    }
}
