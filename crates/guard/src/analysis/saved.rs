//! The work that a call has saved so far by a commit, a stash or a copy. Destroying it afterwards loses nothing.

use std::collections::BTreeMap;

use super::Analysis;
use crate::places::{Site, is_under};
use crate::value::{HOLE, holes_as_wildcards};
use crate::wildcard::matches;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Saved {
    /// What is saved in each work tree, by the path of its root.
    pub(crate) in_git: BTreeMap<String, SavedWork>,
    /// The paths that were added and then committed.
    pub(crate) committed: Vec<String>,
    /// Where something was copied or moved from, and where to. The first may hold wildcards.
    pub(crate) copies: Vec<(String, String)>,
}

/// What a stash or a commit holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SavedWork {
    pub(crate) edits: bool,
    pub(crate) untracked: bool,
}

impl Saved {
    pub(crate) fn has_copy_of(&self, path: &str) -> bool {
        let is_source = |from: &str| {
            let from = holes_as_wildcards(from);
            is_under(path, &from) || matches(&from, path) || matches(&format!("{from}/*"), path)
        };
        self.copies.iter().any(|(from, _)| is_source(from))
    }

    pub(crate) fn has_committed(&self, file: &str) -> bool {
        self.committed.iter().any(|path| is_under(file, path) || matches(path, file))
    }

    /// Merges two branches: keeps only what is saved in both.
    pub(super) fn join(&mut self, other: &Self) {
        self.copies.retain(|copy| other.copies.contains(copy));
        self.committed.retain(|path| other.committed.contains(path));
        for (top, work) in &mut self.in_git {
            let theirs = other.in_git.get(top).copied().unwrap_or_default();
            work.edits &= theirs.edits;
            work.untracked &= theirs.untracked;
        }
    }
}

impl Analysis<'_> {
    /// The top of the work tree that the command runs in, or else its folder.
    pub(crate) fn work_tree_root(&self) -> String {
        if let Some(top) = self.git.new_trees.iter().rfind(|top| is_under(&self.state.cwd, top)) {
            return top.clone();
        }
        let is_seen = self.state.site == Site::Local && !self.state.cwd.contains(HOLE);
        let top = if is_seen { self.places.world.work_tree(&self.state.cwd) } else { None };
        top.unwrap_or_else(|| self.state.cwd.to_string())
    }

    pub(crate) fn saved_in_work_tree(&mut self) -> &mut SavedWork {
        let top = self.work_tree_root();
        self.saved.in_git.entry(top).or_default()
    }
}
