//! Proposes checks, with one module for each kind of project.

mod cargo;
mod go;
#[cfg(test)]
mod limit_tests;
mod make;
mod node;
mod pre_commit;
mod python;
mod select_scripts;
#[cfg(test)]
mod test_project;

use crate::detection::Detection;
use crate::limits::MAX_COMMANDS;
use crate::project::Project;
use crate::scripts::ScriptReader;

/// The programs that start a project's tools.
const LAUNCHERS: [&str; 8] = ["npm", "pnpm", "yarn", "bun", "uv", "poetry", "cargo", "make"];

/// The first to propose a tool wins, so a command that the project wrote comes before one that we make up.
pub(crate) fn propose_all(project: &Project, detection: &mut Detection) {
    let reader = ScriptReader::new(project);
    let packages = node::packages(project);
    node::propose_scripts(&reader, &packages, detection);
    make::propose(&reader, detection);
    node::propose_configured_tools(project, &packages, detection);
    python::propose(project, detection);
    cargo::propose(project, detection);
    go::propose(project, detection);
    pre_commit::propose(&reader, detection);
    if reader.is_over_limit() {
        detection.note(format!(
            "The project's scripts run more than {MAX_COMMANDS} commands or have too many path patterns, so some were not read. Add any missing checks by hand."
        ));
    }
    for launcher in LAUNCHERS {
        let is_used = detection.checks.iter().any(|check| check.command.split(' ').next() == Some(launcher));
        if is_used && !project.disk.is_on_path(launcher) {
            detection.note(format!("`{launcher}` is not on PATH. Install it first."));
        }
    }
}
