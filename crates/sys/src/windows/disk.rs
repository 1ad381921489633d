//! Windows has no file modes. A file takes the access rules of its folder, which in a user's profile admit only
//! that user and the administrators.

use std::fs::{DirBuilder, OpenOptions, Permissions};
use std::io;
use std::path::Path;

pub(crate) fn permissions(_mode: u32) -> Option<Permissions> {
    None
}

pub(crate) fn private_dir() -> DirBuilder {
    DirBuilder::new()
}

pub(crate) fn private_file() -> OpenOptions {
    // A file that is open only for appending cannot be locked.
    let mut options = OpenOptions::new();
    options.read(true);
    options
}

/// A folder cannot be synced, and NTFS journals its names anyway.
pub(crate) fn sync(path: &Path) -> io::Result<()> {
    if path.is_dir() { Ok(()) } else { OpenOptions::new().write(true).open(path)?.sync_all() }
}

/// A running program cannot be replaced, but it can be renamed.
pub(crate) fn replace_program(new: &Path, old: &Path) -> io::Result<()> {
    let aside = old.with_extension("old");
    let _ = std::fs::rename(old, &aside);
    std::fs::rename(new, old)?;
    let _ = std::fs::remove_file(aside);
    Ok(())
}
