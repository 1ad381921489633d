//! Where a work tree's git folder and the repository's other work trees are, read without starting git.

use std::fs;
use std::path::{Path, PathBuf};

use ccaudit_sys::files::real_path;

use crate::WorkTree;

/// The folder that holds this work tree's own HEAD and index.
pub fn git_dir_of(tree: &WorkTree) -> PathBuf {
    let entry = tree.top.join(".git");
    let pointer = fs::read_to_string(&entry).unwrap_or_default();
    match pointer.strip_prefix("gitdir:") {
        Some(target) => real_path(&tree.top.join(target.trim())),
        None => real_path(&entry),
    }
}

/// For a linked worktree: the tops of the main checkout and of the other linked ones. Empty for any other tree.
pub fn other_checkouts(tree: &WorkTree) -> Vec<PathBuf> {
    if !tree.is_linked() {
        return Vec::new();
    }
    let mut tops: Vec<PathBuf> = tree.main().into_iter().map(|main| main.top).collect();
    let records = git_dir_of(tree).parent().and_then(|folder| fs::read_dir(folder).ok());
    for record in records.into_iter().flatten().flatten() {
        if let Ok(entry) = fs::read_to_string(record.path().join("gitdir")) {
            tops.extend(Path::new(entry.trim()).parent().map(|top| real_path(&record.path().join(top))));
        }
    }
    tops.retain(|top| *top != tree.top && top.is_dir());
    tops.sort();
    tops
}
