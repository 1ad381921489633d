//! The paths that a script can take. After `[ -n "$CI" ] && d=dist` there are two branches, with different values of
//! `d`. Each later command is followed in every branch, so the worst case is judged.
//!
//! The [`Analysis`] holds one branch at a time in its own fields. A command that splits it puts the other branches
//! in `other_branches`, and the script around the command collects them.

use std::collections::BTreeSet;
use std::rc::Rc;

use ecow::EcoString;

use super::{Analysis, Files, GitState, Saved, Shared, State};
use crate::limits::{Limit, MAX_BRANCHES, MAX_BRANCHES_IN_FILE};
use crate::value::Value;

/// Everything that can differ between two paths through a script.
#[derive(Clone, PartialEq)]
pub(crate) struct Branch {
    pub(crate) state: State,
    files: Shared<Files>,
    git: Shared<GitState>,
    saved: Shared<Saved>,
    created: Shared<BTreeSet<String>>,
    pub(crate) flow: Flow,
}

/// Where control stands in one branch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flow {
    /// The exit status of the latest command.
    pub(crate) status: Status,
    /// An `exit`, `return`, `break` or `continue` that is under way. Commands are skipped until it lands.
    pub(crate) jump: Option<Jump>,
    /// How many unlikely turns lead here, such as a `mkdir` that failed. Such a branch runs the code that handles
    /// the failure, so that it is judged, and is dropped where it meets a likelier one again.
    pub(crate) unlikely_turns: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Status {
    Success,
    Failure,
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Jump {
    Exit,
    Return,
    Break,
    Continue,
}

impl Status {
    /// The status after `!`.
    pub(crate) fn negated(self) -> Self {
        match self {
            Self::Success => Self::Failure,
            Self::Failure => Self::Success,
            Self::Unknown => Self::Unknown,
        }
    }
}

impl Branch {
    #[must_use]
    pub(crate) fn with_status(mut self, status: Status) -> Self {
        self.flow.status = status;
        self
    }

    #[must_use]
    pub(crate) fn unlikely(mut self) -> Self {
        self.flow.unlikely_turns = self.flow.unlikely_turns.saturating_add(1);
        self
    }
}

impl Analysis<'_> {
    /// A copy of the present branch.
    pub(crate) fn branch(&self) -> Branch {
        let (files, git, created) = (self.files.clone(), self.git.clone(), self.created.clone());
        Branch { state: self.state.clone(), files, git, saved: self.saved.clone(), created, flow: self.flow }
    }

    /// Makes `branch` the present one.
    pub(crate) fn enter(&mut self, branch: Branch) {
        Branch {
            state: self.state,
            files: self.files,
            git: self.git,
            saved: self.saved,
            created: self.created,
            flow: self.flow,
        } = branch;
    }

    /// Runs something in the present branch, and returns all the branches that come of it.
    pub(crate) fn branches_after<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> (T, Vec<Branch>) {
        let outer = std::mem::take(&mut self.other_branches);
        let result = run(self);
        let mut branches = std::mem::replace(&mut self.other_branches, outer);
        branches.insert(0, self.branch());
        (result, branches)
    }

    /// Makes `branches` the result of the present command. The likeliest becomes the present branch.
    pub(crate) fn continue_with(&mut self, mut branches: Vec<Branch>) {
        branches.sort_by_key(|branch| (branch.flow.jump == Some(Jump::Exit), branch.flow.unlikely_turns));
        let mut branches = branches.into_iter();
        if let Some(first) = branches.next() {
            self.enter(first);
        }
        self.other_branches.extend(branches);
    }

    /// Runs something, and then lets `restore` undo what must not outlast it, in each branch that comes of it.
    pub(crate) fn scoped<T>(
        &mut self,
        run: impl FnOnce(&mut Self) -> T,
        restore: impl Fn(&mut State, &mut Flow),
    ) -> T {
        let first = self.other_branches.len();
        let result = run(self);
        restore(&mut self.state, &mut self.flow);
        for branch in &mut self.other_branches[first..] {
            restore(&mut branch.state, &mut branch.flow);
        }
        result
    }

    /// Runs something after which only one branch can go on, such as a `$(…)` or a program. The branches are merged
    /// into one, which keeps what any of them wrote, and only what all of them saved or created.
    pub(crate) fn joined<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, flow) = (std::mem::take(&mut self.other_branches), self.flow);
        let result = run(self);
        let others = std::mem::replace(&mut self.other_branches, outer);
        if !others.is_empty() {
            let mut branches = vec![self.branch()];
            branches.extend(others);
            let fewest = branches.iter().map(|branch| branch.flow.unlikely_turns).min();
            branches.retain(|branch| Some(branch.flow.unlikely_turns) == fewest);
            if self.spend_on_join(&branches) {
                self.enter(join(&branches));
            }
        }
        self.flow = Flow { status: Status::Unknown, ..flow };
        result
    }

    /// Pays for merging `branches`, and returns whether that may be done. A merged file holds the contents from all of
    /// them, so it can double with each merge.
    fn spend_on_join(&mut self, branches: &[Branch]) -> bool {
        let first = &branches[0].files;
        let others = branches[1..].iter().filter(|other| other.files != *first);
        let steps = others.map(|other| first.bytes_to_join(&other.files)).sum::<usize>() / 16;
        steps == 0 || self.spend(steps)
    }

    /// Drops duplicate branches, and merges the rest if there are more than the limit.
    pub(crate) fn simplify(&mut self, branches: &mut Vec<Branch>) {
        if branches.len() < 2 {
            return;
        }
        self.spend(branches.len() * (branches.len() + branches[0].state.variables.len() / 8));
        if branches.iter().any(|branch| branch.state.has_failed_cd) {
            forget_harmless_failed_cds(branches);
        }
        let mut groups: Vec<Vec<Branch>> = Vec::new();
        for branch in branches.drain(..) {
            match groups.iter_mut().find(|group| group[0].flow == branch.flow) {
                Some(group) if group.contains(&branch) || branch.flow.jump == Some(Jump::Exit) => {}
                Some(group) => group.push(branch),
                None => groups.push(vec![branch]),
            }
        }
        let bound = if self.written_file.is_some() { MAX_BRANCHES_IN_FILE } else { MAX_BRANCHES };
        for mut group in groups {
            if group.len() > bound && !self.spend_on_join(&group) {
                group.truncate(bound);
            } else if group.len() > bound {
                let is_whole;
                (group, is_whole) = pack(&group, bound);
                if !is_whole
                    && self.written_file.is_none()
                    && !self.is_in_script()
                    && group[0].flow.unlikely_turns == 0
                {
                    self.exceed(Limit::Branches);
                }
            }
            branches.append(&mut group);
        }
    }
}

