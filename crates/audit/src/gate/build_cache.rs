//! The build folders that the temporary copies of a project share. Each has a lock file, whose time is its last use.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ccaudit_sys::files;

const FOLDER: &str = "builds";
const MAX_UNUSED: Duration = Duration::from_secs(14 * 24 * 60 * 60);
/// Each worktree has a folder, and one can take gigabytes.
const MAX_FOLDERS: usize = 4;

/// Locks and returns the folder that replaces the user's `original`. Fails while another copy holds the lock.
pub(super) fn claim(cache_dir: &Path, original: &Path) -> io::Result<(PathBuf, File)> {
    let name = ccaudit_sys::hash::of(original.as_os_str().as_encoded_bytes());
    let folder = cache_dir.join(FOLDER).join(format!("{name:.32}"));
    files::touch(&lock_file(&folder))?;
    let lock = files::lock_within(&lock_file(&folder), Duration::ZERO)?;
    files::create_private_dir(&folder)?;
    Ok((folder, lock))
}

/// Removes the least recently used folders, unless they are locked. The empty lock files stay, because another process
/// may have one open.
pub(super) fn prune(cache_dir: &Path) {
    let items = std::fs::read_dir(cache_dir.join(FOLDER)).into_iter().flatten().flatten();
    let mut folders: Vec<(Duration, PathBuf)> = items
        .filter(|item| item.file_type().is_ok_and(|kind| kind.is_dir()))
        .map(|item| (files::age(&lock_file(&item.path())).unwrap_or(Duration::MAX), item.path()))
        .collect();
    folders.sort();
    for (rank, (unused, folder)) in folders.iter().enumerate() {
        if (rank >= MAX_FOLDERS || *unused > MAX_UNUSED)
            && let Ok(_lock) = files::lock_within(&lock_file(folder), Duration::ZERO)
            && let Err(error) = fs_err::remove_dir_all(folder)
        {
            log::debug!("an old build stays: {error}");
        }
    }
}

fn lock_file(folder: &Path) -> PathBuf {
    folder.with_extension("lock")
}
