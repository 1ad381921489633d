//! Writes and replaces files. Most are private: only their owner can read them.

use std::fs::Permissions;
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempDir;

use super::read::require_regular;
use super::{naming, real_path};
use crate::platform::disk;

/// A new folder under `parent` that is removed on drop.
pub fn private_temp_dir(parent: &Path) -> io::Result<TempDir> {
    builder(0o700).prefix("ccaudit-").tempdir_in(parent).map_err(|error| naming(parent, &error))
}

fn builder(mode: u32) -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    disk::permissions(mode).map(|permissions| builder.permissions(permissions));
    builder
}

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    disk::private_dir().recursive(true).create(path).map_err(|error| naming(path, &error))
}

/// Writes a new file that need not survive a crash.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = disk::private_file().write(true).create_new(true).open(path);
    file.and_then(|mut file| file.write_all(bytes)).map_err(|error| naming(path, &error))
}

/// Opens a private file for appending and reading, and creates it if it is missing.
pub fn open_private(path: &Path) -> io::Result<std::fs::File> {
    let open = || {
        let file = disk::private_file().read(true).append(true).create(true).open(path)?;
        require_regular(&file.metadata()?)?;
        Ok(file)
    };
    open().map_err(|error| naming(path, &error))
}

/// Replaces a file so that a reader sees the old content or the new, never a part.
pub fn replace_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    create_private_dir(path.parent().unwrap_or(Path::new(".")))?;
    replace(path, bytes, &mut tempfile::Builder::new(), None)
}

/// As [`replace_private`], for content that is too large to hold in memory.
pub fn replace_private_with(
    path: &Path,
    write: impl FnOnce(&mut std::fs::File) -> io::Result<()>,
) -> io::Result<()> {
    create_private_dir(path.parent().unwrap_or(Path::new(".")))?;
    replace_with(path, write, &mut tempfile::Builder::new(), None)
}

/// Replaces a file of the user's in the same way. It keeps its mode, and a link to it stays a link.
pub fn rewrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = real_path(path);
    fs_err::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
    let mode = path.metadata().ok().map(|old| old.permissions());
    if mode.as_ref().is_some_and(Permissions::readonly) {
        return Err(naming(&path, &io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only")));
    }
    replace(&path, bytes, &mut builder(if mode.is_some() { 0o600 } else { 0o666 }), mode)
}

fn replace(
    path: &Path,
    bytes: &[u8],
    builder: &mut tempfile::Builder,
    mode: Option<Permissions>,
) -> io::Result<()> {
    replace_with(path, |file| file.write_all(bytes), builder, mode)
}

fn replace_with(
    path: &Path,
    write_content: impl FnOnce(&mut std::fs::File) -> io::Result<()>,
    builder: &mut tempfile::Builder,
    mode: Option<Permissions>,
) -> io::Result<()> {
    let write = || {
        // A kill leaves it behind, so its name says whose it is.
        let mut file = builder
            .prefix(".ccaudit-")
            .suffix(".tmp")
            .tempfile_in(path.parent().unwrap_or(Path::new(".")))?;
        write_content(file.as_file_mut())?;
        mode.map(|mode| file.as_file().set_permissions(mode)).transpose()?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|error| naming(path, &error))
}

/// Writes a script that only its owner can read and run.
pub fn write_program(path: &Path, bytes: &[u8]) -> io::Result<()> {
    create_private_dir(path.parent().unwrap_or(Path::new(".")))?;
    replace(path, bytes, &mut tempfile::Builder::new(), disk::permissions(0o700))
}

/// Replaces a program, even one that is running. The copy has the original's time.
pub fn copy_program(original: &Path, copy: &Path) -> io::Result<()> {
    create_private_dir(copy.parent().unwrap_or(Path::new(".")))?;
    let fresh = copy.with_added_extension("new");
    replace(&fresh, &fs_err::read(original)?, &mut tempfile::Builder::new(), disk::permissions(0o755))?;
    fs_err::OpenOptions::new()
        .write(true)
        .open(&fresh)?
        .file()
        .set_modified(fs_err::metadata(original)?.modified()?)?;
    disk::replace_program(&fresh, copy).map_err(|error| naming(copy, &error))
}

/// Makes a symbolic link at `path`.
pub fn make_link(target: &Path, path: &Path) -> io::Result<()> {
    disk::make_link(target, path).map_err(|error| naming(path, &error))
}

pub fn remove_if_present(path: &Path) -> io::Result<()> {
    fs_err::remove_file(path)
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
