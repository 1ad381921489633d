//! A cache of files' ids on the disk, so that an unchanged file is not hashed again. It may be lost at any time.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::ObjectId;
use ccaudit_sys::files;

const MAX_TABLES: usize = 100;
/// Enough for over a million files.
const MAX_TABLE_BYTES: u64 = 64 << 20;

pub(super) struct IdCache<const KEY_BYTES: usize> {
    file: Option<PathBuf>,
    known: HashMap<[u8; KEY_BYTES], ObjectId>,
}

impl<const KEY_BYTES: usize> IdCache<KEY_BYTES> {
    pub(super) fn open(file: Option<PathBuf>) -> Self {
        let bytes = file
            .as_ref()
            .and_then(|file| files::read_regular(file, MAX_TABLE_BYTES).ok())
            .unwrap_or_default();
        let records = bytes.chunks_exact(KEY_BYTES + size_of::<ObjectId>());
        let mut known = HashMap::with_capacity(records.len());
        known.extend(records.filter_map(|record| Some((*record.first_chunk()?, *record.last_chunk()?))));
        Self { file, known }
    }

    pub(super) fn get(&self, key: &[u8; KEY_BYTES]) -> Option<ObjectId> {
        self.known.get(key).copied()
    }

    /// Replaces the whole table with these records.
    pub(super) fn replace(&self, records: impl Iterator<Item = ([u8; KEY_BYTES], ObjectId)>) {
        let Some(file) = &self.file else { return };
        let bytes: Vec<u8> = records.flat_map(|(key, id)| key.into_iter().chain(id)).collect();
        if let Err(error) = files::replace_private(file, &bytes) {
            log::debug!("{error}");
        }
        if let Some(folder) = file.parent() {
            files::keep_newest(folder, MAX_TABLES);
        }
    }
}
