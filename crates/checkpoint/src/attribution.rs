//! Gives each change to the call that made it. A call's named paths were seen before and after it. For any other
//! path, the file's own time tells which command was running.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use crate::call_log::{Call, LogRecord};
use crate::history::{StepRecord, redacted_and_cut};
use crate::index::Index;
use crate::listing::{DATABASE_INDEX_SUFFIX, Listing, Skip, database_files};
use crate::{Change, FilePath, Moment, State};

/// A file's time comes from a clock that lags ours by up to one tick.
const CLOCK_TICK: Duration = Duration::from_millis(10);
/// How long a call is taken to run if its end never comes, as in a session that was killed. It is the longest that
/// Claude Code lets a command run.
const MAX_CALL_DURATION: Duration = Duration::from_mins(10);
/// A call may wait this long for the user's permission.
const MAX_PERMISSION_WAIT: Duration = Duration::from_hours(24);
/// Shown in place of a command for the changes that no call made.
const BETWEEN_CALLS: &str = "(changed while no call was running)";
/// Bounds the log for an agent that runs no hook after calls, where every call seems to be still running.
const MAX_RUNNING_CALLS: usize = 100;
const MAX_UNSAVED_NAMED: usize = 5;

pub(crate) struct Attribution<'a> {
    /// `None` at the first checkpoint.
    old: Option<&'a Index>,
    new: &'a Index,
    /// The turn that gets the changes which no call made, such as those of a command in the background.
    working_turn: Option<&'a str>,
    calls: Vec<LoggedCall>,
    /// The latest state of each path that a call has seen.
    seen: HashMap<FilePath, State>,
    /// The changes that no call made, each with its number among all the changes found.
    between_calls: Vec<(usize, Change)>,
    changes_found: usize,
}

struct LoggedCall {
    call: Call,
    ended: Option<Moment>,
    turn_ended: Option<Moment>,
    /// The call was given a change that may have been made just before it began.
    is_uncertain: bool,
    changes: Vec<(usize, Change)>,
}

/// When a change was made.
#[derive(Clone, Copy)]
enum ChangeTime {
    At(Moment),
    /// A file that is gone has no time, and one that was moved with its folder keeps its old one.
    NoLaterThan(Moment),
}

pub(crate) struct Attributed {
    /// Each step with the name of its turn's file.
    pub(crate) steps: Vec<(String, StepRecord)>,
    pub(crate) running: Vec<Call>,
}

impl<'a> Attribution<'a> {
    pub(crate) fn new(old: Option<&'a Index>, new: &'a Index, working_turn: Option<&'a str>) -> Self {
        let (calls, seen, between_calls) = Default::default();
        Self { old, new, working_turn, calls, seen, between_calls, changes_found: 0 }
    }

    /// `rescan` gives the present state of the paths that a running call names.
    pub(crate) fn run(mut self, records: Vec<LogRecord>, rescan: impl Fn(&Call) -> Listing) -> Attributed {
        for record in records {
            self.apply_record(record);
        }
        for index in 0..self.calls.len() {
            let LoggedCall { call, ended, .. } = &self.calls[index];
            // If no hook reported the call's end, its paths have not been scanned since it began.
            if ended.is_none() && !call.files.0.is_empty() {
                let now = rescan(call);
                for change in self.calls[index].call.files.changes_to(&now) {
                    let when = self.time_of_change(&now, &change.path);
                    self.seen.entry(change.path.clone()).or_insert(change.before);
                    self.observe(&change.path, &change.after, when);
                }
                self.calls[index].call.files = now;
            }
        }
        let differing = self.old.map(|old| old.files.differing_paths(&self.new.files)).unwrap_or_default();
        let paths: BTreeSet<FilePath> = differing.into_iter().chain(self.seen.keys()).cloned().collect();
        for path in paths.iter().filter(|path| !path.is_outside_project()) {
            if let Some(state) = self.new.files.state_of(path) {
                self.observe(path, state, self.time_of_change(&self.new.files, path));
            }
        }
        self.report_deleted_build_output(&paths);
        self.finish()
    }

