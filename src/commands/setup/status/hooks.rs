//! Whether one agent runs our hooks in this folder.

use std::path::Path;

use ccaudit_agent::wiring::{HookEntry, HookFile, Wiring};
use ccaudit_audit::{session_place, unloaded_gates};

use super::report::Report;
use super::{audit_hooks, user_hooks};
use crate::commands::setup::agents;
use crate::environment::Process;

pub(super) fn check(
    wiring: &'static dyn Wiring,
    here: &Path,
    project_dir: &Path,
    expects_guard: bool,
    report: &mut Report,
) -> anyhow::Result<()> {
    let (user_file, session) = (agents::user_file(wiring)?, session_place(here));
    let loaded = wiring.loaded_files(&session, &Process);
    // In a subfolder, mistakes in the project's own files are worth knowing too.
    let unloaded = wiring.project_paths(project_dir).into_iter().filter(|file| !loaded.contains(file));
    for file in loaded.iter().cloned().chain(unloaded) {
        match HookFile::open(&file, wiring, &Process) {
            Err(problem) => report.problem(&problem),
            Ok(settings) => {
                let is_users = file == user_file;
                if is_users {
                    user_hooks::check(&settings, expects_guard, report);
                }
                check_file(&settings, report);
                let place =
                    audit_hooks::Place { here, project_dir, is_users, is_loaded: loaded.contains(&file) };
                audit_hooks::check(&settings, &place, report);
            }
        }
    }
    for obstacle in wiring.obstacles_in(&loaded, &session, &Process) {
        report.fault(&obstacle.fact, &obstacle.fix);
    }
    for gate in unloaded_gates::find(wiring, here, usize::MAX, &Process) {
        report.fault(&gate.describe(), &gate.fix);
    }
    if let Some(file) = agents::bypassed_user_file(wiring)
        && let Ok(settings) = HookFile::open(&file, wiring, &Process)
        && settings.entries().iter().any(HookEntry::is_old_trail)
    {
        let fact = format!("claude-code-audit-trail's hooks are still in {}", file.display());
        report.fault(&fact, "run `ccaudit install`");
    }
    Ok(())
}

fn check_file(settings: &HookFile, report: &mut Report) {
    let (file, title) = (settings.path().display(), settings.wiring.agent().title());
    if let Some(key) = settings.off_switch() {
        report.fault(&format!("`{key}` in {file} turns off the hooks"), "remove that line");
    }
    for mistake in settings.fatal_mistakes() {
        report.fault(&format!("{title} ignores all of {file}: {mistake}"), "correct that value");
    }
    let entries = settings.entries();
    if entries.iter().any(HookEntry::is_old_trail) {
        report.fault(
            &format!("claude-code-audit-trail's hooks are still in {file}"),
            "run `ccaudit install`, which replaces those in your own settings",
        );
    }
    if entries.iter().any(HookEntry::is_old_guard) {
        report.fault(
            &format!("cc-audit's hook is still in {file}, and its \"allow\" skips your permission prompts"),
            "remove that entry",
        );
    }
}
