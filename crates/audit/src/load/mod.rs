//! Turns an audit's files into a plan, and finds every mistake in them before anything runs.

mod check;
mod check_keys;
mod cycles;
mod frontmatter;
mod inline;
mod items;
mod judge_keys;
mod listed_items;
mod loader;
mod manifest;
mod not_loaded;
mod packages;
mod size;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ccaudit_config::{Problem, Problems};
use ccaudit_sys::files::real_path;

use crate::plan::{Check, Plan};
use crate::project::Project;
pub use check_keys::KEYS as CHECK_KEYS;
use loader::Loader;
pub use manifest::KEYS as MANIFEST_KEYS;

/// Loads an audit. The plan may be run only if no error was added to `problems`.
pub fn load(project: &Project, name: &str, problems: &mut Problems) -> Plan {
    let dir = match project.audit_dir(name) {
        Ok(dir) => dir,
        Err(problem) => {
            problems.add(problem);
            return Plan::default();
        }
    };
    let mut loader = Loader::new(project, problems);
    let (_, policy) = loader.add_audit(&dir, &project.default_cwd, None);
    let Loader { mut checks, edges, by_audit, routes, searched, .. } = loader;
    let mut folders: Vec<PathBuf> = by_audit.into_keys().collect();
    folders.sort_by_key(|folder| (*folder != dir, folder.clone()));
    assign_ids_and_labels(&mut checks, &real_path(&project.audits_dir()));
    packages::assign(&mut checks, &routes, project);
    packages::warn_of_missed_packages(&checks, &routes, project, problems);
    not_loaded::warn(&searched, &checks, problems);
    cycles::link(&mut checks, &edges, problems);
    if policy.is_strict {
        warn_of_unless_in_strict_audit(&checks, problems);
    }
    Plan { checks, policy, folders }
}

/// Warns of `unless` in a strict audit. That runs on all files at a stop, where such a check is always skipped.
fn warn_of_unless_in_strict_audit(checks: &[Check], problems: &mut Problems) {
    for check in checks.iter().filter(|check| check.unless.is_some()) {
        let message = format!("`{}` has `unless`, so this `strict` audit skips it at a stop", check.name);
        problems
            .add(Problem::about(&check.file, message, "move it to an audit that is not strict").as_warning());
    }
}

fn assign_ids_and_labels(checks: &mut [Check], audits_dir: &Path) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for check in checks.iter() {
        *uses.entry(check.label.clone()).or_default() += 1;
    }
    for check in checks {
        check.id = check.id_from(audits_dir);
        if uses[&check.name] > 1 {
            check.label = format!("{} ({})", check.name, check.id);
        }
    }
}
