//! Flushes files to the disk, so that they survive a power cut.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::naming;
use crate::platform::disk;

/// Syncs a file or a folder.
pub fn sync(path: &Path) -> io::Result<()> {
    disk::sync(path).map_err(|error| naming(path, &error))
}

/// Syncs files or folders, which may lie on different disks.
pub fn sync_anywhere(paths: &[PathBuf]) -> io::Result<()> {
    let mut by_disk: BTreeMap<u64, Vec<PathBuf>> = BTreeMap::new();
    for path in paths {
        let metadata = path.metadata().map_err(|error| naming(path, &error))?;
        by_disk.entry(disk::device_of(&metadata)).or_default().push(path.clone());
    }
    by_disk.values().try_for_each(|paths| sync_all(&paths[0], &paths[1..]))
}

/// Syncs a folder or a file, and some files on the same disk.
pub fn sync_all(folder: &Path, files: &[PathBuf]) -> io::Result<()> {
    // One call for the whole disk also waits for other programs' writes, so it pays only for many files.
    if files.len() > 64
        && let Some(result) = disk::sync_file_system(folder)
    {
        return result.map_err(|error| naming(folder, &error));
    }
    // A disk serves syncs that wait at the same time with one flush.
    let sync_each = |files: &[PathBuf]| files.iter().try_for_each(|file| sync(file));
    std::thread::scope(|scope| {
        let shares = files.chunks(files.len().div_ceil(16).max(1));
        let threads: Vec<_> = shares
            .map(|share| (share, std::thread::Builder::new().spawn_scoped(scope, move || sync_each(share))))
            .collect();
        sync(folder)?;
        threads.into_iter().try_for_each(|(share, thread)| {
            thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(|| sync_each(share))
        })
    })
}