/// A failed `cd` does not matter if the script can also reach the same folder on purpose.
fn forget_harmless_failed_cds(branches: &mut [Branch]) {
    let running = branches.iter().filter(|branch| branch.flow.jump.is_none() && !branch.state.has_failed_cd);
    let meant: Vec<_> = running.map(|branch| (branch.state.cwd.clone(), branch.flow)).collect();
    for Branch { state, flow, .. } in branches {
        state.has_failed_cd &= !meant.iter().any(|(cwd, other)| *cwd == state.cwd && other == flow);
    }
}

/// Splits branches into those where the latest command succeeded and those where it failed. A branch whose status is
/// unknown goes into both.
pub(crate) fn split_by_status(branches: Vec<Branch>) -> (Vec<Branch>, Vec<Branch>) {
    let (mut succeeded, mut failed) = (Vec::new(), Vec::new());
    for branch in branches {
        match branch.flow.status {
            Status::Success => succeeded.push(branch),
            Status::Failure => failed.push(branch),
            Status::Unknown => {
                succeeded.push(branch.clone().with_status(Status::Success));
                failed.push(branch.with_status(Status::Failure));
            }
        }
    }
    (succeeded, failed)
}

/// Between two statements, where no status matters any more, only the likeliest branches go on.
pub(crate) fn keep_likeliest(branches: &mut Vec<Branch>) {
    let running = branches.iter().filter(|branch| branch.flow.jump.is_none());
    let Some(fewest) = running.map(|branch| branch.flow.unlikely_turns).min() else { return };
    branches.retain(|branch| branch.flow.unlikely_turns <= fewest && branch.flow.jump != Some(Jump::Exit));
    for branch in branches.iter_mut().filter(|branch| branch.flow.jump.is_none()) {
        branch.flow.status = Status::Unknown;
    }
}

