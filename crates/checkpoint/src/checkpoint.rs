//! Takes one checkpoint: scans the project, and turns the calls since the last one into steps.

use std::collections::BTreeMap;
use std::io;

use ccaudit_sys::files;

use crate::attribution::{Attributed, Attribution};
use crate::history::Record;
use crate::index::{Index, StoredIndex};
use crate::scan::Scanner;
use crate::store::Locked;
use crate::{FilePath, LeftOut, Settings};

/// Something that the user must be told about a checkpoint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    /// Paths that were not saved, and that no earlier notice has named.
    LeftOut(Vec<(FilePath, LeftOut)>),
    /// The index or the call log could not be read, so the changes since the checkpoint before are unknown.
    Damaged,
}

pub(crate) struct CheckpointResult {
    pub(crate) paths_in_project: usize,
    pub(crate) notices: Vec<Notice>,
}

impl Locked<'_> {
    /// If this is killed between two writes, the next checkpoint records some changes again, which does no harm.
    pub(crate) fn take_checkpoint(
        &self,
        settings: &Settings,
        working_turn: Option<&str>,
    ) -> io::Result<CheckpointResult> {
        let (log, stored, mut objects) = (self.call_log()?, self.read_index()?, self.objects(settings)?);
        let records = log.records()?;
        let is_damaged = records.is_damaged || matches!(stored, StoredIndex::Damaged);
        let old = if let StoredIndex::Found(index) = &stored { Some(index) } else { None };
        let nothing = Index::default();

        let scanner = Scanner::new(self.store, settings, &objects);
        let new = scanner.project(old.unwrap_or(&nothing));
        let has_records = !records.values.is_empty() || records.is_damaged;
        let Attributed { steps, running } =
            Attribution::new(old, &new, working_turn).run(records.values, |call| scanner.rescan(call));

        let changes = || steps.iter().flat_map(|(_, step)| &step.changes).map(|(_, change)| change);
        if let Some(tree) = self.store.work_tree() {
            objects.keep_from_git(&tree, changes().filter_map(|change| change.before.saved()));
        }
        // An edit's hooks leave the syncing of its versions to this point.
        for (id, bytes) in
            changes().flat_map(|change| [change.before.saved(), change.after.saved()]).flatten()
        {
            if objects.has(id, bytes) {
                objects.sync_later(id);
            }
        }
        objects.sync()?;
        objects.record_usage()?;
        let mut steps_by_turn: BTreeMap<String, Vec<Record>> = BTreeMap::new();
        for (turn, step) in steps {
            steps_by_turn.entry(turn).or_default().push(Record::Step(step));
        }
        for (turn, records) in &steps_by_turn {
            self.add_to_turn(turn, records)?;
            // A step without changes holds nothing that undo could restore.
            if records.iter().any(|record| matches!(record, Record::Step(step) if !step.changes.is_empty())) {
                files::sync(&self.store.turn_file(turn))?;
            }
        }
        if has_records {
            log.restart(running.clone())?;
        }
        if old.is_none_or(|old| old.is_outdated_by(&new)) {
            self.write_index(&new)?;
        }
        self.prune_if_due(settings, &mut objects, &new, &running)?;

        let left_out = new.files.newly_left_out(&old.unwrap_or(&nothing).files);
        let mut notices = Vec::new();
        if is_damaged {
            notices.push(Notice::Damaged);
        }
        if !left_out.is_empty() {
            notices.push(Notice::LeftOut(left_out));
        }
        Ok(CheckpointResult { paths_in_project: new.files.0.len(), notices })
    }
}
