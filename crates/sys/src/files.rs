//! Files and folders that only their owner can read.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::Path;

pub use tempfile::TempDir;

/// A new folder under `parent` that is removed on drop.
pub fn private_temp_dir(parent: &Path) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("ccaudit-").permissions(Permissions::from_mode(0o700)).tempdir_in(parent)
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(|error| naming(path, &error))
}

/// Writes a new file that need not survive a crash.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    use fs_err::os::unix::fs::OpenOptionsExt;
    fs_err::OpenOptions::new().write(true).create_new(true).mode(0o600).open(path)?.write_all(bytes)
}

/// Replaces a file so that a reader sees the old content or the new, never a part.
pub fn replace_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    create_private_dir(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all().map_err(|error| naming(path, &error))?;
    file.persist(path).map(drop).map_err(|failure| naming(path, &failure.error))
}

fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write `{}`: {error}", path.display()))
}
