//! Files that are cleared away after a month without use.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::{files, hash};

const LIFETIME: Duration = Duration::from_hours(30 * 24);

/// The place for what `key` identifies, in the folder `kind` below the user's state folder. Asking for a new one
/// clears out the old files of its kind.
pub fn file(state_dir: Option<&Path>, kind: &str, key: &str, extension: &str) -> io::Result<PathBuf> {
    let folder = state_dir.ok_or_else(|| io::Error::other("there is no home folder"))?.join(kind);
    // Keys come from outside, and must not choose the path.
    let name = format!("{:.16}", hash::of(key.as_bytes()));
    let file = folder.join(format!("{name}.{extension}"));
    if !file.exists() {
        for other in std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|item| item.path()) {
            let has_same_key = other.file_stem().is_some_and(|stem| *stem == *name);
            if !has_same_key && files::age(&other).is_some_and(|age| age > LIFETIME) {
                let _ = std::fs::remove_file(other);
            }
        }
    }
    Ok(file)
}

/// Gives a file that is still in use a new lifetime.
pub fn keep_alive(file: &Path) {
    // Opening a named pipe would wait for ever.
    if file.is_file()
        && let Ok(opened) = std::fs::File::options().append(true).open(file)
    {
        let _ = opened.set_modified(SystemTime::now());
    }
}
