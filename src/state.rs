//! Small files in the user's state folder, which carry information from one hook call to the next.

use std::io;
use std::path::{Path, PathBuf};

use ccaudit_sys::files::read_regular;
use serde::de::DeserializeOwned;

use crate::environment;

/// Far above what we write. The largest state file lists the uncommitted files of a work tree.
const MAX_FILE_BYTES: u64 = 64 << 20;

/// The path of a state file that never expires.
pub(crate) fn path(name: &str) -> Option<PathBuf> {
    Some(environment::state_dir()?.join(name))
}

/// The path of the state file for `key` in the subfolder `kind`. It is deleted after a month.
pub(crate) fn file(kind: &str, key: &str, extension: &str) -> io::Result<PathBuf> {
    ccaudit_sys::expiring::file(environment::state_dir().as_deref(), kind, key, extension)
}

/// Returns true the first time that it is called with `key`, so that a notice is shown once. Without a state folder
/// it always returns true.
pub(crate) fn is_first_time(key: &str) -> bool {
    let Ok(mark) = file("told", key, "mark") else { return true };
    let is_new = !mark.exists();
    if is_new {
        let _ = ccaudit_sys::files::replace_private(&mark, b"");
    }
    is_new
}

/// Reads a state file. `None` if it is missing, too large, or not a regular file: a named pipe must not hang a hook.
pub(crate) fn read_text(file: &Path) -> Option<String> {
    String::from_utf8(read_regular(file, MAX_FILE_BYTES).ok()?).ok()
}

/// Like [`read_text`], and also `None` if the JSON is damaged.
pub(crate) fn read_json<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_str(&read_text(file)?).ok()
}
