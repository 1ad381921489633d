//! Reads and sets files' permissions.

use std::io;
use std::path::Path;

use super::naming;
use crate::platform::disk;

/// The permission bits, as `chmod` takes them.
pub fn mode_of(metadata: &std::fs::Metadata) -> u32 {
    disk::mode_of(metadata)
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    disk::set_mode(path, mode).map_err(|error| naming(path, &error))
}

/// Does `work`, which removes or replaces the file at `path`. Windows refuses both while the file is read-only.
pub fn despite_read_only(path: &Path, work: impl Fn() -> io::Result<()>) -> io::Result<()> {
    let refusal = match work() {
        Err(error) if cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied => error,
        other => return other,
    };
    let read_only =
        path.symlink_metadata().ok().filter(|found| found.is_file() && found.permissions().readonly());
    let Some(metadata) = read_only else { return Err(refusal) };
    set_mode(path, 0o600)?;
    work().inspect_err(|_| _ = set_mode(path, mode_of(&metadata)))
}
