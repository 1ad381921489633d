//! The steps on an agent's settings file that `install` and `uninstall` share.

use std::path::{Path, PathBuf};

use anyhow::Context;
use ccaudit_agent::NoEnvironment;
use ccaudit_agent::wiring::{HookEntry, HookFile, SessionPlace, Wiring};

use super::changes::Changes;
use crate::environment::Process;
use crate::output::problems;

pub(super) fn open(file: &Path, wiring: &'static dyn Wiring) -> anyhow::Result<HookFile> {
    HookFile::open(file, wiring, &Process).map_err(problems::as_error).context("nothing was changed")
}

/// Removes our entries. If they were the only change since the backup, the backup's exact bytes are restored.
pub(super) fn remove_entries(
    settings: &HookFile,
    is_ours: impl Fn(&HookEntry) -> bool,
    backup: PathBuf,
    changes: &mut Changes,
) {
    let ours = settings.entries_where(&is_ours);
    if ours.is_empty() {
        return;
    }
    let earlier = text_before(settings, &ours, &backup);
    settings.remove(is_ours);
    changes.add_messages(lost_trust_warning(settings));
    let document = &settings.document;
    let text = match earlier {
        // With no backup, `install` has created the file.
        Some(_) if !backup.exists() && !document.path.is_symlink() => {
            return changes.remove_file(Some(document.path.clone()));
        }
        Some(text) if backup.exists() => text,
        _ => document.text(),
    };
    changes.edit("remove our hooks from", document, text, Some(backup));
}

/// The backup's text, if the file differs from it only by these entries.
pub(super) fn text_before(settings: &HookFile, ours: &[HookEntry], backup: &Path) -> Option<String> {
    settings.text_before(ours, HookFile::open(backup, settings.wiring, &Process).ok()?)
}

/// A warning if our edit moved other hooks, in an agent that trusts hooks by their position.
pub(super) fn lost_trust_warning(settings: &HookFile) -> Option<String> {
    (settings.wiring.format().trusts_by_position && settings.has_moved_other_entries()).then(|| {
        format!(
            "Other hooks in {} have moved up, so {} will not run them until you trust them again.",
            settings.path().display(),
            settings.wiring.agent().title()
        )
    })
}

/// Describes anything in this file that keeps its hooks from running.
fn blockers_in_file(settings: &HookFile) -> Vec<String> {
    let mut steps = Vec::new();
    if let Some(key) = settings.off_switch() {
        steps.push(format!("No hook will run until you remove `{key}` from {}.", settings.path().display()));
    }
    if !settings.fatal_errors().is_empty() || settings.entries().iter().any(HookEntry::voids_file) {
        steps.push(format!(
            "No hook will run yet: a mistake in that file makes {} ignore it. `ccaudit status` shows it.",
            settings.wiring.agent().title()
        ));
    }
    steps
}

/// Describes anything in the managed settings that keeps our hooks from running for all users.
pub(super) fn managed_steps_left(wiring: &'static dyn Wiring, file: &Path) -> Vec<String> {
    let Ok(settings) = HookFile::open(file, wiring, &Process) else { return Vec::new() };
    let obstacles = wiring.obstacles_in(&[file], &SessionPlace::default(), &NoEnvironment);
    // Without a drop-in file, obstacles concern one user's trust, so they do not apply to everyone.
    let obstacles = obstacles.into_iter().filter(|_| wiring.has_managed_drop_in());
    blockers_in_file(&settings)
        .into_iter()
        .chain(obstacles.map(|obstacle| format!("Not running yet: {}.", obstacle.fact)))
        .collect()
}

/// What the user must do before the entries that are now in this file run in a session that starts in `dir`.
pub(super) fn remaining_steps(wiring: &'static dyn Wiring, file: &Path, dir: &Path) -> Vec<String> {
    let Ok(settings) = HookFile::open(file, wiring, &Process) else { return Vec::new() };
    let mut steps = blockers_in_file(&settings);
    let place = ccaudit_audit::session_place(dir);
    if !wiring.loaded_files(&place, &Process).iter().any(|loaded| loaded == file) {
        steps.push(format!(
            "Not running yet: {} does not load {} in a session started there. `ccaudit status` shows the fix.",
            wiring.agent().title(),
            file.display()
        ));
    }
    for obstacle in wiring.obstacles_in(&[file], &place, &Process) {
        steps.push(format!("Not running yet: {}. To fix it, {}.", obstacle.fact, obstacle.fix));
    }
    steps
}
