//! The agent's work in one work tree, and what others have changed there.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::SystemTime;

use bstr::ByteSlice;
use ccaudit_git::{Base, Change, Changes, ObjectId, Result, Tree, TreePath, Version};
use ccaudit_sys::Stamp;
use serde::{Deserialize, Serialize};

use super::activity::latest_possible_time;
use super::author::{Author, Commit, Evidence, Timing, author};
use super::commit_view::{CommitView, Period};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Work {
    /// The files at the last scan.
    seen: Base,
    /// There was no earlier scan, so `seen` is a commit that stands in for one.
    is_guessed: bool,
    own: BTreeMap<TreePath, OwnFile>,
    /// The commit on which the agent began the work in `own`. `seen` moves on with the agent's commits.
    #[serde(default)]
    commit_before_work: Option<String>,
    /// Files that others changed during the session, or that were uncommitted when it began.
    pub(super) others: BTreeSet<TreePath>,
    /// What checks left in the files that they wrote. `None` for a file that they deleted.
    left_by_checks: BTreeMap<TreePath, Option<ObjectId>>,
    /// Files that a check created, such as reports. The user is not told when a check rewrites them.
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
    /// The file's version before the agent changed it. `None` for a new file.
    before: Option<Version>,
    is_unsure: bool,
}

impl Work {
    /// The files as they are, none of which is the agent's work.
    pub(super) fn starting_now(tree: &Tree) -> Result<Self> {
        let seen = scan(tree, &Base::default())?;
        let uncommitted = seen.uncommitted.keys().filter(|_| seen.commit.is_some());
        Ok(Self { others: uncommitted.cloned().collect(), seen, ..Self::default() })
    }

    /// The work in a tree that was not scanned before the agent entered it.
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

    /// Counts all work so far as others', because a subagent is only responsible for its own.
    pub(super) fn reassign_to_others(&mut self) {
        self.others.extend(std::mem::take(&mut self.own).into_keys());
        (self.is_unaudited, self.changed_in_turn) = (false, false);
    }

    /// Assigns each file that changed since the last scan to the agent or to others.
    pub(super) fn update(&mut self, tree: &Tree, period: &Period) -> Result<()> {
        let now = scan(tree, &self.seen)?;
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
                    // A file that was as committed at the last scan holds nobody's uncommitted work.
                    let is_shared = self.others.remove(&path) && self.seen.uncommitted.contains_key(&path);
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

    /// Scans the files again after the checks have run. Returns the existing files that the checks changed or deleted.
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
        let is_older_than_last_look = period.since.is_some_and(|since| latest_possible_time(written) < since);
        let Some(activity) = period.activity else {
            return if is_older_than_last_look && self.is_guessed {
                Timing::BeforeAnyCommand
            } else {
                Timing::Unknown
            };
        };
        let Some(activity) = activity.in_tree(&tree.top) else { return Timing::BeforeAnyCommand };
        let name = place.file_name().unwrap_or_default().to_string_lossy();
        // A file that changed since the last scan but has an older time was moved with its folder.
        let time = if is_older_than_last_look && !self.is_guessed { SystemTime::now() } else { written };
        activity.timing(&name, time)
    }
}

fn scan(tree: &Tree, earlier: &Base) -> Result<Base> {
    Base::now(tree, earlier, |text| {
        ccaudit_secrets::redact_in_place(text);
    })
}
