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
    // In a subfolder, mistakes in the project's own files are worth knowing too.
    let unloaded = wiring.project_paths(project_dir).into_iter().filter(|file| !loaded.contains(file));
    let has_company_entries = user_hooks::company_jobs(wiring).is_some();
    let has_own_entries = wiring.user_hooks(&Process).is_some_and(|settings| settings.jobs().is_some());
    let answers = AgentDiagnostics::ask(wiring, here, has_own_entries || has_company_entries, report);
    // Claude Code still runs managed hooks when a user or a project turns hooks off. The switch then matters only if
    // there are audit hooks.
    let has_audit = |file: &PathBuf| {
        HookFile::open(file, wiring, &Process)
            .is_ok_and(|settings| settings.entries().iter().any(|entry| entry.audit().is_some()))
    };
    let overrules = |file: &PathBuf| {
        HookFile::open(file, wiring, &Process)
            .is_ok_and(|it| wiring.overrules_off_switch(&it.document.value()))
    };
    let ignores_off_switch =
        has_company_entries && wiring.has_managed_drop_in() && !loaded.iter().any(has_audit)
            || wiring.other_files(&Process).iter().any(overrules);
    let mut loaded_settings = Vec::new();
    for file in loaded.iter().cloned().chain(unloaded) {
        match HookFile::open(&file, wiring, &Process) {
            Err(problem) => report.add_problem(&problem),
            Ok(settings) => {
                let (is_users, is_from_company) =
                    (file == user_file, user_hooks::is_for_every_user(wiring, &file));
                if is_users && !has_company_entries
                    || (is_users || is_from_company) && settings.jobs().is_some()
                {
                    user_hooks::check(&settings, expects_guard, answers.release, report);
                }
                answers.report_on(&settings, report);
                if !wiring.is_company_file(&file) {
                    check_keys(&settings, &answers, ignores_off_switch, report);
                }
                if wiring.sets_variable(&settings.document.value(), MARKER_VARIABLE) {
                    let fact = format!("`{MARKER_VARIABLE}` in {} {MARKER_EFFECT}", file.display());
                    report.add_fault(&fact, "remove that line");
                }
                check_old_tools(&settings, report);
                let is_loaded = loaded.contains(&file);
                let place = audit_hooks::Place {
                    here,
                    project_dir,
                    is_users: is_users || is_from_company,
                    is_loaded,
                };
                audit_hooks::check(&settings, &place, report);
                if is_loaded {
                    loaded_settings.push(settings);
                }
            }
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

fn check_keys(
    settings: &HookFile,
    answers: &AgentDiagnostics,
    ignores_off_switch: bool,
    report: &mut Report,
) {
    let (file, title) = (settings.path().display(), settings.wiring.agent().title());
    if let Some(key) = settings.off_switch().filter(|_| !ignores_off_switch) {
        report.add_fault(&format!("`{key}` in {file} turns off the hooks"), "remove that line");
    }
    if answers.voids(settings.path()) {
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
