//! Reads and sets files' times, for stamps and caches.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{create_private_dir, open_private};
use crate::platform::disk;

/// Bounds a cache, by removing the files that were written first.
pub fn keep_newest(folder: &Path, count: usize) {
    let mut files: Vec<PathBuf> =
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|item| item.path()).collect();
    if files.len() > count {
        files.sort_by_cached_key(|file| age(file));
        for file in &files[count..] {
            let _ = std::fs::remove_file(file);
        }
    }
}

/// Whether a stamp or a cached result was written within `lifetime` of now. One that a wrong clock dated far in the
/// future is not fresh, or it would never expire.
pub fn is_fresh(path: &Path, lifetime: Duration) -> bool {
    let modified = path.metadata().and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| time.elapsed().unwrap_or_else(|ahead| ahead.duration()) < lifetime)
}

/// The time since a file was last written. It is zero for a date in the future, so that a clock which was set back
/// gets nothing deleted. Use [`is_fresh`] for stamps and caches.
pub fn age(path: &Path) -> Option<Duration> {
    Some(path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// Sets a stamp file's time to now. The file and its folder are created if they are missing.
pub fn touch(path: &Path) -> io::Result<()> {
    match disk::touch(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            create_private_dir(path.parent().unwrap_or(Path::new(".")))?;
            open_private(path).map(drop)
        }
        other => other,
    }
}

/// Sets the time of modification, also of a read-only file.
pub fn set_modified(path: &Path, time: SystemTime) -> io::Result<()> {
    disk::open_for_times(path)?.set_modified(time)
}

/// When a file was created, on Linux, where no program can set that time. Elsewhere a copy or an unpacked file may get
/// the time of its original, so this is `None`.
pub fn true_creation_time(metadata: &std::fs::Metadata) -> Option<SystemTime> {
    metadata.created().ok().filter(|_| cfg!(target_os = "linux"))
}
