//! Decides what undo will do with each path, given the present state of the files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::moved_in::MovedIn;
use super::selection::UndoTarget;
use crate::listing::{Listing, database_files, database_of};
use crate::staged_name;
use crate::{Content, ContentId, FilePath, LeftOut, State, Turn};

/// What undo adds to a folder's mode while it works there.
pub(super) const OWNER_PERMISSIONS: u32 = 0o700;

#[derive(Debug)]
pub struct Plan {
    /// Oldest first, each with only the steps that are taken back.
    pub turns: Vec<Turn>,
    /// Sorted by path, so a folder comes before what is in it.
    pub actions: Vec<Action>,
    pub kept: Vec<Kept>,
}

/// One path to restore.
#[derive(Debug)]
pub struct Action {
    pub path: FilePath,
    pub present: State,
    pub target: State,
}

/// A path that stays as it is.
#[derive(Debug)]
pub struct Kept {
    pub path: FilePath,
    pub because: KeepReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeepReason {
    ChangedLater,
    /// A new folder also holds what the steps did not make, such as a cache.
    HoldsOtherFiles,
    NeverSaved(LeftOut),
    /// The copy is damaged, made room for newer ones, or was left to a commit that git has dropped.
    CopyIsGone,
    /// Undo destroys nothing that it cannot give back.
    CannotSavePresent(LeftOut),
    Unreachable,
    /// The file was moved here from a place that is not saved, so this is its only copy.
    MovedIn,
}

impl KeepReason {
    /// Whether undo was unable to do what was asked, as opposed to protecting other work.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::ChangedLater | Self::HoldsOtherFiles)
    }
}

/// The paths to restore, and the logs that each file would have if it were a database.
pub(super) fn paths_to_scan(wanted: &BTreeMap<FilePath, UndoTarget>) -> Vec<FilePath> {
    let files = wanted.iter().filter(|(_, wanted)| matches!(wanted.target, State::File(_)));
    wanted.keys().cloned().chain(files.flat_map(|(path, _)| database_files(path))).collect()
}

impl Plan {
    pub(super) fn new(
        turns: Vec<Turn>,
        wanted: &BTreeMap<FilePath, UndoTarget>,
        present: &Listing,
        project: &Path,
        is_intact: impl Fn(ContentId) -> bool,
    ) -> Self {
        let mut choices: BTreeMap<FilePath, Result<Action, KeepReason>> = BTreeMap::new();
        let moved_in = MovedIn::new(&turns);
        for (path, wanted) in wanted {
            // A folder that cannot be entered hides its files, until undo has given it back its mode.
            let is_behind_mode = || path.ancestors().any(|folder| matches!(choices.get(folder), Some(Ok(_))));
            let state = present.state_of(path).or_else(|| wanted.known.last().filter(|_| is_behind_mode()));
            if let Some(mut choice) = choose(path, wanted, state, &is_intact) {
                if let Ok(Action { present, target: State::Absent, .. }) = &choice
                    && !wanted.is_named
                    && moved_in.is_only_copy(&path.within(project), present)
                {
                    choice = Err(KeepReason::MovedIn);
                }
                let choice = obstacle_above(path, &choices, project).map_or(choice, Err);
                choices.insert(path.clone(), choice);
            }
        }
        keep_databases_whole(&mut choices, wanted, present, &is_intact);
        keep_folders_in_use(&mut choices, project);
        let mut plan = Self { turns, actions: Vec::new(), kept: Vec::new() };
        for (path, choice) in choices {
            match choice {
                Ok(action) => plan.actions.push(action),
                Err(because) => plan.kept.push(Kept { path, because }),
            }
        }
        plan
    }
}