    /// Build output is never saved, so undo cannot restore it. The step says so, instead of staying silent.
    fn report_deleted_build_output(&mut self, differing: &BTreeSet<FilePath>) {
        let mut lost: BTreeMap<usize, Vec<&FilePath>> = BTreeMap::new();
        for path in differing.iter().filter(|path| path.without_suffix(DATABASE_INDEX_SUFFIX).is_none()) {
            let Some(entry) = self.old.and_then(|old| old.files.get(path.as_bytes())) else { continue };
            if entry.skip == Some(Skip::Generated) && self.new.files.state_of(path) == Some(&State::Absent) {
                let change = Change { path: path.clone(), before: entry.state.clone(), after: State::Absent };
                if let Some(index) =
                    self.responsible_call(&change, self.time_of_change(&self.new.files, path))
                {
                    lost.entry(index).or_default().push(path);
                }
            }
        }
        for (index, paths) in lost {
            let mut names: Vec<String> =
                paths.iter().take(MAX_UNSAVED_NAMED).map(|path| format!("`{path}`")).collect();
            if paths.len() > MAX_UNSAVED_NAMED {
                names.push(format!("and {} more", paths.len() - MAX_UNSAVED_NAMED));
            }
            let effect = format!("deletes build output or caches, which are not saved: {}", names.join(", "));
            self.calls[index].call.outside_effects.push(effect);
        }
    }

    fn apply_record(&mut self, record: LogRecord) {
        match record {
            LogRecord::CallBegan(call) => {
                for entry in call.files.0.iter().filter(|entry| entry.is_watched()) {
                    let when = match entry.state {
                        State::Absent => ChangeTime::NoLaterThan(call.time),
                        _ => ChangeTime::At(entry.touched),
                    };
                    self.observe(&entry.path, &entry.state, when);
                }
                self.calls.push(LoggedCall {
                    call,
                    ended: None,
                    turn_ended: None,
                    is_uncertain: false,
                    changes: Vec::new(),
                });
            }
            LogRecord::CallEnded { key, time, changes } => {
                let Some(index) = self.calls.iter().rposition(|logged| logged.call.key == key) else {
                    return;
                };
                self.calls[index].ended = Some(time);
                for change in changes {
                    let before = self.last_state(&change.path).cloned().unwrap_or(change.before);
                    self.record(Change { before, ..change }, Some(index));
                }
            }
            LogRecord::TurnEnded { turn, time } => {
                for logged in self.calls.iter_mut().filter(|logged| logged.call.turn == turn) {
                    logged.turn_ended.get_or_insert(time);
                }
            }
        }
    }

    fn last_state(&self, path: &FilePath) -> Option<&State> {
        let indexed = || self.old.filter(|_| !path.is_outside_project())?.files.state_of(path);
        self.seen.get(path).or_else(indexed)
    }

    /// Notes a path's state and, if that is a change, gives it to the call that made it.
    fn observe(&mut self, path: &FilePath, state: &State, when: ChangeTime) {
        match self.last_state(path) {
            Some(before) if !before.is_same_as(state) => {
                let change = Change { path: path.clone(), before: before.clone(), after: state.clone() };
                let owner = self.responsible_call(&change, when);
                if let (Some(index), ChangeTime::At(time)) = (owner, when) {
                    self.calls[index].is_uncertain |= time < self.calls[index].call.time;
                }
                self.record(change, owner);
            }
            _ => {
                self.seen.insert(path.clone(), state.clone());
            }
        }
    }

    fn record(&mut self, change: Change, owner: Option<usize>) {
        if !change.is_real() {
            return;
        }
        self.seen.insert(change.path.clone(), change.after.clone());
        let mut changes = self.other_database_files(&change.path);
        changes.push(change);
        let list = owner.map_or(&mut self.between_calls, |index| &mut self.calls[index].changes);
        for change in changes {
            self.changes_found += 1;
            list.push((self.changes_found, change));
        }
    }

