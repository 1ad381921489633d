//! Audits that are hooked in a settings file which Claude Code does not load for a session.
//!
//! Claude Code reads `.claude/settings.json` only in the folder where it is started. A session in a subfolder
//! therefore lacks the root's hooks, and a session at the root lacks a package's, and nothing says so. This
//! module only reads files: it runs nothing that a project names.

mod search;

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use ccaudit_agent::claude::hooks::{HookFile, MANAGED_SETTINGS, PROJECT_SETTINGS, USER_SETTINGS};
use ccaudit_agent::{Event, StartCause, claude::AUDIT_EVENTS};
use ccaudit_audit::Project;
use ccaudit_config::Problems;
use ccaudit_git::WorkTree;
use ccaudit_sys::files::{self, real_path};

use crate::commands::setup::recognise;
use crate::output::text::printable_line;
use crate::{environment, state};

/// At a session's start we look into no more folders than this, so that a huge tree does not delay it.
const FOLDERS_AT_SESSION_START: usize = 2000;
const MAX_GATES_IN_NOTICE: usize = 5;

/// An audit that is hooked for another folder, and does not run in a session that starts here.
pub(crate) struct UnloadedGate {
    pub(crate) audit: String,
    pub(crate) event: String,
    /// The settings file that holds the hook.
    pub(crate) file: PathBuf,
    pub(crate) fix: String,
}

impl UnloadedGate {
    pub(crate) fn describe(&self) -> String {
        format!(
            "audit `{}` does not run on {} in a session started here, because Claude Code does not load {}",
            self.audit,
            self.event,
            self.file.display()
        )
    }
}

/// What to tell the user at the start of a session. Of all our hooks in one session, only the first gets it.
pub(crate) fn notice(event: &Event) -> Option<String> {
    if event.start_cause().is_none_or(|cause| cause == StartCause::Compaction)
        || environment::is_inside_judge()
    {
        return None;
    }
    let session_dir = event.session_dir.clone().or_else(|| event.cwd.clone())?;
    let gates = find(&session_dir, FOLDERS_AT_SESSION_START);
    if gates.is_empty() || !is_first_to_tell(event, &session_dir) {
        return None;
    }
    let mut lines = Vec::new();
    for gate in gates.iter().take(MAX_GATES_IN_NOTICE) {
        lines.push(printable_line(&format!("ccaudit: {}. To fix it, {}.", gate.describe(), gate.fix)));
    }
    if gates.len() > MAX_GATES_IN_NOTICE {
        lines.push(format!("`ccaudit status` lists {} more.", gates.len() - MAX_GATES_IN_NOTICE));
    }
    Some(lines.join("\n"))
}

/// Hooks run in parallel, so the one that creates the mark wins. If no mark can be kept, each one tells.
fn is_first_to_tell(event: &Event, session_dir: &Path) -> bool {
    let Some(session) = event.session_id.as_deref() else { return true };
    let key = format!("unloaded gates {session} {}", session_dir.display());
    let Ok(mark) = state::file("told", &key, "mark") else { return true };
    if mark.parent().is_none_or(|folder| files::create_private_dir(folder).is_err()) {
        return true;
    }
    !matches!(std::fs::File::create_new(mark), Err(error) if error.kind() == ErrorKind::AlreadyExists)
}

/// The project's settings files that Claude Code loads for a session that starts in `session_dir`.
pub(crate) fn loaded_project_settings(session_dir: &Path) -> Vec<PathBuf> {
    let mut loaded = Vec::from(PROJECT_SETTINGS.map(|name| session_dir.join(name)));
    // The main checkout's local settings apply in all of its subfolders and linked worktrees.
    if let Some(top) = main_checkout(session_dir).filter(|top| top != session_dir) {
        loaded.push(top.join(PROJECT_SETTINGS[1]));
    }
    loaded
}

fn main_checkout(folder: &Path) -> Option<PathBuf> {
    let tree = WorkTree::enclosing(folder).next()?;
    Some(tree.main().unwrap_or(tree).top)
}

