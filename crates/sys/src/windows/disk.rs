//! Windows has no file modes. A file takes the access rules of its folder, which in a user's profile admit only
//! that user and the administrators.

use std::fs::{DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;

/// The one right that setting a time takes.
const FILE_WRITE_ATTRIBUTES: u32 = 0x100;

pub(crate) fn permissions(_mode: u32) -> Option<Permissions> {
    None
}

pub(crate) fn touch(path: &Path) -> io::Result<()> {
    open_for_times(path)?.set_modified(std::time::SystemTime::now())
}

pub(crate) fn open_for_times(path: &Path) -> io::Result<File> {
    OpenOptions::new().access_mode(FILE_WRITE_ATTRIBUTES).open(path)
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

/// Only the read-only flag has a place in a mode.
pub(crate) fn mode_of(metadata: &Metadata) -> u32 {
    if metadata.permissions().readonly() { 0o555 } else { 0o777 }
}

pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    std::fs::set_permissions(path, permissions)
}

pub(crate) fn make_link(target: &Path, path: &Path) -> io::Result<()> {
    if path.with_file_name("").join(target).is_dir() {
        std::os::windows::fs::symlink_dir(target, path)
    } else {
        std::os::windows::fs::symlink_file(target, path)
    }
}

/// Only an administrator may sync a whole volume.
pub(crate) fn sync_file_system(_folder: &Path) -> Option<io::Result<()>> {
    None
}

/// Windows has no quick way to tell that a path has no link.
pub(crate) fn is_free_of_links(_path: &Path) -> bool {
    false
}

/// Windows syncs each file by itself, so disks need not be told apart.
pub(crate) fn device_of(_: &Metadata) -> u64 {
    0
}

pub(crate) fn count_hard_links(_metadata: &Metadata) -> u64 {
    1
}
