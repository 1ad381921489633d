//! Guesses from a path whether a file is generated, such as build output. Git's answer overrides this guess.

pub(crate) use ccaudit_git::generated::Hint;
use ccaudit_git::generated::{hint_of_name, is_scratch_folder};

use super::file_name;
use crate::wildcard::matches_any;

/// The strongest hint among the names in a path. Pass only the part below a project's root.
pub(crate) fn hint_in(path: &str) -> Hint {
    let path = path.to_ascii_lowercase();
    let hint = path.split('/').map(hint_of_name).max().unwrap_or(Hint::None);
    if hint < Hint::Cache && is_database(&path) { Hint::None } else { hint }
}

/// Whether a path outside any known project looks generated. Only its name and its two nearest folders count.
pub(crate) fn is_disposable(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let mut names = path.trim_end_matches('/').rsplit('/');
    let is_generated = |name: &str| hint_of_name(name) >= Hint::Output;
    path.contains("/node_modules/")
        || names.next().is_some_and(is_generated)
        || names.take(2).any(|folder| !is_scratch_folder(folder) && is_generated(folder))
}

pub(crate) fn is_database(path: &str) -> bool {
    matches_any("*.db *.sqlite *.sqlite3 *.duckdb", file_name(path))
}
