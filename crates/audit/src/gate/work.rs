//! The agent's work in one work tree, and what others have changed there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::SystemTime;

use bstr::ByteSlice;
use ccaudit_git::{Base, Change, Changes, ObjectId, Result, Tree, TreePath, Version};
use ccaudit_sys::Stamp;
use serde::{Deserialize, Serialize};

use super::activity::{Activity, latest_meaning};
use super::author::{Author, Commit, Evidence, Timing, author};
use super::commits::OwnCommits;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Work {
    /// The files at the last look.
    seen: Base,
    /// `seen` is a commit that stands in for a look that never happened.
    is_guessed: bool,
    own: BTreeMap<TreePath, OwnFile>,
    /// The commit on which the agent began the work in `own`. `seen` moves on with the agent's commits.
    #[serde(default)]
    commit_before_work: Option<String>,
    /// Files that others changed during the session, or that were uncommitted when it began.
    pub(super) others: BTreeSet<TreePath>,
    /// What checks left in the files that they wrote. `None` for a file that they deleted.
    left_by_checks: BTreeMap<TreePath, Option<ObjectId>>,
    /// Files that a check made, such as reports. That it writes them again is no news.
    made_by_checks: BTreeSet<TreePath>,
    /// The agent has changed files that no finished audit has seen.
    pub(super) is_unaudited: bool,
    /// The agent changed files before an earlier stop of this turn.
    pub(super) changed_in_turn: bool,
    /// By check, the parts of its failure for which the agent was let go.
    pub(super) let_go: BTreeMap<String, Vec<String>>,
    /// The audit's own files when we first saw them, with their hashes.
    pub(super) audit_files: Option<BTreeMap<String, String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct OwnFile {
    /// What it held before the agent changed it. `None` for a new file.
    before: Option<Version>,
    is_unsure: bool,
}

/// What happened in the repository since the last look.
pub(super) struct Period<'a> {
    /// `None` if not even the session's start is known.
    pub(super) since: Option<SystemTime>,
    /// `None` without a transcript.
    pub(super) activity: Option<&'a Activity>,
    pub(super) own_commits: &'a OwnCommits,
    /// The files of commits that someone else made in this repository.
    pub(super) users_paths: &'a BTreeSet<TreePath>,
    pub(super) tips: &'a BTreeSet<String>,
}

impl Work {
    /// The files as they are, none of which is the agent's work.
    pub(super) fn starting_now(tree: &Tree) -> Result<Self> {
        let seen = look(tree, &Base::default())?;
        let uncommitted = seen.uncommitted.keys().filter(|_| seen.commit.is_some());
        Ok(Self { others: uncommitted.cloned().collect(), seen, ..Self::default() })
    }

    /// For a tree that we did not see before the agent came to it.
    pub(super) fn starting_at(commit: Option<String>) -> Self {
        Self { seen: Base::at(commit), is_guessed: true, ..Self::default() }
    }

    pub(super) fn has_new_work(&self) -> bool {
        self.is_unaudited || self.changed_in_turn
    }

    /// The files that differ from what they would be without the agent.
    pub(super) fn changes(&self, tree: &Tree) -> Result<Changes> {
        let mut base = self.seen.clone();
        if self.own.is_empty() {
            return Ok(Changes { base, files: Vec::new() });
        }
        base.uncommitted.extend(self.own.iter().map(|(path, file)| (path.clone(), file.before.clone())));
        let mut changes = tree.changes(base)?;
        changes.files.retain(|change| self.own.contains_key(&change.path[..]));
        changes.base.commit.clone_from(&self.commit_before_work);
        Ok(changes)
    }

    /// Whether a file is judged as the agent's though someone else may have changed it.
    pub(super) fn is_unsure_of(&self, path: &[u8]) -> bool {
        self.own.get(path).is_some_and(|file| file.is_unsure)
    }

    pub(super) fn commit_seen(&self) -> Option<&String> {
        self.seen.commit.as_ref()
    }

    /// Takes away the work so far, for a subagent that answers only for its own.
    pub(super) fn disown(&mut self) {
        self.others.extend(std::mem::take(&mut self.own).into_keys());
        (self.is_unaudited, self.changed_in_turn) = (false, false);
    }

    /// Sorts each file that differs from the last look into the agent's and others'.
    pub(super) fn update(&mut self, tree: &Tree, period: &Period) -> Result<()> {
        let now = look(tree, &self.seen)?;
        let changed = tree.changes(self.seen.clone())?;
        let commits = CommitView::new(tree, &self.seen, &now, period)?;
        let (snapshot, had_new_work) = (tree.snapshot()?, self.has_new_work());
        if self.own.is_empty() {
            let base = if commits.own_paths.is_empty() { &now } else { &self.seen };
            self.commit_before_work.clone_from(&base.commit);
        }
        for Change { path, before, .. } in changed.files {
            let (path, place) = (TreePath(path.clone()), tree.top.join(path.to_path_lossy()));
            let content = snapshot.get(&path.0).map(|file| file.id);
            let evidence = Evidence {
                is_edited: period.activity.is_some_and(|activity| activity.has_edited(&place)),
                commit: commits.commit_of(&path),
                is_as_checks_left_it: self.left_by_checks.get(&path) == Some(&content),
                timing: self.timing(&place, tree, period),
            };
            let author = author(evidence);
            log::debug!("{path}: {author:?}, from {evidence:?}");
            match author {
                Author::Checks => {}
                // Work that has not passed the gate stays the agent's when someone writes over a part of it.
                Author::Other
                    if had_new_work
                        && evidence.commit != Commit::Arrived
                        && let Some(file) = self.own.get_mut(&path) =>
                {
                    file.is_unsure = true;
                }
                Author::Other => {
                    self.own.remove(&path);
                    self.others.insert(path);
                }
                Author::Agent | Author::Unsure => {
                    let before = commits.version_in_new_head(&path).unwrap_or(before);
                    let is_shared = self.others.remove(&path);
                    let file = self.own.entry(path).or_insert(OwnFile { before, is_unsure: true });
                    file.is_unsure = is_shared || file.is_unsure && author == Author::Unsure;
                    self.is_unaudited = true;
                }
            }
        }
        // An edit to a file that git ignores is work too.
        let activity = period.activity.and_then(|activity| activity.in_tree(&tree.top));
        self.is_unaudited |= activity.is_some_and(|activity| !activity.edited.is_empty());
        (self.seen, self.is_guessed) = (now, false);
        self.left_by_checks.clear();
        Ok(())
    }

