use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ccaudit_agent::claude::hooks::{HookEntry, HookFile, PROJECT_SETTINGS, USER_SETTINGS};
use ccaudit_sys::files;

use super::changes::{Changes, backup_beside};
use super::{audit_hook, claude_dir, open, project_dir, recognise, skill};
use crate::{stable_copy, trail_setup};

pub(crate) fn execute(audit: Option<&str>) -> anyhow::Result<ExitCode> {
    if let Some(audit) = audit {
        return audit_hook::remove(audit);
    }
    let (claude_dir, mut changes) = (claude_dir()?, Changes::default());
    let file = claude_dir.join(USER_SETTINGS);
    unwire(&open(&file)?, |entry| recognise::jobs(entry).is_some(), backup_beside(&file), &mut changes);
    stop_recording(&claude_dir, &mut changes);
    changes.remove_file(stable_copy::path());

    let mut outcome = vec!["The guard and the trail are off.".to_owned()];
    outcome.extend(
        trail_setup::configured()
            .ok()
            .flatten()
            .map(|trail| format!("The trail's entries stay in {}.", trail.dir.display())),
    );
    let project = project_dir()?;
    for settings in PROJECT_SETTINGS
        .iter()
        .map(|name| project.join(name))
        .filter(|it| *it != file)
        .filter_map(|it| HookFile::open(&it).ok())
    {
        for entry in settings.entries() {
            let left =
                format!("Left in {}: a hook on {} that runs", settings.document.path.display(), entry.event);
            outcome.extend(recognise::audit(&entry).map(|name| {
                format!("{left} audit `{name}`. `ccaudit uninstall --audit {name}` removes it.")
            }));
            outcome.extend(recognise::jobs(&entry).map(|jobs| format!("{left} {}.", jobs.in_words())));
        }
    }
    changes.finish(false, &outcome)
}

pub(super) fn stop_recording(claude_dir: &Path, changes: &mut Changes) {
    skill::remove(claude_dir, changes);
    if let Some(switch) = trail_setup::off_switch()
        .filter(|switch| !switch.exists() && claude_dir.join(trail_setup::CONFIG).exists())
    {
        changes.add("stop audits from adding to the trail".to_owned(), move || {
            files::replace_private(&switch, b"")
        });
    }
}

/// If adding these entries was the file's only change since the backup, its very bytes come back.
pub(super) fn unwire(
    settings: &HookFile,
    is_ours: impl Fn(&HookEntry) -> bool,
    backup: PathBuf,
    changes: &mut Changes,
) {
    let ours: Vec<HookEntry> = settings.entries().into_iter().filter(&is_ours).collect();
    if ours.is_empty() {
        return;
    }
    let (earlier, backup) = (before(settings, &ours, &backup), Some(backup));
    settings.remove(is_ours);
    let document = &settings.document;
    match earlier.unwrap_or_else(|| document.text()) {
        text if text.is_empty() && !document.path.is_symlink() => {
            changes.remove_file(Some(document.path.clone()));
        }
        text if text.is_empty() => changes.edit("remove our hooks from", document, document.text(), backup),
        text => changes.edit("remove our hooks from", document, text, backup),
    }
}

/// The backup's text, if these entries are all that sets the file apart from it.
pub(super) fn before(settings: &HookFile, ours: &[HookEntry], backup: &Path) -> Option<String> {
    let earlier = HookFile::open(backup).ok()?;
    let is_same = ours.iter().all(|entry| earlier.add(entry).is_ok())
        && earlier.document.value() == settings.document.value();
    is_same.then_some(earlier.document.original)
}
