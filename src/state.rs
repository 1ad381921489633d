//! Short-lived files in the user's state folder.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::environment;

const LIFETIME: Duration = Duration::from_hours(30 * 24);

/// A file that lasts until it is removed.
pub(crate) fn path(name: &str) -> Option<PathBuf> {
    Some(environment::state_dir()?.join(name))
}

/// The place for what `key` identifies. Asking for a new one clears out the old files of its kind.
pub(crate) fn file(kind: &str, key: &str, extension: &str) -> io::Result<PathBuf> {
    let folder =
        environment::state_dir().ok_or_else(|| io::Error::other("there is no home folder"))?.join(kind);
    // Keys come from outside, and must not choose the path.
    let name = format!("{:.16}", ccaudit_sys::hash::of(key.as_bytes()));
    let file = folder.join(format!("{name}.{extension}"));
    let items =
        (!file.exists()).then(|| std::fs::read_dir(&folder)).into_iter().flatten().flatten().flatten();
    for other in items.map(|item| item.path()).filter(|it| it.file_stem().is_none_or(|stem| *stem != *name)) {
        if ccaudit_sys::files::age(&other).is_some_and(|age| age > LIFETIME) {
            let _ = std::fs::remove_file(other);
        }
    }
    Ok(file)
}

/// Gives a file that is still in use a new lifetime.
pub(crate) fn keep_alive(file: &Path) {
    let _ =
        std::fs::File::options().append(true).open(file).and_then(|it| it.set_modified(SystemTime::now()));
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
