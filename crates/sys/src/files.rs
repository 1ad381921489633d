//! Paths, and files that only their owner can read.

use std::fs::Permissions;
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

pub use tempfile::TempDir;

/// Resolves links in the part of the path that exists, and a last link that leads nowhere yet.
pub fn real_path(path: &Path) -> PathBuf {
    let resolved = path.ancestors().take(256).find_map(|base| {
        let rest = path.strip_prefix(base).ok()?;
        Some(base.canonicalize().ok()?.components().chain(rest.components()).collect())
    });
    let path: PathBuf = resolved.unwrap_or_else(|| path.to_owned());
    path.read_link().ok().and_then(|target| Some(path.parent()?.join(target))).unwrap_or(path)
}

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
    create_private_dir(path.parent().unwrap_or(Path::new(".")))?;
    replace(path, bytes, &mut tempfile::Builder::new(), None)
}

/// Replaces a file of the user's in the same way. It keeps its mode, and a link to it stays a link.
pub fn rewrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = real_path(path);
    fs_err::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
    let mode = path.metadata().ok().map(|old| old.permissions());
    if mode.as_ref().is_some_and(Permissions::readonly) {
        return Err(naming(&path, &io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only")));
    }
    let initial = Permissions::from_mode(if mode.is_some() { 0o600 } else { 0o666 });
    replace(&path, bytes, tempfile::Builder::new().permissions(initial), mode)
}

fn replace(
    path: &Path,
    bytes: &[u8],
    builder: &mut tempfile::Builder,
    mode: Option<Permissions>,
) -> io::Result<()> {
    let write = || {
        let mut file = builder.tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
        file.as_file_mut().write_all(bytes)?;
        mode.map(|mode| file.as_file().set_permissions(mode)).transpose()?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| naming(path, &error))
}

fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write `{}`: {error}", path.display()))
}
