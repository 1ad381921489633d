//! Small JSON files that can be lost without harm, and so are not synced. Only the holder of the lock writes one.

use std::io;
use std::path::Path;

use ccaudit_sys::files;
use serde::Serialize;
use serde::de::DeserializeOwned;

const MAX_FILE_BYTES: u64 = 1 << 20;

/// `None` if the file is missing or damaged.
pub(crate) fn read<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&files::read_regular(file, MAX_FILE_BYTES).ok()?).ok()
}

/// Replaces a file in one step, for one that is also read without the lock.
pub(crate) fn replace(file: &Path, value: &impl Serialize) -> io::Result<()> {
    let staged = file.with_file_name("note.tmp");
    files::create_private_dir(file.parent().unwrap_or(file))?;
    rewrite(&staged, value)?;
    fs_err::rename(staged, file)
}

/// Quicker than [`replace`], since ext4 flushes a file that is renamed over another.
pub(crate) fn rewrite(file: &Path, value: &impl Serialize) -> io::Result<()> {
    files::remove_if_present(file)?;
    files::write_private(file, &serde_json::to_vec(value)?)
}
