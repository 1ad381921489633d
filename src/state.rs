//! Short-lived files in the user's state folder.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use crate::environment;

const LIFETIME: Duration = Duration::from_hours(7 * 24);

/// A file that lasts until it is removed.
pub(crate) fn path(name: &str) -> Option<PathBuf> {
    Some(environment::state_dir()?.join(name))
}

/// The place for what `key` identifies. Asking for one clears out the old files of its kind.
pub(crate) fn file(kind: &str, key: &str, extension: &str) -> io::Result<PathBuf> {
    let folder =
        environment::state_dir().ok_or_else(|| io::Error::other("there is no home folder"))?.join(kind);
    for item in std::fs::read_dir(&folder).into_iter().flatten().flatten() {
        if ccaudit_sys::files::age(&item.path()).is_some_and(|age| age > LIFETIME) {
            let _ = std::fs::remove_file(item.path());
        }
    }
    // Keys come from outside, and must not choose the path.
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    Ok(folder.join(format!("{:016x}.{extension}", hasher.finish())))
}

/// Whether this is the first time that `key` has come up. Without a memory, every time is.
pub(crate) fn is_news(key: &str) -> bool {
    let Ok(mark) = file("told", key, "mark") else { return true };
    let is_new = !mark.exists();
    if is_new {
        let _ = ccaudit_sys::files::replace_private(&mark, b"");
    }
    is_new
}
