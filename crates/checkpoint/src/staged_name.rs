//! The names under which undo writes files before it renames them. Scans skip such files.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

const PREFIX: &str = ".ccaudit-undo";
const SUFFIX: &str = ".tmp";

/// The name depends only on the file's own, so a second undo finds what a killed one left.
pub(crate) fn beside(place: &Path) -> PathBuf {
    let hash = ccaudit_sys::hash::of(place.file_name().unwrap_or_default().as_encoded_bytes());
    place.with_file_name(format!("{PREFIX}-{}{SUFFIX}", &hash[..16]))
}

pub(crate) fn matches(name: &OsStr) -> bool {
    let name = name.as_encoded_bytes();
    name.starts_with(PREFIX.as_bytes()) && name.ends_with(SUFFIX.as_bytes())
}
