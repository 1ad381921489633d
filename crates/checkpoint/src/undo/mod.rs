//! Takes steps back: chooses them, plans what that means for each file, and restores.

mod moved_in;
mod plan;
mod restore;
mod selection;
mod unreadable_folders;

use std::io;
use std::path::{Path, PathBuf};

use crate::call_log::{Call, LogRecord};
use crate::history::Start;
use crate::listing::Listing;
use crate::scan::Scanner;
use crate::{FilePath, Moment, Settings, Step, Store, net_changes};

pub use plan::{Action, KeepReason, Kept, Plan};
pub use selection::Selection;

/// The result of an undo.
pub struct Outcome {
    /// The id by which this undo can be undone.
    pub id: String,
    /// The actions that failed. All others were carried out and read back.
    pub failures: Vec<Failure>,
    /// A folder can be read again and the steps changed more in it, so a new plan has more to do.
    pub has_found_more: bool,
}

pub struct Failure {
    pub path: FilePath,
    pub cause: String,
}

impl Store {
    /// Adds the calls since the last checkpoint to the history, as for a session that was cut off.
    pub fn catch_up(&self, settings: &Settings) -> io::Result<()> {
        let locked = self.lock()?;
        if locked.call_log()?.is_empty()? {
            return Ok(());
        }
        locked.take_checkpoint(settings, None).map(drop)
    }

    /// Whether any saved step has changed this absolute path, or something below it.
    pub fn has_changed(&self, path: &Path) -> bool {
        let path = self.path_of(path);
        let changes_it = |step: &Step| net_changes([step]).iter().any(|change| change.path.is_under(&path));
        self.turns().is_ok_and(|turns| turns.rev().any(|turn| turn.steps.iter().any(changes_it)))
    }

    /// A link that no step has changed stands for the file that was written through it.
    fn resolve_named_path(&self, path: &Path) -> FilePath {
        if path.is_symlink() && !self.has_changed(path) {
            self.path_of(&ccaudit_sys::files::real_path(path))
        } else {
            self.path_of(path)
        }
    }

    /// Works out what an undo would do. `paths` are absolute, and limit it to those files and folders.
    /// Nothing in the project changes.
    pub fn plan_undo(
        &self,
        settings: &Settings,
        selection: &Selection,
        paths: &[PathBuf],
    ) -> io::Result<Plan> {
        let named: Vec<FilePath> = paths.iter().map(|path| self.resolve_named_path(path)).collect();
        let (turns, wanted) = selection.resolve(self, &named)?;
        let locked = self.lock()?;
        let mut objects = locked.objects(settings)?;
        if let Some(tree) = self.work_tree() {
            objects.keep_from_git(&tree, wanted.values().filter_map(|wanted| wanted.target.saved()));
        }
        let scanner = Scanner::new(self, settings, &objects).without_deadline();
        let present = scanner.named(plan::paths_to_scan(&wanted), &[], &Listing::default());
        let plan = Plan::new(turns, &wanted, &present, &self.project, |id| objects.is_intact(id));
        objects.record_usage()?;
        Ok(plan)
    }

    /// Records itself as a turn, whose one call is `command`, and then carries out the plan.
    pub fn undo(&self, settings: &Settings, plan: &Plan, command: &str) -> io::Result<Outcome> {
        let locked = self.lock()?;
        let mut objects = locked.objects(settings)?;
        let scanner = Scanner::new(self, settings, &objects).without_deadline();
        let paths = || plan.actions.iter().map(|action| action.path.clone()).collect();
        let before = scanner.named(paths(), &[], &Listing::default());
        objects.sync()?;

        let turn = locked.start_turn(Start::default())?;
        let (time, log) = (Moment::now(), locked.call_log()?);
        let (id, command) = (time.new_id(), command.to_owned());
        let call =
            Call { id: id.clone(), key: id.clone(), turn, time, command, files: before, ..Call::default() };
        log.add(&[LogRecord::CallBegan(call.clone())])?;
        log.sync()?;

        let mut failures = restore::apply(self, &plan.actions, &call.files);
        let after = scanner.named(paths(), &[], &Listing::default());
        for action in &plan.actions {
            if !after.state_of(&action.path).is_some_and(|state| state.is_same_as(&action.target)) {
                let cause = "it does not read back as it was saved";
                failures.entry(action.path.clone()).or_insert_with(|| cause.to_owned());
            }
        }
        let has_found_more =
            unreadable_folders::add_to_history(&locked, &scanner, plan).unwrap_or_else(|error| {
                failures.insert(FilePath::default(), format!("its folders could not be checked: {error}"));
                false
            });
        // The files are restored, so an error from here on is ignored. The next checkpoint finds the same changes.
        let changes = call.files.changes_to(&after);
        // The checkpoint needs the memory if there are many paths.
        drop((call.files, after));
        let _ = objects
            .record_usage()
            .and_then(|()| log.add(&[LogRecord::CallEnded { key: call.key, time: Moment::now(), changes }]))
            .and_then(|()| locked.take_checkpoint(settings, None))
            .and_then(|_| locked.end_turn(&call.turn));
        Ok(Outcome {
            id,
            has_found_more,
            failures: failures.into_iter().map(|(path, cause)| Failure { path, cause }).collect(),
        })
    }
}