/// `None` if the path is as wanted already.
fn choose(
    path: &FilePath,
    wanted: &UndoTarget,
    present: Option<&State>,
    is_intact: &impl Fn(ContentId) -> bool,
) -> Option<Result<Action, KeepReason>> {
    let Some(present) = present else { return Some(Err(KeepReason::Unreachable)) };
    let target = &wanted.target;
    if present.is_same_as(target) {
        return None;
    }
    // An undo that was killed may have removed a file to make way for a folder, or not yet set a folder's mode.
    let changes_kind =
        wanted.known.iter().any(|state| *state != State::Absent && state.is_folder() != target.is_folder());
    let is_half_done = match present {
        State::Absent => changes_kind,
        State::Folder { mode } => wanted.known.iter().any(|state| match state {
            State::Folder { mode: known } => *mode == known | OWNER_PERMISSIONS,
            _ => target.is_folder(),
        }),
        _ => false,
    };
    let is_expected = wanted.expected.iter().any(|state| state.is_same_as(present));
    let is_ours = wanted.is_named || !wanted.has_foreign_change && (is_expected || is_half_done);
    let obstacle = match (present, target) {
        _ if !is_ours => Some(KeepReason::ChangedLater),
        (State::File(present), State::File(target)) if present.has_content_of(target) => None,
        (_, State::File(file)) if let Content::LeftOut(reason) = file.content => {
            Some(KeepReason::NeverSaved(reason))
        }
        _ if target.saved().is_some_and(|(id, _)| !is_intact(id)) => Some(KeepReason::CopyIsGone),
        _ => present.left_out().map(KeepReason::CannotSavePresent),
    };
    Some(match obstacle {
        Some(reason) => Err(reason),
        None => Ok(Action { path: path.clone(), present: present.clone(), target: target.clone() }),
    })
}

/// Why a path cannot be restored, if a file or a link has replaced one of its folders and will stay.
fn obstacle_above(
    path: &FilePath,
    choices: &BTreeMap<FilePath, Result<Action, KeepReason>>,
    project: &Path,
) -> Option<KeepReason> {
    let place = path.within(project);
    let is_no_folder = |place: &Path| place.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir());
    let in_the_way = path.ancestors().zip(place.ancestors().skip(1)).filter(|(_, place)| is_no_folder(place));
    match choices.get(in_the_way.last()?.0) {
        Some(choice) => choice.as_ref().err().copied(),
        None => Some(KeepReason::ChangedLater),
    }
}

/// SQLite would apply a log to a database of another time, and so spoil it. Either all of its files go back or none.
fn keep_databases_whole(
    choices: &mut BTreeMap<FilePath, Result<Action, KeepReason>>,
    wanted: &BTreeMap<FilePath, UndoTarget>,
    present: &Listing,
    is_intact: &impl Fn(ContentId) -> bool,
) {
    let databases: BTreeSet<FilePath> = choices.keys().map(database_of).collect();
    for database in databases {
        let files = database_files(&database);
        // The steps list every log that there was, so any other one is newer than they are.
        for log in files[1..].iter().filter(|log| !wanted.contains_key(*log)) {
            // A program that holds a database open keeps an empty log.
            let has_content = |state: &&State| matches!(state, State::File(file) if file.bytes > 0);
            if let Some(state) = present.state_of(log).filter(has_content) {
                let is_named = wanted.get(&database).is_some_and(|wanted| wanted.is_named);
                let gone = UndoTarget {
                    target: State::Absent,
                    known: Vec::new(),
                    expected: Vec::new(),
                    has_foreign_change: false,
                    is_named,
                };
                choices
                    .extend(choose(log, &gone, Some(state), is_intact).map(|choice| (log.clone(), choice)));
            }
        }
        if let Some(because) = files.iter().find_map(|file| choices.get(file)?.as_ref().err().copied()) {
            for file in &files {
                if let Some(choice @ Ok(_)) = choices.get_mut(file) {
                    *choice = Err(because);
                }
            }
        }
    }
}

/// A folder is removed only if everything in it is.
fn keep_folders_in_use(choices: &mut BTreeMap<FilePath, Result<Action, KeepReason>>, project: &Path) {
    let removes_folder = |action: &&Action| action.present.is_folder() && !action.target.is_folder();
    let folders: Vec<(FilePath, bool)> = (choices.values().flatten().filter(removes_folder))
        .map(|action| (action.path.clone(), action.target == State::Absent))
        .collect();
    for (folder, is_new) in folders.into_iter().rev() {
        let stays = |item: std::fs::DirEntry| {
            let child = folder.child(item.file_name().as_encoded_bytes());
            !staged_name::matches(&item.file_name()) && !matches!(choices.get(&child), Some(Ok(_)))
        };
        if std::fs::read_dir(folder.within(project)).into_iter().flatten().flatten().any(stays) {
            let because = if is_new { KeepReason::HoldsOtherFiles } else { KeepReason::ChangedLater };
            choices.insert(folder, Err(because));
        }
    }
}
