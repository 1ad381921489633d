//! The project as the last checkpoint saw it. The history does not depend on this index: if it is lost, only the
//! changes since that checkpoint are lost.

use std::io;

use ccaudit_sys::checksum;
use serde::{Deserialize, Serialize};

use crate::Moment;
use crate::listing::{Entry, Listing};
use crate::objects::SMALL_BYTES;
use crate::store::Locked;

/// An index of the most paths that a scan lists takes about 50 MB.
const MAX_INDEX_BYTES: u64 = 128 << 20;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Index {
    /// When the scan began.
    pub(crate) time: Moment,
    /// The commit that holds the files which are marked as in git.
    pub(crate) head: Option<String>,
    pub(crate) files: Listing,
}

impl Index {
    /// Whether `new` must be written. If only a few small files have new times, reading them again next time is
    /// quicker than writing the whole index.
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
        let file = self.store.dir.join("index");
        let bytes = match ccaudit_sys::files::read_regular(&file, MAX_INDEX_BYTES) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(StoredIndex::Missing),
            // The system's own errors may pass, and the index may be sound.
            Err(error) if error.raw_os_error().is_some() => {
                return Err(io::Error::new(
                    error.kind(),
                    format!("cannot read `{}`: {error}", file.display()),
                ));
            }
            Err(_) => return Ok(StoredIndex::Damaged),
        };
        let index = checksum::strip(&bytes).and_then(|body| postcard::from_bytes(body).ok());
        Ok(index.map_or(StoredIndex::Damaged, StoredIndex::Found))
    }

    pub(crate) fn write_index(&self, index: &Index) -> io::Result<()> {
        let mut bytes = postcard::to_stdvec(index).map_err(io::Error::other)?;
        checksum::append(&mut bytes);
        ccaudit_sys::files::replace_private(&self.store.dir.join("index"), &bytes)
    }
}
