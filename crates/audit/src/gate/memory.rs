//! What one audit remembers of one session, from its start to each stop.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ccaudit_agent::transcript::{Action, Actions};
use ccaudit_git::{NewCommit, Result, Stash, Tree, WorkTree};
use serde::{Deserialize, Serialize};

use super::commit_view::Period;
use super::commits::{LeftBranch, OwnCommits};
use super::needed_files::{self, NeededFile};
use super::work::Work;
use super::{Activity, Ending};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Memory {
    /// When the files were last scanned. `None` if that is not known.
    looked_at: Option<SystemTime>,
    /// When the session started. `None` if that is not known.
    #[serde(default)]
    started_at: Option<SystemTime>,
    /// The stashes from the second before the start, which git's whole seconds cannot tell from later ones.
    #[serde(default)]
    old_stashes: Vec<String>,
    /// How many turns the transcript had at the last scan.
    turns_seen: usize,
    /// The tips of all branches at the last scan. `None` if we did not see the session start.
    tips: Option<BTreeSet<String>>,
    own_commits: OwnCommits,
    /// The agent's work in each work tree, by the tree's top folder.
    trees: Vec<(PathBuf, Work)>,
    /// The turn of the latest stop.
    turn: Option<String>,
    /// How often the agent has been sent back in that turn.
    pub(super) blocks_used: usize,
    last_stop: Option<LastStop>,
    /// The session is outside git and we did not see it start, so every run is about all files.
    pub(super) is_about_all_files: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum LastStop {
    SentBack,
    EndedTurn,
}

impl Memory {
    /// The memory of a session that starts now.
    pub(super) fn starting_now(tree: &Tree) -> Result<Self> {
        let now = SystemTime::now();
        let activity = tree.git.as_ref().and_then(|git| git.activity(now, None).ok()).unwrap_or_default();
        let old_stashes = activity.stashes.into_iter().map(|stash| stash.id).collect();
        let tips = tree.git.as_ref().map(WorkTree::tips).transpose()?.unwrap_or_default();
        let trees = vec![(tree.top.clone(), Work::starting_now(tree)?)];
        Ok(Self {
            looked_at: Some(now),
            started_at: Some(now),
            old_stashes,
            tips: Some(tips),
            trees,
            ..Self::default()
        })
    }

    /// The memory of a session whose start we did not see. The start time from the transcript, if any, shows which
    /// commits and files are newer.
    pub(super) fn started_at(time: Option<SystemTime>) -> Self {
        Self { looked_at: time, started_at: time, ..Self::default() }
    }

    /// The copy with which a subagent's first stop begins.
    pub(super) fn for_subagent(mut self, has_transcript: bool) -> Self {
        (self.blocks_used, self.last_stop) = (0, None);
        for (_, work) in &mut self.trees {
            work.let_go.clear();
            if has_transcript {
                work.reassign_to_others();
            }
        }
        self
    }

    /// The copy with which a session goes on under a new transcript.
    pub(super) fn for_new_transcript(self) -> Self {
        Self { turns_seen: 0, ..self }
    }

    pub(super) fn tops(&self) -> Vec<PathBuf> {
        self.trees.iter().map(|(top, _)| top.clone()).collect()
    }

    pub(super) fn work(&self, top: &Path) -> Option<&Work> {
        self.trees.iter().find(|(other, _)| other == top).map(|(_, work)| work)
    }

    pub(super) fn work_mut(&mut self, top: &Path) -> Option<&mut Work> {
        self.trees.iter_mut().find(|(other, _)| other == top).map(|(_, work)| work)
    }

    /// Whether this session's files have never been scanned.
    pub(super) fn lacks_start(&self) -> bool {
        self.trees.is_empty()
    }

    pub(super) fn knows_start_time(&self) -> bool {
        self.looked_at.is_some()
    }

    /// Whether git works, but has pruned the commit at which this tree was last scanned.
    pub(super) fn has_lost_its_commit(&self, tree: &Tree) -> bool {
        let Some((git, commit)) = tree.git.as_ref().zip(self.work(&tree.top).and_then(Work::commit_seen))
        else {
            return false;
        };
        git.not_reached_from([commit], []).is_ok_and(|reached| reached.is_empty())
    }

    /// Drops the stored state of the files. The next scan infers the agent's changes from the times of its calls.
    pub(super) fn forget_files(&mut self) {
        self.trees.clear();
    }

    /// Sets whether the agent has worked, at a first stop that has neither a recorded start nor a transcript.
    pub(super) fn assume_new_work(&mut self, top: &Path, has_worked: bool) {
        if let Some(work) = self.work_mut(top) {
            work.is_unaudited = has_worked;
        }
    }

    /// Returns the calls that ran, or were still running, since the last scan.
    pub(super) fn take_recent(&mut self, actions: Actions, is_stop: bool) -> Vec<Action> {
        let Actions { mut list, last_turn, last_time } = actions;
        let since = self.looked_at.unwrap_or(SystemTime::UNIX_EPOCH);
        // The last reply must be newer than the last scan and older than now. If not, a clock is wrong.
        let has_wrong_clock =
            is_stop && last_time.is_some_and(|time| time < since || time > SystemTime::now());
        if has_wrong_clock {
            for action in &mut list {
                (action.started, action.ended) = (None, None);
            }
        }
        list.retain(|action| match action.started {
            Some(_) => action.ended.is_none_or(|ended| ended >= since),
            None => action.turn > self.turns_seen || is_stop && action.turn == last_turn,
        });
        self.turns_seen = last_turn;
        list
    }

    /// Whether a stop belongs to the same turn as the last. `prompts` counts the user's prompts in the
    /// transcript, for an agent that names no turn.
    pub(super) fn is_same_turn(
        &self,
        turn: Option<&str>,
        continues_turn: bool,
        prompts: Option<usize>,
    ) -> bool {
        match (turn, prompts) {
            (Some(_), _) => self.turn.as_deref() == turn,
            (None, _) if continues_turn => true,
            (None, Some(prompts)) => self.last_stop.is_some() && prompts == self.turns_seen,
            // If in doubt, the turn continues. That lets the agent go sooner, while a reset could block it for ever.
            (None, None) => self.last_stop == Some(LastStop::SentBack),
        }
    }

    /// Starts a turn, and resets the count of blocks.
    pub(super) fn begin_turn(&mut self, turn: Option<&str>) {
        (self.turn, self.blocks_used) = (turn.map(str::to_owned), 0);
        for (_, work) in &mut self.trees {
            work.changed_in_turn = false;
        }
    }

    /// If the agent was sent back and its turn then ended without another stop, its work has yet to pass.
    pub(super) fn reopen_interrupted_turn(&mut self) {
        if self.last_stop == Some(LastStop::SentBack) {
            for (_, work) in &mut self.trees {
                work.is_unaudited |= work.changed_in_turn;
            }
        }
    }

    /// Scans these work trees of one repository, and assigns each change since the last scan to the agent or to
    /// others. `activity` is `None` without a transcript. An error changes nothing, so the next scan covers this
    /// period too.
    pub(super) fn observe(
        &mut self,
        trees: &[&Tree],
        activity: Option<&Activity>,
        is_stop: bool,
    ) -> Result<()> {
        let (mut next, now) = (self.clone(), SystemTime::now());
        let git = trees.iter().find_map(|tree| tree.git.as_ref());
        let tips = git.map(WorkTree::tips).transpose()?.unwrap_or_default();
        let mut commits = Vec::new();
        let mut users_paths = BTreeSet::new();
        if let Some((git, since)) = git.zip(self.looked_at).filter(|_| self.tips.as_ref() != Some(&tips)) {
            commits = git.new_commits(&tips, self.tips.as_ref(), since)?;
            let is_agents = |commit: &NewCommit| match activity {
                Some(activity) => activity.could_have_committed(commit.made_in.as_deref(), commit.time),
                // Between the end of a turn and a resume, the agent was not running.
                None => is_stop || self.last_stop != Some(LastStop::EndedTurn),
            };
            users_paths = next.own_commits.add(git, &commits, is_agents)?;
        }

        let period = Period {
            since: self.looked_at,
            activity,
            own_commits: &next.own_commits,
            users_paths: &users_paths,
            tips: &tips,
        };
        let mut known: HashMap<PathBuf, Work> = std::mem::take(&mut next.trees).into_iter().collect();
        for tree in trees {
            let mut work = match (known.remove(&tree.top), &tree.git) {
                (Some(work), _) => work,
                (None, Some(git)) => Work::starting_at(last_old_commit(git.head()?, &commits)),
                (None, None) => {
                    next.is_about_all_files = true;
                    Work::starting_at(None)
                }
            };
            work.update(tree, &period)?;
            next.trees.push((tree.top.clone(), work));
        }
        *self = Self { looked_at: Some(now), tips: Some(tips), ..next };
        Ok(())
    }

    pub(super) fn left_branches(&self, tree: &Tree) -> Result<Vec<LeftBranch>> {
        match tree.git.as_ref().zip(self.tips.as_ref()) {
            Some((git, tips)) => self.own_commits.left_branches(git, tips),
            None => Ok(Vec::new()),
        }
    }

    /// The stashes that were made since the session began and are still there.
    pub(super) fn new_stashes(&mut self, git: &WorkTree) -> Result<Vec<Stash>> {
        let since = *self.started_at.get_or_insert_with(SystemTime::now);
        let mut stashes = git.activity(since, None)?.stashes;
        stashes.retain(|stash| !self.old_stashes.contains(&stash.id));
        Ok(stashes)
    }

    /// The files that the agent's commits refer to and lack.
    pub(super) fn needed_files(&self, tree: &Tree) -> Result<Vec<NeededFile>> {
        needed_files::find(tree, &self.own_commits.paths())
    }

    /// Notes how a stop ended. `was_finished` says whether every check that applied gave a verdict.
    pub(super) fn close_stop(&mut self, ending: Ending, was_finished: bool) {
        for (_, work) in &mut self.trees {
            work.changed_in_turn = work.has_new_work();
            work.is_unaudited &= !was_finished;
        }
        if ending == Ending::Blocked {
            self.blocks_used += 1;
            self.last_stop = Some(LastStop::SentBack);
        } else {
            self.own_commits.settle();
            self.last_stop = Some(LastStop::EndedTurn);
        }
    }
}

/// Goes back from `head` to the commit on which the new ones were built.
fn last_old_commit(mut head: Option<String>, new: &[NewCommit]) -> Option<String> {
    let parents: BTreeMap<&String, Option<&String>> =
        new.iter().map(|commit| (&commit.id, commit.parents.first())).collect();
    while let Some(parent) = head.as_ref().and_then(|id| parents.get(id)) {
        head = parent.cloned();
    }
    head
}
