//! Connects the audit library to this process: its settings, environment and folders.

use std::cell::LazyCell;
use std::path::Path;

use anyhow::Context as _;
use ccaudit_agent::Operation;
use ccaudit_audit::{AuditsFrom, Context, LoadedAudit, Project, Report, RunEvent, RunOptions, gate};
use ccaudit_config::Problem;

use crate::guard_setup::GuardSetup;
use crate::{environment, settings};

/// Loads the named audit and its settings. Errors are collected in the result's `problems`.
pub(crate) fn load(project: Result<Project, Problem>, name: &str) -> LoadedAudit {
    let cache_dir = environment::cache_dir();
    LoadedAudit::new(project, name, cache_dir.as_deref(), |dir, problems| settings::load(Some(dir), problems))
}

/// Loads the audit as it is in a commit, for `--audits-from`.
pub(crate) fn load_from_commit(reference: &str, invoked_in: &Path, name: &str) -> LoadedAudit {
    let source = AuditsFrom { reference, invoked_in, temp_dir: &environment::temp_dir() };
    source.load(name, |dir, problems| settings::load(Some(dir), problems))
}

/// Gives the gate its state folder and a way to load the audit in other work trees.
pub(crate) fn gate_host<'a>(audit: &'a str, session_dir: &'a Path) -> gate::Host<'a> {
    let state_dir = environment::state_dir();
    gate::Host { audit, session_dir, state_dir, load, reach_of: ccaudit_guard::reach_of }
}

/// Runs the audit's checks, and passes each event to `emit`.
pub(crate) fn run(
    audit: &LoadedAudit,
    options: &RunOptions,
    emit: &mut dyn FnMut(RunEvent),
) -> anyhow::Result<Report> {
    with_context(audit, options, |context| ccaudit_audit::run(&audit.plan, &audit.baseline, context, emit))
        .context("cannot run the checks")
}

/// Calls `work` with the context that checks run in. The context borrows local values, so it cannot be returned.
pub(crate) fn with_context<T>(
    audit: &LoadedAudit,
    options: &RunOptions,
    work: impl FnOnce(&Context) -> T,
) -> T {
    let root = &audit.project.root;
    let mut projects = vec![root.clone()];
    // The permission rules of the session's folder apply in a worktree too, but `settings.local.json` is not copied
    // there.
    projects.extend(options.hook.and_then(|hook| hook.event.session_dir.clone()).filter(|dir| dir != root));
    let guard = LazyCell::new(|| GuardSetup::new(root, root));
    let is_readable = |file: &Path| {
        guard.guard().refusal_for_judge(&[Operation::Read(file.to_string_lossy().into_owned())]).is_none()
    };
    work(&Context {
        project: &audit.project,
        settings: &audit.settings,
        tree: &audit.tree,
        changes: options.changes.as_ref(),
        hook: options.hook,
        transcript: options.transcript.clone().or_else(|| options.hook?.event.transcript.clone()),
        digests: ccaudit_audit::Digests::default(),
        deadline: options.deadline,
        cache_dir: environment::cache_dir().filter(|_| !options.bypasses_cache),
        is_readable: &is_readable,
        private_paths: &|| guard.settings.private_paths().to_vec(),
        project_dirs: projects,
        environment: &environment::Process,
        home: environment::home(),
        own_program: std::env::current_exe().unwrap_or_else(|_| "ccaudit".into()),
        temp_dir: environment::temp_dir(),
        caller: &environment::inherited_by_checks(),
    })
}

/// Runs the audit without showing progress, for a hook. `Err` holds the cause if no check could run.
pub(crate) fn run_quietly(audit: &LoadedAudit, options: &RunOptions) -> Result<Report, String> {
    let report = run_deferring_signal(audit, options)?;
    if let Some(interrupt) = report.interrupt {
        interrupt.resume();
    }
    Ok(report)
}

/// Like [`run_quietly`], but leaves a caught signal in the report, so that the caller can clean up before it ends the
/// process.
pub(crate) fn run_deferring_signal(audit: &LoadedAudit, options: &RunOptions) -> Result<Report, String> {
    if audit.problems.has_errors() {
        return Err("it has mistakes".to_owned());
    }
    run(audit, options, &mut |_| {}).map_err(|error| format!("{error:#}"))
}
