//! The project as the last checkpoint saw it. The history does not rest on it: without it, only the changes since
//! that checkpoint are lost.

use std::io;

use serde::{Deserialize, Serialize};

use crate::Moment;
use crate::listing::{Entry, Listing};
use crate::objects::SMALL_BYTES;
use crate::store::Locked;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Index {
    /// When the scan began.
    pub(crate) time: Moment,
    /// The commit that holds the files which are marked as in git.
    pub(crate) head: Option<String>,
    pub(crate) files: Listing,
}

impl Index {
    /// A few small files with new times are quicker to read again than the whole index is to write.
    pub(crate) fn is_outdated_by(&self, new: &Self) -> bool {
        const FEW_FILES: usize = 32;
        let has_only_new_time = |(old, new): (&Entry, &Entry)| {
            (&old.path, &old.state, old.is_in_git, old.skip)
                == (&new.path, &new.state, new.is_in_git, new.skip)
                && new.state.saved().is_none_or(|(_, bytes)| bytes <= SMALL_BYTES)
        };
        let mut differing = self.files.0.iter().zip(&new.files.0).filter(|(old, new)| old != new);
        (&self.head, self.files.0.len()) != (&new.head, new.files.0.len())
            || !differing.by_ref().take(FEW_FILES).all(has_only_new_time)
            || differing.next().is_some()
    }
}

pub(crate) enum StoredIndex {
    Found(Index),
    Missing,
    Damaged,
}

impl Locked<'_> {
    pub(crate) fn read_index(&self) -> io::Result<StoredIndex> {
        let bytes = match fs_err::read(self.store.dir.join("index")) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(StoredIndex::Missing),
            other => other?,
        };
        let index = bytes
            .split_last_chunk()
            .filter(|(body, checksum)| crc32fast::hash(body) == u32::from_le_bytes(**checksum))
            .and_then(|(body, _)| postcard::from_bytes(body).ok());
        Ok(index.map_or(StoredIndex::Damaged, StoredIndex::Found))
    }

    pub(crate) fn write_index(&self, index: &Index) -> io::Result<()> {
        let mut bytes = postcard::to_stdvec(index).map_err(io::Error::other)?;
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        ccaudit_sys::files::replace_private(&self.store.dir.join("index"), &bytes)
    }
}
