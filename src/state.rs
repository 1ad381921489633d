//! Short-lived files in the user's state folder.

use std::io;
use std::path::PathBuf;

use crate::environment;

/// A file that lasts until it is removed.
pub(crate) fn path(name: &str) -> Option<PathBuf> {
    Some(environment::state_dir()?.join(name))
}

/// The place for what `key` identifies. It is cleared away after a month.
pub(crate) fn file(kind: &str, key: &str, extension: &str) -> io::Result<PathBuf> {
    ccaudit_sys::expiring::file(environment::state_dir().as_deref(), kind, key, extension)
}

/// Whether this is the first time that `key` has come up. Without a memory, every time is.
pub(crate) fn is_first_time(key: &str) -> bool {
    let Ok(mark) = file("told", key, "mark") else { return true };
    let is_new = !mark.exists();
    if is_new {
        let _ = ccaudit_sys::files::replace_private(&mark, b"");
    }
    is_new
}
