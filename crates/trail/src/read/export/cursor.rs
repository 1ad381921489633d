//! Remembers how far the export to one receiver has got.

use std::io;
use std::path::Path;

use ccaudit_sys::files;
use serde::{Deserialize, Serialize};

use crate::seal::ListedEntry;

const MAX_UNSENT: usize = 20_000;
/// Several times what [`MAX_UNSENT`] entries take.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// The receiver has confirmed all seals before `seal`, and the first `records` records of that one. A seal's records
/// are its entries and then the seal itself.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Cursor {
    pub(super) seal: u64,
    /// The hash of that seal, which shows whether the chain was rewritten since.
    pub(super) hash: String,
    pub(super) records: usize,
    /// Entries that could not be read, with the numbers of their seals. Each export looks for them again.
    #[serde(default, rename = "owed")]
    pub(super) unsent: Vec<(u64, ListedEntry)>,
}

impl Cursor {
    /// Without a file, the cursor stands at the start.
    pub(super) fn read(file: &Path) -> io::Result<Self> {
        match files::read_regular(file, MAX_FILE_BYTES) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            bytes => Ok(serde_json::from_slice(&bytes?)?),
        }
    }

    pub(super) fn write(&self, file: &Path) -> io::Result<()> {
        files::replace_private(file, &serde_json::to_vec(self)?)
    }

    pub(super) fn retry_later(&mut self, seal: u64, listed: &ListedEntry) {
        if self.unsent.len() < MAX_UNSENT {
            self.unsent.push((seal, listed.clone()));
        }
    }
}