fn join(branches: &[Branch]) -> Branch {
    let mut joined = branches[0].clone();
    for other in &branches[1..] {
        if joined.files != other.files {
            joined.files.join(&other.files);
        }
        if joined.created != other.created {
            joined.created.retain(|name| other.created.contains(name));
        }
        if joined.saved != other.saved {
            joined.saved.join(&other.saved);
        }
        if joined.git != other.git {
            joined.git.join(&other.git);
        }
    }
    joined
}

/// Merges many branches into at most `bound`. Ten switches make a thousand branches, but each variable has only two
/// values. So this forgets which values go together, and makes just enough branches for each folder and each value
/// to appear in one. Also returns whether `bound` left room for them all.
fn pack(branches: &[Branch], bound: usize) -> (Vec<Branch>, bool) {
    let folders = distinct(branches.iter().map(|branch| (&branch.state.cwd, branch.state.has_failed_cd)));
    let names: BTreeSet<&EcoString> = branches[1..]
        .iter()
        .flat_map(|other| differing_variables(&branches[0].state, &other.state))
        .collect();
    let mut variables = Vec::new();
    for name in names {
        let mut values = distinct(branches.iter().map(|branch| branch.state.variables.get(name)));
        if values.len() > bound {
            drop_partial_lists(&mut values);
        }
        if values.len() > 1 {
            variables.push((name, values));
        }
    }
    let needed = variables.iter().map(|(_, values)| values.len()).fold(folders.len(), usize::max);
    let mut joined = join(branches);
    for other in branches {
        joined.state.functions.add_missing(&other.state.functions);
    }
    let packed = (0..needed.min(bound)).map(|index| {
        let mut branch = joined.clone();
        let (cwd, has_failed_cd) = folders[index % folders.len()];
        (branch.state.cwd, branch.state.has_failed_cd) = (cwd.clone(), has_failed_cd);
        for (name, values) in &variables {
            let known = Rc::make_mut(&mut branch.state.variables);
            match values[index % values.len()] {
                Some(value) => known.insert((*name).clone(), value.clone()),
                None => known.remove(*name),
            };
        }
        branch
    });
    (packed.collect(), needed <= bound)
}

/// The variables that have other values in the two states, or that only one of them has set.
fn differing_variables<'s>(one: &'s State, other: &'s State) -> impl Iterator<Item = &'s EcoString> {
    let (mut one, mut other) = (one.variables.iter().peekable(), other.variables.iter().peekable());
    // Both are sorted by name, so one pass through them is enough.
    std::iter::from_fn(move || {
        while one.next_if(|variable| Some(variable) == other.peek()).is_some() {
            other.next();
        }
        let name = [one.peek(), other.peek()].into_iter().flatten().map(|(name, _)| *name).min()?;
        one.next_if(|(own, _)| *own == name);
        other.next_if(|(own, _)| *own == name);
        Some(name)
    })
}

/// Drops each value whose words are all in a longer value, since it can do nothing that the longer one cannot.
/// Scripts often build a list of options piece by piece, each piece under a condition.
fn drop_partial_lists(values: &mut Vec<Option<&Rc<Vec<Value>>>>) {
    let words_of = |value: &Option<&Rc<Vec<Value>>>| -> BTreeSet<String> {
        let items = value.iter().flat_map(|items| items.iter());
        items
            .flat_map(|item| item.text.split([' ', ':', ',']).map(str::to_owned))
            .filter(|word| !word.is_empty())
            .collect()
    };
    let words: Vec<BTreeSet<String>> = values.iter().map(words_of).collect();
    let mut is_partial = words.iter().enumerate().map(|(index, own)| {
        let is_in_longer = words.iter().any(|other| other.len() > own.len() && own.is_subset(other));
        !own.is_empty() && is_in_longer || words[..index].contains(own)
    });
    values.retain(|_| is_partial.next() == Some(false));
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut found = Vec::new();
    for item in items {
        if !found.contains(&item) {
            found.push(item);
        }
    }
    found
}
