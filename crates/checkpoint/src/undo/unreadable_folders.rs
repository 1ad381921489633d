//! Finds the changes that no scan could see, because a step left their folder unreadable, as `chmod -R 000` does.

use std::io;

use super::Plan;
use crate::history::{Record, StepRecord};
use crate::index::StoredIndex;
use crate::listing::Skip;
use crate::scan::Scanner;
use crate::store::Locked;
use crate::{Change, FilePath, LeftOut, Moment, net_changes};

/// Once the plan has been carried out, compares each folder that it made readable with what was last seen there, and
/// adds the differences to the step that locked the folder. Returns whether there were any.
pub(super) fn add_to_history(locked: &Locked, scanner: &Scanner, plan: &Plan) -> io::Result<bool> {
    let opened: Vec<&FilePath> = (plan.actions.iter())
        .filter(|action| action.present.is_folder() && action.target.is_folder())
        .map(|action| &action.path)
        .collect();
    if opened.is_empty() {
        return Ok(false);
    }
    let StoredIndex::Found(mut old) = locked.read_index()? else { return Ok(false) };
    // Without a sign that it was ever listed, everything in a folder would look new.
    let was_listed = |folder: &FilePath| {
        old.files.0.iter().any(|entry| entry.path != *folder && entry.path.is_under(folder))
    };
    let is_unreadable = |folder: &FilePath| {
        old.files
            .get(folder.as_bytes())
            .is_some_and(|entry| entry.skip == Some(Skip::NotListed(LeftOut::CannotRead)))
    };
    let folders: Vec<&FilePath> =
        opened.into_iter().filter(|folder| is_unreadable(folder) && was_listed(folder)).collect();
    if folders.is_empty() {
        return Ok(false);
    }
    let new = scanner.project(&old);
    for entry in old.files.0.iter_mut().filter(|entry| folders.contains(&&entry.path)) {
        entry.skip = None;
    }
    let (all_changes, now) = (old.files.changes_to(&new.files), Moment::now());
    // A call that named a file has recorded its change, and the plan has dealt with that.
    let is_planned = |path: &FilePath| plan.actions.iter().any(|action| action.path == *path);
    let mut has_found_some = false;
    for folder in folders {
        let is_hidden = |change: &&Change| change.path.is_under(folder) && !is_planned(&change.path);
        let changes: Vec<_> =
            all_changes.iter().filter(is_hidden).map(|change| ((now, 0), change.clone())).collect();
        let steps = plan.turns.iter().flat_map(|turn| turn.steps.iter().map(move |step| (turn, step)));
        let locking_step =
            steps.rev().find(|(_, step)| net_changes([*step]).iter().any(|change| change.path == *folder));
        if let Some((turn, step)) = locking_step.filter(|_| !changes.is_empty()) {
            let record = StepRecord {
                id: step.id.clone(),
                time: step.time,
                command: step.command.clone(),
                outside_effects: Vec::new(),
                is_uncertain: true,
                changes,
            };
            locked.add_to_turn(&turn.file_name(), &[Record::Step(record)])?;
            has_found_some = true;
        }
    }
    Ok(has_found_some)
}