    /// Looks at the files again after the checks have run. Returns those that were there before and have
    /// been changed or deleted.
    pub(super) fn note_changes_by_checks(&mut self, tree: &Tree) -> Result<Vec<String>> {
        tree.forget();
        let (changes, snapshot) = (tree.changes(self.seen.clone())?, tree.snapshot()?);
        let mut rewritten = Vec::new();
        for change in changes.files {
            let path = TreePath(change.path);
            if change.before.is_none() {
                self.made_by_checks.insert(path.clone());
            } else if !self.made_by_checks.contains(&path) {
                rewritten.push(path.to_string());
            }
            let content = snapshot.get(&path.0).map(|file| file.id);
            self.left_by_checks.insert(path, content);
        }
        Ok(rewritten)
    }

    fn timing(&self, place: &Path, tree: &Tree, period: &Period) -> Timing {
        // Deleting a file changes its folder, which gives the latest time at which it can have happened.
        let metadata = place.ancestors().find_map(|path| path.symlink_metadata().ok());
        let Some(written) = metadata.map(|metadata| Stamp::of(&metadata).touched) else {
            return Timing::Unknown;
        };
        let is_older_than_last_look = period.since.is_some_and(|since| latest_meaning(written) < since);
        let Some(activity) = period.activity else {
            return if is_older_than_last_look && self.is_guessed {
                Timing::BeforeAnyCommand
            } else {
                Timing::Unknown
            };
        };
        let Some(activity) = activity.in_tree(&tree.top) else { return Timing::BeforeAnyCommand };
        let name = place.file_name().unwrap_or_default().to_string_lossy();
        // A file that changed after the last look, by a time from before it, was moved with its folder.
        let time = if is_older_than_last_look && !self.is_guessed { SystemTime::now() } else { written };
        activity.timing(&name, time)
    }
}

fn look(tree: &Tree, earlier: &Base) -> Result<Base> {
    Base::now(tree, earlier, |text| _ = ccaudit_secrets::redact_in_place(text))
}

/// What commits have to do with the changes in one tree.
struct CommitView<'a> {
    now: &'a Base,
    users_paths: &'a BTreeSet<TreePath>,
    own_paths: BTreeSet<TreePath>,
    /// How the files differ from HEAD, if HEAD has moved.
    from_new_head: Option<Changes>,
    /// How they differ from the HEAD of the last look, if HEAD has moved.
    from_old_head: Option<Changes>,
    /// How they differ from the commit that an unfinished merge brings in.
    from_merge_head: Option<Changes>,
}

impl<'a> CommitView<'a> {
    fn new(tree: &Tree, seen: &Base, now: &'a Base, period: &Period<'a>) -> Result<Self> {
        let new_head = now.commit.clone().filter(|_| now.commit != seen.commit);
        let merge_head = tree.git.as_ref().and_then(ccaudit_git::WorkTree::merge_head);
        let own_paths = match &tree.git {
            Some(git) if new_head.is_some() || merge_head.is_some() => {
                let heads: Vec<String> = now.commit.iter().chain(&merge_head).cloned().collect();
                period.own_commits.open_paths(git, seen.commit.as_ref(), &heads, period.tips)?
            }
            _ => BTreeSet::new(),
        };
        let changes_from =
            |commit: Option<String>| commit.map(|it| tree.changes(Base::at(Some(it)))).transpose();
        Ok(Self {
            now,
            users_paths: period.users_paths,
            own_paths,
            from_old_head: changes_from(seen.commit.clone().filter(|_| new_head.is_some()))?,
            from_new_head: changes_from(new_head)?,
            from_merge_head: changes_from(merge_head)?,
        })
    }

    fn commit_of(&self, path: &TreePath) -> Commit {
        let is_as_in =
            |changes: &Option<Changes>| changes.as_ref().is_some_and(|it| it.get(&path.0).is_none());
        let is_merged_in = self.now.uncommitted.contains_key(path) && is_as_in(&self.from_merge_head);
        // A commit names a submodule, and not the files in it.
        let is_among = |paths: &BTreeSet<TreePath>| path.and_folders().any(|it| paths.contains(it));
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
    fn version_in_new_head(&self, path: &TreePath) -> Option<Option<Version>> {
        let change = self.from_new_head.as_ref()?.get(&path.0)?;
        let is_committed_by_agent = path.and_folders().any(|it| self.own_paths.contains(it));
        (!is_committed_by_agent).then(|| change.before.clone())
    }
}
