//! Keeps a store within its size and its age.

use std::collections::HashSet;
use std::io;
use std::path::Path;
use std::time::Duration;

use ccaudit_sys::files;

use crate::call_log::Call;
use crate::history::changes_by_path;
use crate::index::Index;
use crate::objects::{Objects, SMALL_BYTES, Usage};
use crate::store::Locked;
use crate::{ContentId, Settings, Turn};

const INTERVAL: Duration = Duration::from_hours(24);

impl Locked<'_> {
    /// Prunes once a day, and whenever the store is over 80% full. It then aims for 70%.
    pub(crate) fn prune_if_due(
        &self,
        settings: &Settings,
        objects: &mut Objects,
        index: &Index,
        running: &[Call],
    ) -> io::Result<()> {
        let Usage { bytes, bytes_after_pruning, pruned } = objects.usage;
        let tenth = settings.max_total_bytes / 10;
        let is_filling_up = bytes > 8 * tenth && bytes != bytes_after_pruning;
        if !is_filling_up && pruned.age() < INTERVAL.min(settings.max_age) {
            return Ok(());
        }
        let is_old = |file: &Path| files::age(file).is_some_and(|age| age > settings.max_age);
        let dir = &self.store.dir;
        // A turn that a wrong clock dated in the future has no age, so it expires with the first turn after it.
        let mut is_before_old_turn = false;
        for file in self.store.turn_names()?.iter().rev().map(|name| self.store.turn_file(name)) {
            is_before_old_turn |= is_old(&file);
            if is_before_old_turn && !files::is_fresh(&file, settings.max_age) {
                files::remove_if_present(&file)?;
            }
        }
        for file in items_in(&dir.join("sessions")) {
            if is_old(&file) {
                files::remove_if_present(&file)?;
            }
        }
        files::remove_staged(dir, ".ccaudit-", Duration::ZERO);
        files::remove_staged(&dir.join("turns"), ".ccaudit-", Duration::ZERO);
        // No hook runs in an abandoned project, so another project's must clear its store away.
        for other in items_in(dir.parent().unwrap_or(dir)) {
            if other != *dir && is_old(&other) && is_old(&other.join("calls")) {
                let _ = std::fs::remove_dir_all(other);
            }
        }

        let mut kept = KeptContents::default();
        let present = index.files.0.iter().chain(running.iter().flat_map(|call| &call.files.0));
        for content in present.filter(|entry| !entry.is_in_git).filter_map(|entry| entry.state.saved()) {
            kept.add(content);
        }
        let limit = (7 * tenth).max(kept.bytes + tenth / 2);
        for (position, turn) in self.store.turns()?.rev().filter(|turn| !turn.steps.is_empty()).enumerate() {
            kept.add_turn(&turn, limit, position == 0);
        }
        objects.keep_only(&kept.ids)
    }
}

/// The contents that survive a pruning.
#[derive(Default)]
struct KeptContents {
    ids: HashSet<ContentId>,
    bytes: u64,
}

impl KeptContents {
    fn add(&mut self, (id, bytes): (ContentId, u64)) {
        if self.ids.insert(id) {
            self.bytes += bytes;
        }
    }

    /// Adds what fits within `limit`: first the versions from before the turn, then the versions of its steps, smallest
    /// first. The latest turn may still be running, and keeps its start and its small files whatever they take.
    fn add_turn(&mut self, turn: &Turn, limit: u64, is_latest: bool) {
        let mut versions = Vec::new();
        for changes in changes_by_path(&turn.steps).into_values() {
            let states = changes.iter().flat_map(|change| [&change.before, &change.after]).enumerate();
            versions.extend(states.filter_map(|(position, state)| Some((position > 0, state.saved()?))));
        }
        versions.sort_by_key(|(is_later, (_, bytes))| (*is_later, *bytes));
        for (is_later, (id, bytes)) in versions {
            if self.bytes + bytes <= limit || is_latest && (!is_later || bytes <= SMALL_BYTES) {
                self.add((id, bytes));
            }
        }
    }
}

fn items_in(folder: &Path) -> impl Iterator<Item = std::path::PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|item| item.path())
}