    /// A database's other files in their present state, so that undo never pairs a database with a log from another
    /// time.
    fn other_database_files(&self, path: &FilePath) -> Vec<Change> {
        let unchanged = |other: FilePath| {
            let state = self.last_state(&other).filter(|state| matches!(state, State::File(_)))?;
            Some(Change { path: other, before: state.clone(), after: state.clone() })
        };
        database_files(path).into_iter().filter(|other| other != path).filter_map(unchanged).collect()
    }

    fn time_of_change(&self, listing: &Listing, path: &FilePath) -> ChangeTime {
        let since = self.old.map(|old| old.time).unwrap_or_default();
        let recent = |path| listing.get(path).filter(|entry| entry.touched.plus(CLOCK_TICK) >= since);
        match recent(path.as_bytes()) {
            // A folder's time also moves with each file that comes or goes.
            Some(entry) if entry.state.is_folder() => ChangeTime::NoLaterThan(entry.touched),
            Some(entry) => ChangeTime::At(entry.touched),
            None => ChangeTime::NoLaterThan(
                path.ancestors().find_map(recent).map_or(self.new.time, |entry| entry.touched),
            ),
        }
    }

    /// The index of the call that most likely made a change. A call that names the path wins over one that may change
    /// any file.
    fn responsible_call(&self, change: &Change, when: ChangeTime) -> Option<usize> {
        let (ChangeTime::At(time) | ChangeTime::NoLaterThan(time)) = when;
        let has_begun = |logged: &LoggedCall| logged.call.time <= time.plus(CLOCK_TICK);
        let was_running = |logged: &LoggedCall| {
            let unfinished = logged.turn_ended.unwrap_or(Moment(u64::MAX));
            let end = logged.ended.unwrap_or(unfinished.min(logged.call.time.plus(MAX_CALL_DURATION)));
            has_begun(logged) && (time <= end || matches!(when, ChangeTime::NoLaterThan(_)))
        };
        let names_the_path = |logged: &LoggedCall| {
            let Call { files, folders, .. } = &logged.call;
            logged.ended.is_none()
                && (files.get(change.path.as_bytes()).is_some()
                    || folders.iter().any(|folder| change.path.is_under(folder)))
        };
        // A tool that writes a file makes the folders on the way to it.
        let needs_the_folder = |logged: &LoggedCall| {
            change.before == State::Absent
                && change.after.is_folder()
                && logged.call.files.0.iter().any(|entry| entry.path.is_under(&change.path))
        };
        let latest = |is_candidate: &dyn Fn(&LoggedCall) -> bool| {
            self.calls.iter().rposition(|logged| was_running(logged) && is_candidate(logged))
        };
        latest(&names_the_path)
            .or_else(|| self.calls.iter().position(needs_the_folder))
            .or_else(|| latest(&|logged| logged.call.may_change_any_file))
    }

    fn finish(self) -> Attributed {
        let time = self.new.time;
        let ordered = |changes: Vec<(usize, Change)>| -> Vec<_> {
            changes.into_iter().map(|(number, change)| ((time, number), change)).collect()
        };
        let mut result = Attributed { steps: Vec::new(), running: Vec::new() };
        for LoggedCall { mut call, ended, turn_ended, is_uncertain, changes } in self.calls {
            if !changes.is_empty() || !call.outside_effects.is_empty() {
                let step = StepRecord {
                    id: call.id.clone(),
                    time: call.time,
                    command: redacted_and_cut(&call.command),
                    outside_effects: std::mem::take(&mut call.outside_effects),
                    is_uncertain: is_uncertain || ended.is_none(),
                    changes: ordered(changes),
                };
                result.steps.push((call.turn.clone(), step));
            }
            if ended.is_none() && turn_ended.is_none() && call.time.age() < MAX_PERMISSION_WAIT {
                result.running.push(call);
            }
        }
        result.running.drain(..result.running.len().saturating_sub(MAX_RUNNING_CALLS));
        if let Some(turn) = self.working_turn.filter(|_| !self.between_calls.is_empty()) {
            let (id, command, changes) =
                (time.new_id(), BETWEEN_CALLS.to_owned(), ordered(self.between_calls));
            let step =
                StepRecord { id, time, command, outside_effects: Vec::new(), is_uncertain: true, changes };
            result.steps.push((turn.to_owned(), step));
        }
        result
    }
}
