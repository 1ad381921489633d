//! Checks that one agent runs our hooks in this folder.

use std::path::{Path, PathBuf};

use ccaudit_agent::judge::MARKER_VARIABLE;
use ccaudit_agent::wiring::{HookEntry, HookFile, Wiring};
use ccaudit_audit::{session_place, unloaded_gates};

use super::agent::AgentDiagnostics;
use super::report::Report;
use super::{audit_hooks, last_runs, user_hooks};
use crate::commands::setup::agents;
use crate::environment::Process;

pub(super) const MARKER_EFFECT: &str =
    "makes ccaudit treat the session as a judge's, so it gets no trail, checkpoints or audits";

pub(super) fn check(
    wiring: &'static dyn Wiring,
    here: &Path,
    project_dir: &Path,
    expects_guard: bool,
    report: &mut Report,
) -> anyhow::Result<()> {
    let (user_file, session) = (agents::user_file(wiring)?, session_place(here));
    let loaded = wiring.loaded_files(&session, &Process);
    // In a subfolder the agent may not load the project's files, but their problems are still worth showing.
    let unloaded = wiring.project_paths(project_dir).into_iter().filter(|file| !loaded.contains(file));
    let has_company_entries = user_hooks::company_jobs(wiring).is_some();
    let has_own_entries = wiring.user_hooks(&Process).is_some_and(|settings| settings.jobs().is_some());
    let diagnostics = AgentDiagnostics::ask(wiring, here, has_own_entries || has_company_entries, report);

    let ignores_off_switch = ignores_off_switch(wiring, &loaded, has_company_entries);
    let mut loaded_settings = Vec::new();
    for file in loaded.iter().cloned().chain(unloaded) {
        let settings = match HookFile::open(&file, wiring, &Process) {
            Ok(settings) => settings,
            Err(problem) => {
                report.add_problem(&problem);
                continue;
            }
        };
        let is_own_file = file == user_file;
        let serves_all_projects = is_own_file || user_hooks::is_for_every_user(wiring, &file);
        let should_have_entries = is_own_file && !has_company_entries;
        if should_have_entries || serves_all_projects && settings.jobs().is_some() {
            user_hooks::check(&settings, expects_guard, diagnostics.release, report);
        }
        diagnostics.report_on(&settings, report);
        if !wiring.is_company_file(&file) {
            check_keys(&settings, &diagnostics, ignores_off_switch, report);
        }
        if wiring.sets_variable(&settings.document.value(), MARKER_VARIABLE) {
            let fact = format!("`{MARKER_VARIABLE}` in {} {MARKER_EFFECT}", file.display());
            report.add_fault(&fact, "remove that line");
        }
        check_old_tools(&settings, report);
        let is_loaded = loaded.contains(&file);
        let place = audit_hooks::Place { here, project_dir, is_users: serves_all_projects, is_loaded };
        audit_hooks::check(&settings, &place, report);
        if is_loaded {
            loaded_settings.push(settings);
        }
    }
    // This user has set up another agent, and the project's hooks for this one are a teammate's.
    let is_teammates = !expects_guard && !is_set_up(wiring);
    for obstacle in wiring.obstacles_in(&loaded, &session, &Process) {
        if is_teammates {
            let title = wiring.agent().title();
            report.add_note(&format!("{}; if you use {title} here, {}", obstacle.fact, obstacle.fix));
        } else {
            report.add_fault(&obstacle.fact, &obstacle.fix);
        }
    }
    for gate in unloaded_gates::find(wiring, here, usize::MAX, &Process) {
        report.add_fault(&gate.describe(), &gate.fix);
    }
    if let Some(file) = agents::bypassed_user_file(wiring)
        && let Ok(settings) = HookFile::open(&file, wiring, &Process)
        && settings.entries().iter().any(HookEntry::is_old_trail)
    {
        let fact = format!("claude-code-audit-trail's hooks are still in {}", file.display());
        report.add_fault(&fact, "run `ccaudit install`");
    }
    last_runs::check(wiring, &loaded_settings, here, report);
    Ok(())
}

/// Whether the user or their company has given this agent entries of ours.
pub(super) fn is_set_up(wiring: &'static dyn Wiring) -> bool {
    agents::is_set_up(wiring) || user_hooks::company_jobs(wiring).is_some()
}

/// Whether our hooks still run if a settings file turns hooks off. Claude Code runs managed hooks regardless, so with
/// those the switch matters only to audit hooks.
fn ignores_off_switch(wiring: &'static dyn Wiring, loaded: &[PathBuf], has_company_entries: bool) -> bool {
    let open = |file: &PathBuf| HookFile::open(file, wiring, &Process).ok();
    let has_audit = |settings: HookFile| settings.entries().iter().any(|entry| entry.audit().is_some());
    if has_company_entries && wiring.has_managed_drop_in() && !loaded.iter().filter_map(open).any(has_audit) {
        return true;
    }
    let other_files = wiring.other_files(&Process);
    other_files
        .iter()
        .filter_map(open)
        .any(|settings| wiring.overrules_off_switch(&settings.document.value()))
}

fn check_keys(
    settings: &HookFile,
    diagnostics: &AgentDiagnostics,
    ignores_off_switch: bool,
    report: &mut Report,
) {
    let (file, title) = (settings.path().display(), settings.wiring.agent().title());
    if let Some(key) = settings.off_switch().filter(|_| !ignores_off_switch) {
        report.add_fault(&format!("`{key}` in {file} turns off the hooks"), "remove that line");
    }
    if diagnostics.voids(settings.path()) {
        return;
    }
    for mistake in settings.fatal_errors() {
        report.add_fault(&format!("{title} ignores all of {file}: {mistake}"), "correct that value");
    }
}

fn check_old_tools(settings: &HookFile, report: &mut Report) {
    let (file, entries) = (settings.path().display(), settings.entries());
    if entries.iter().any(HookEntry::is_old_trail) {
        report.add_fault(
            &format!("claude-code-audit-trail's hooks are still in {file}"),
            "run `ccaudit install`, which replaces those in your own settings",
        );
    }
    if entries.iter().any(HookEntry::is_old_guard) {
        report.add_fault(
            &format!("cc-audit's hook is still in {file}, and its \"allow\" skips your permission prompts"),
            "remove that entry",
        );
    }
}
