//! Which commits are the agent's.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use ccaudit_git::{NewCommit, Origin, Result, TreePath, WorkTree};
use serde::{Deserialize, Serialize};

/// The commits that the agent has made in this session, by their ids.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct OwnCommits(BTreeMap<String, OwnCommit>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct OwnCommit {
    identity: String,
    paths: Vec<TreePath>,
    /// The commit has passed the gate, or the user has been told that it did not.
    is_settled: bool,
}

/// Commits of the agent's that no work tree has checked out, so that no check can see them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeftBranch {
    pub name: String,
    pub files: BTreeSet<String>,
}

impl OwnCommit {
    /// The parts of a commit that a rebase does not change.
    fn content(&self) -> (&str, &[TreePath]) {
        (&self.identity, &self.paths)
    }
}

impl OwnCommits {
    /// Records the new commits that are the agent's. Returns the files of the commits that someone else made here.
    pub(super) fn add(
        &mut self,
        git: &WorkTree,
        commits: &[NewCommit],
        is_agents: impl Fn(&NewCommit) -> bool,
    ) -> Result<BTreeSet<TreePath>> {
        let written = commits.iter().filter(|commit| commit.origin == Origin::Written);
        let (mut own, users): (Vec<&NewCommit>, Vec<_>) = written.partition(|commit| is_agents(commit));
        let mut identities: HashSet<String> = self.0.values().map(|commit| commit.identity.clone()).collect();
        identities.extend(own.iter().map(|commit| commit.identity.clone()));
        own.extend(
            commits
                .iter()
                .filter(|commit| commit.origin == Origin::Replayed && identities.contains(&commit.identity)),
        );

        let mut paths = git.paths_changed_by(own.iter().chain(&users).map(|commit| &commit.id))?;
        let mut paths_of = |commit: &NewCommit| paths.remove(&commit.id).into_iter().flatten().map(TreePath);
        for commit in own {
            let mut own = OwnCommit {
                identity: commit.identity.clone(),
                paths: paths_of(commit).collect(),
                is_settled: false,
            };
            // A rebased copy of a settled commit is not new work.
            let mut originals = self.0.values().filter(|other| other.content() == own.content()).peekable();
            own.is_settled = commit.origin == Origin::Replayed
                && originals.peek().is_some()
                && originals.all(|original| original.is_settled);
            self.0.entry(commit.id.clone()).or_insert(own);
        }
        Ok(users.into_iter().flat_map(paths_of).collect())
    }

    /// The files of the commits that the agent has yet to answer for, when HEAD has moved from `old_head` to
    /// `heads`. That leaves out commits on other branches, and settled ones that the tree had before. A commit that
    /// is on no branch counts, since it was amended or squashed and its work lives on in another.
    pub(super) fn unsettled_paths(
        &self,
        git: &WorkTree,
        old_head: Option<&String>,
        heads: &[String],
        tips: &BTreeSet<String>,
    ) -> Result<BTreeSet<TreePath>> {
        let elsewhere = self.only_elsewhere(git, heads, tips)?;
        let new_here = git.not_reached_from(self.0.keys(), old_head)?;
        let abandoned = git.not_reached_from(self.0.keys(), tips)?;
        let is_done_with = |id: &String| !new_here.contains(id) || abandoned.contains(id);
        let done = self.0.iter().filter(|(id, commit)| commit.is_settled && is_done_with(id));
        let done: BTreeSet<_> = done.map(|(_, commit)| commit.content()).collect();
        let mut paths = BTreeSet::new();
        for (id, commit) in &self.0 {
            let was_here = commit.is_settled && done.contains(&commit.content());
            if !was_here && !elsewhere.contains(id) {
                paths.extend(commit.paths.iter().cloned());
            }
        }
        Ok(paths)
    }

    /// The branches that have unsettled commits of the agent's and are not checked out anywhere.
    pub(super) fn left_branches(&self, git: &WorkTree, tips: &BTreeSet<String>) -> Result<Vec<LeftBranch>> {
        if self.0.values().all(|commit| commit.is_settled) {
            return Ok(Vec::new());
        }
        let heads: Vec<String> = git.work_trees().iter().filter_map(|tree| tree.head().ok()?).collect();
        let left = self.only_elsewhere(git, &heads, tips)?;
        // After a rebase, the remote branch still holds the originals.
        let copies = self.0.iter().filter(|(id, _)| !left.contains(*id));
        let copies: BTreeSet<_> = copies.map(|(_, commit)| commit.content()).collect();
        let mut files: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for (id, commit) in self.0.iter().filter(|(id, commit)| !commit.is_settled && left.contains(*id)) {
            if !copies.contains(&commit.content()) && !commit.paths.is_empty() {
                let name = git.branch_with(id).unwrap_or_else(|| id.clone());
                files.entry(name).or_default().extend(commit.paths.iter().map(TreePath::to_string));
            }
        }
        Ok(files.into_iter().map(|(name, files)| LeftBranch { name, files }).collect())
    }

    /// The files that any of the agent's commits changed.
    pub(super) fn paths(&self) -> BTreeSet<&TreePath> {
        self.0.values().flat_map(|commit| &commit.paths).collect()
    }

    pub(super) fn settle(&mut self) {
        for commit in self.0.values_mut() {
            commit.is_settled = true;
        }
    }

    /// The commits that some branch reaches, and none of `heads` does.
    fn only_elsewhere(
        &self,
        git: &WorkTree,
        heads: &[String],
        tips: &BTreeSet<String>,
    ) -> Result<HashSet<String>> {
        let mut elsewhere = git.not_reached_from(self.0.keys(), heads)?;
        elsewhere.retain(|id| self.0.contains_key(id));
        let abandoned = git.not_reached_from(&elsewhere, tips)?;
        Ok(&elsewhere - &abandoned)
    }
}
