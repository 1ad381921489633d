//! A table of ids on the disk, which spares us hashing a file twice. It may be lost at any time.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::ObjectId;
use ccaudit_sys::files;

const MAX_TABLES: usize = 100;

pub(super) struct Memo<const KEY_BYTES: usize> {
    file: Option<PathBuf>,
    known: HashMap<[u8; KEY_BYTES], ObjectId>,
}

/// Enough for about a million files. A larger memo is ignored, which costs only time.
const MAX_FILE_BYTES: u64 = 128 << 20;

impl<const KEY_BYTES: usize> Memo<KEY_BYTES> {
    pub(super) fn open(file: Option<PathBuf>) -> Self {
        let bytes = file
            .as_ref()
            .and_then(|file| ccaudit_sys::files::read_regular(file, MAX_FILE_BYTES).ok())
            .unwrap_or_default();
        let records = bytes.chunks_exact(KEY_BYTES + size_of::<ObjectId>());
        let mut known = HashMap::with_capacity(records.len());
        known.extend(records.filter_map(|it| Some((*it.first_chunk()?, *it.last_chunk()?))));
        Self { file, known }
    }

    pub(super) fn get(&self, key: &[u8; KEY_BYTES]) -> Option<ObjectId> {
        self.known.get(key).copied()
    }

    /// Keeps these, and no others.
    pub(super) fn replace(&self, records: impl Iterator<Item = ([u8; KEY_BYTES], ObjectId)>) {
        let Some(file) = &self.file else { return };
        let bytes: Vec<u8> = records.flat_map(|(key, id)| key.into_iter().chain(id)).collect();
        let _ = files::replace_private(file, &bytes).inspect_err(|error| log::debug!("{error}"));
        file.parent().inspect(|folder| files::keep_newest(folder, MAX_TABLES));
    }
}
