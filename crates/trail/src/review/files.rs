//! The files that a session changed, as far as its entries tell.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::entry::{ChangeKind, ChangedFile, FileChange, TurnEnd};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileLog {
    /// The lists from the ends of turns, oldest first.
    lists: Vec<List>,
    /// What tools last did to each file that they named.
    pub written: BTreeMap<String, ChangedFile>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct List {
    checkpoint: Option<String>,
    files: Vec<FileChange>,
    unlisted: usize,
}

impl FileLog {
    pub(super) fn add_end(&mut self, end: &TurnEnd) {
        let Some(files) = end.changed_files.clone() else { return };
        // A list from git covers the whole session, and a turn that went on has a newer list.
        self.lists.retain(|list| end.checkpoint.is_some() && list.checkpoint != end.checkpoint);
        self.lists.push(List { checkpoint: end.checkpoint.clone(), files, unlisted: end.unlisted_files });
    }

    pub fn has_lists(&self) -> bool {
        !self.lists.is_empty()
    }

    /// The ids of the session's turns among the checkpoints.
    pub fn checkpoints(&self) -> impl Iterator<Item = &str> {
        self.lists.iter().filter_map(|list| list.checkpoint.as_deref())
    }

    pub fn unlisted(&self) -> usize {
        self.lists.iter().map(|list| list.unlisted).sum()
    }

    /// Each file once, with the lines of all turns added up.
    pub fn changes(&self) -> Vec<FileChange> {
        let mut merged: BTreeMap<&str, FileChange> = BTreeMap::new();
        for later in self.lists.iter().flat_map(|list| &list.files) {
            let change = match merged.remove(&*later.path) {
                Some(earlier) => combined(&earlier, later),
                None => Some(later.clone()),
            };
            merged.extend(change.map(|change| (&*later.path, change)));
        }
        let merged = merged.into_values().collect();
        if self.checkpoints().next().is_some() { merged } else { self.with_files_named_by_tools(merged) }
    }

    /// Adds the files that git does not show: ignored ones, and those outside the project.
    pub fn with_files_named_by_tools(&self, mut from_git: Vec<FileChange>) -> Vec<FileChange> {
        let listed: BTreeSet<String> = from_git.iter().map(|file| file.path.clone()).collect();
        from_git.extend(self.written.values().filter(|file| !listed.contains(&file.path)).map(without_lines));
        from_git
    }
}

fn without_lines(file: &ChangedFile) -> FileChange {
    let is_gone = file.deleted || file.moved_to.is_some();
    let change = if is_gone { ChangeKind::Deleted } else { ChangeKind::Modified };
    FileChange { path: file.path.clone(), change, added: None, removed: None }
}

/// Two changes to one file as one. `None` if it was created and then deleted.
fn combined(earlier: &FileChange, later: &FileChange) -> Option<FileChange> {
    let change = match (earlier.change, later.change) {
        (ChangeKind::Created, ChangeKind::Deleted) => return None,
        (ChangeKind::Created, _) => ChangeKind::Created,
        (_, ChangeKind::Deleted) => ChangeKind::Deleted,
        _ => ChangeKind::Modified,
    };
    let sum = |one: Option<usize>, other: Option<usize>| Some(one?.saturating_add(other?));
    let (added, removed) = (sum(earlier.added, later.added), sum(earlier.removed, later.removed));
    Some(FileChange { path: later.path.clone(), change, added, removed })
}