/// The gates above and below `session_dir` whose checks no loaded hook runs.
pub(crate) fn find(session_dir: &Path, max_folders: usize) -> Vec<UnloadedGate> {
    let session_dir = real_path(session_dir);
    let mut loaded_files = loaded_project_settings(&session_dir);
    loaded_files.extend(environment::claude_config_dir().map(|folder| folder.join(USER_SETTINGS)));
    loaded_files.push(MANAGED_SETTINGS.into());

    let mut unloaded_hooks = Vec::new();
    for folder in search::above(&session_dir).into_iter().chain(search::below(&session_dir, max_folders)) {
        for file in PROJECT_SETTINGS.map(|name| folder.join(name)) {
            if !loaded_files.contains(&file) {
                unloaded_hooks.extend(audit_hooks(&file, &folder));
            }
        }
    }
    if unloaded_hooks.is_empty() {
        return Vec::new();
    }

    let loaded_hooks: Vec<AuditHook> =
        loaded_files.iter().flat_map(|file| audit_hooks(file, &session_dir)).collect();
    let mut gates: Vec<UnloadedGate> = Vec::new();
    let mut reported = BTreeSet::new();
    for hook in unloaded_hooks {
        let on_same_event: Vec<&AuditHook> =
            loaded_hooks.iter().filter(|loaded| loaded.event == hook.event).collect();
        let is_run = |check: &PathBuf| on_same_event.iter().any(|loaded| loaded.checks.contains(check));
        if hook.checks.iter().all(is_run) || !reported.insert((hook.audit_dir.clone(), hook.event.clone())) {
            continue;
        }
        let fix = fix(&hook, &session_dir, &on_same_event);
        gates.push(UnloadedGate { audit: hook.audit, event: hook.event, file: hook.file, fix });
    }
    gates
}

/// A hook that runs an audit, and what it would run in a session that starts in `folder`.
struct AuditHook {
    audit: String,
    event: String,
    file: PathBuf,
    folder: PathBuf,
    audit_dir: PathBuf,
    checks: BTreeSet<PathBuf>,
}

fn audit_hooks(file: &Path, folder: &Path) -> Vec<AuditHook> {
    let Ok(settings) = HookFile::open(file) else { return Vec::new() };
    let mut hooks = Vec::new();
    for entry in settings.entries() {
        let Some(audit) = recognise::audit(&entry) else { continue };
        if entry.is_flat || !AUDIT_EVENTS.contains(&entry.event.as_str()) {
            continue;
        }
        let Ok(project) = Project::find_for_hook(folder, folder, &audit) else { continue };
        let plan = ccaudit_audit::load(&project, &audit, &mut Problems::default());
        let Some(audit_dir) = plan.folders.first().cloned() else { continue };
        hooks.push(AuditHook {
            audit,
            event: entry.event,
            file: file.to_owned(),
            folder: folder.to_owned(),
            audit_dir,
            checks: plan.checks.into_iter().map(|check| check.file).collect(),
        });
    }
    hooks
}

fn fix(hook: &AuditHook, session_dir: &Path, loaded_hooks: &[&AuditHook]) -> String {
    let start_there = format!("start Claude Code in {}", hook.folder.display());
    let on_event = if hook.event == "Stop" { String::new() } else { format!(" --on {}", hook.event) };
    let is_above = session_dir.starts_with(&hook.folder);
    if is_above && let Some(top) = place_for_local_hook(hook, session_dir) {
        let audit = shlex::try_quote(&hook.audit).unwrap_or_default();
        return format!(
            "{start_there}, or run `ccaudit install --audit {audit}{on_event} --local` in {}",
            top.display()
        );
    }
    if is_above {
        return start_there;
    }

    let item_from = |audit_dir: &Path| {
        let path = pathdiff::diff_paths(&hook.audit_dir, audit_dir).unwrap_or_else(|| hook.audit_dir.clone());
        serde_json::Value::from(ccaudit_git::slashed(&path).to_string())
    };
    if let Some(loaded) = loaded_hooks.iter().find(|loaded| loaded.audit_dir.starts_with(session_dir)) {
        return format!(
            "{start_there}, or add {} to `checks` in {} (a new list also needs \"*\", for that audit's own checks)",
            item_from(&loaded.audit_dir),
            loaded.audit_dir.join("audit.yaml").display()
        );
    }
    let new_audit = session_dir.join(".ccaudit/audits/packages");
    format!(
        "{start_there}, or list {} under `checks` in {} and run `ccaudit install --audit packages{on_event}`",
        item_from(&new_audit),
        new_audit.join("audit.yaml").display()
    )
}

/// The main checkout, if a hook in its local settings would run this very audit for the session. It would not
/// if a nearer `.ccaudit` has an audit of the same name.
fn place_for_local_hook(hook: &AuditHook, session_dir: &Path) -> Option<PathBuf> {
    let top = main_checkout(session_dir)?;
    let project_of = |folder: &Path| Some(Project::find_for_hook(folder, folder, &hook.audit).ok()?.dir);
    let is_at_top = top.join(".ccaudit/audits").join(&hook.audit).is_dir();
    (is_at_top && project_of(session_dir) == project_of(&hook.folder)).then_some(top)
}
