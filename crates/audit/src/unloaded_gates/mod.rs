//! Audits that are hooked in a settings file which the agent does not load for a session.
//!
//! Some agents read a project's settings only in the folder where they are started. A session in a subfolder
//! then lacks the root's hooks, and a session at the root lacks a package's, and nothing says so. This
//! module only reads files: it runs nothing that a project names.

mod search;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ccaudit_agent::Environment;
use ccaudit_agent::wiring::{HookEvents, HookFile, SessionPlace, Wiring};
use ccaudit_config::Problems;
use ccaudit_git::WorkTree;
use ccaudit_sys::files::real_path;

use self::search::Search;
use crate::Project;

/// An audit that is hooked for another folder, and does not run in a session that starts here.
pub struct UnloadedGate {
    agent_title: &'static str,
    pub audit: String,
    pub event: String,
    /// The settings file that holds the hook.
    pub file: PathBuf,
    pub fix: String,
}

impl UnloadedGate {
    pub fn describe(&self) -> String {
        format!(
            "audit `{}` does not run on {} in a session started here, because {} does not load {}",
            self.audit,
            self.event,
            self.agent_title,
            self.file.display()
        )
    }
}

/// The place of a session that starts in `dir`.
pub fn session_place(dir: &Path) -> SessionPlace {
    let tree = WorkTree::enclosing(dir).next();
    SessionPlace {
        dir: dir.to_owned(),
        work_tree: tree.as_ref().map(|tree| tree.top.clone()),
        main_checkout: tree.map(|tree| tree.main().unwrap_or(tree).top),
    }
}

/// The gates in, above and below `session_dir` whose checks no loaded hook runs.
pub fn find(
    wiring: &'static dyn Wiring,
    session_dir: &Path,
    max_folders: usize,
    environment: &dyn Environment,
) -> Vec<UnloadedGate> {
    let session_dir = real_path(session_dir);
    let loaded_files = wiring.loaded_files(&session_place(&session_dir), environment);
    let audit_hooks = |file: &Path, folder: &Path| {
        HookFile::open(file, wiring, environment)
            .map(|settings| audit_hooks(&settings, folder))
            .unwrap_or_default()
    };
    let search = Search {
        session_dir: &session_dir,
        settings_folder: Path::new(wiring.project_file()).iter().next().unwrap_or_default(),
        home: environment.home().map(|home| real_path(&home)),
    };

    let mut unloaded_hooks = Vec::new();
    for folder in [vec![session_dir.clone()], search.above(), search.below(max_folders)].concat() {
        for file in wiring.project_paths(&folder) {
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
        let on_same_event: Vec<&AuditHook> = loaded_hooks
            .iter()
            .filter(|loaded| loaded.event == hook.event && loaded.before == hook.before)
            .collect();
        let is_run = |check: &PathBuf| on_same_event.iter().any(|loaded| loaded.checks.contains(check));
        if hook.checks.iter().all(is_run)
            || !reported.insert((hook.audit_dir.clone(), hook.event.clone(), hook.before.clone()))
        {
            continue;
        }
        let fix = fix(wiring, &hook, &session_dir, &on_same_event);
        gates.push(UnloadedGate {
            agent_title: wiring.agent().title(),
            audit: hook.audit,
            event: hook.event,
            file: hook.file,
            fix,
        });
    }
    gates
}

/// A hook that runs an audit, and what it would run in a session that starts in `folder`.
struct AuditHook {
    audit: String,
    event: String,
    /// The value of its `--before`.
    before: Option<String>,
    file: PathBuf,
    folder: PathBuf,
    audit_dir: PathBuf,
    checks: BTreeSet<PathBuf>,
}

fn audit_hooks(settings: &HookFile, folder: &Path) -> Vec<AuditHook> {
    let mut hooks = Vec::new();
    for entry in settings.entries() {
        let Some(audit) = entry.audit() else { continue };
        if entry.is_misplaced() || !entry.wiring.events().can_run_audit(&entry.event) {
            continue;
        }
        let Ok(project) = Project::find_for_hook(folder, folder, &audit) else { continue };
        let plan = crate::load(&project, &audit, &mut Problems::default());
        let Some(audit_dir) = plan.folders.first().cloned() else { continue };
        hooks.push(AuditHook {
            audit,
            before: entry.before(),
            event: entry.event,
            file: entry.file,
            folder: folder.to_owned(),
            audit_dir,
            checks: plan.checks.into_iter().map(|check| check.file).collect(),
        });
    }
    hooks
}

/// Advice on how to make the hook run.
fn fix(
    wiring: &'static dyn Wiring,
    hook: &AuditHook,
    session_dir: &Path,
    loaded_hooks: &[&AuditHook],
) -> String {
    let start_there = format!("start {} in {}", wiring.agent().title(), hook.folder.display());
    let loaded_there = wiring.loaded_project_files(&session_place(&hook.folder));
    // Some agents take hooks only from the top of a work tree, or only from the main checkout.
    if !loaded_there.contains(&hook.file)
        && let Some(file) = loaded_there.iter().find(|file| file.ends_with(wiring.project_file()))
    {
        return format!("hook it, or an audit that includes it, in {}", file.display());
    }
    let mut options = wiring.agent_flag();
    if let Some(action) = &hook.before {
        options += &format!(" --before {action}");
    } else if wiring.events().audit_event(HookEvents::USUAL_AUDIT_EVENT) != Some(&hook.event) {
        options += &format!(" --on {}", hook.event);
    }
    let is_above = session_dir.starts_with(&hook.folder);
    if is_above && let Some(top) = place_for_local_hook(wiring, hook, session_dir) {
        let audit = shlex::try_quote(&hook.audit).unwrap_or_default();
        return format!(
            "{start_there}, or run `ccaudit install --audit {audit}{options} --local` in {}",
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
        "{start_there}, or list {} under `checks` in {} and run `ccaudit install --audit packages{options}`",
        item_from(&new_audit),
        new_audit.join("audit.yaml").display()
    )
}

/// The main checkout, if a hook in its local settings would run this very audit for the session. It would not
/// if a nearer `.ccaudit` has an audit of the same name.
fn place_for_local_hook(wiring: &dyn Wiring, hook: &AuditHook, session_dir: &Path) -> Option<PathBuf> {
    let place = session_place(session_dir);
    let top = place.main_checkout.clone()?;
    if !wiring.loaded_project_files(&place).contains(&top.join(wiring.local_project_file()?)) {
        return None;
    }
    let project_of = |folder: &Path| Some(Project::find_for_hook(folder, folder, &hook.audit).ok()?.dir);
    let is_at_top = top.join(".ccaudit/audits").join(&hook.audit).is_dir();
    (is_at_top && project_of(session_dir) == project_of(&hook.folder)).then_some(top)
}
