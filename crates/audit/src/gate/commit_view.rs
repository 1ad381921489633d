//! Works out which commit, if any, gave each changed file its content.

use std::collections::BTreeSet;
use std::time::SystemTime;

use ccaudit_git::{Base, Changes, Result, Tree, TreePath, Version};

use super::activity::Activity;
use super::author::Commit;
use super::commits::OwnCommits;

/// What happened in the repository since the last scan.
pub(super) struct Period<'a> {
    /// When that scan was. `None` if not even the session's start is known.
    pub(super) since: Option<SystemTime>,
    /// `None` without a transcript.
    pub(super) activity: Option<&'a Activity>,
    pub(super) own_commits: &'a OwnCommits,
    /// The files of commits that someone else made in this repository.
    pub(super) users_paths: &'a BTreeSet<TreePath>,
    pub(super) tips: &'a BTreeSet<String>,
}

/// Compares the files of one tree with the commits that HEAD has moved between.
pub(super) struct CommitView<'a> {
    now: &'a Base,
    users_paths: &'a BTreeSet<TreePath>,
    pub(super) own_paths: BTreeSet<TreePath>,
    /// How the files differ from HEAD, if HEAD has moved.
    from_new_head: Option<Changes>,
    /// How the files differ from the HEAD of the last scan, if HEAD has moved.
    from_old_head: Option<Changes>,
    /// How the files differ from the commit that an unfinished merge brings in.
    from_merge_head: Option<Changes>,
}

impl<'a> CommitView<'a> {
    pub(super) fn new(tree: &Tree, seen: &Base, now: &'a Base, period: &Period<'a>) -> Result<Self> {
        let new_head = now.commit.clone().filter(|_| now.commit != seen.commit);
        let merge_head = tree.git.as_ref().and_then(ccaudit_git::WorkTree::merge_head);
        let own_paths = match &tree.git {
            Some(git) if new_head.is_some() || merge_head.is_some() => {
                let heads: Vec<String> = now.commit.iter().chain(&merge_head).cloned().collect();
                period.own_commits.unsettled_paths(git, seen.commit.as_ref(), &heads, period.tips)?
            }
            _ => BTreeSet::new(),
        };
        let changes_from =
            |commit: Option<String>| commit.map(|id| tree.changes(Base::at(Some(id)))).transpose();
        Ok(Self {
            now,
            users_paths: period.users_paths,
            own_paths,
            from_old_head: changes_from(seen.commit.clone().filter(|_| new_head.is_some()))?,
            from_new_head: changes_from(new_head)?,
            from_merge_head: changes_from(merge_head)?,
        })
    }

    pub(super) fn commit_of(&self, path: &TreePath) -> Commit {
        let is_as_in = |changes: &Option<Changes>| {
            changes.as_ref().is_some_and(|changes| changes.get(&path.0).is_none())
        };
        let is_merged_in = self.now.uncommitted.contains_key(path) && is_as_in(&self.from_merge_head);
        // A commit names a submodule, and not the files in it.
        let is_among =
            |paths: &BTreeSet<TreePath>| path.and_folders().any(|ancestor| paths.contains(ancestor));
        // An uncommitted change that was thrown away leaves the file as in both HEADs.
        let is_from_new_head = is_as_in(&self.from_new_head) && !is_as_in(&self.from_old_head);
        if !is_from_new_head && !is_merged_in {
            Commit::None
        } else if is_among(&self.own_paths) {
            Commit::Agents
        } else if is_among(self.users_paths) {
            Commit::Users
        } else {
            Commit::Arrived
        }
    }

    /// For an uncommitted change on top of others' commits: what those commits left in the file.
    pub(super) fn version_in_new_head(&self, path: &TreePath) -> Option<Option<Version>> {
        let change = self.from_new_head.as_ref()?.get(&path.0)?;
        let is_committed_by_agent = path.and_folders().any(|ancestor| self.own_paths.contains(ancestor));
        (!is_committed_by_agent).then(|| change.before.clone())
    }
}
