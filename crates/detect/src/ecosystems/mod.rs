//! A file for each kind of manifest, which proposes its checks.

mod cargo;
mod choose;
#[cfg(test)]
mod example;
mod go;
mod make;
mod node;
mod pre_commit;
mod python;

use crate::found::Detection;
use crate::project::Project;
use crate::scripts::Reader;

/// The programs that start a project's tools.
const LAUNCHERS: [&str; 8] = ["npm", "pnpm", "yarn", "bun", "uv", "poetry", "cargo", "make"];

/// The first to propose a tool wins, so a command that the project wrote comes before one that we make up.
pub(crate) fn propose_all(project: &Project, found: &mut Detection) {
    let reader = Reader::new(project);
    let packages = node::packages(project);
    node::propose_scripts(&reader, &packages, found);
    make::propose(&reader, found);
    node::propose_configured_tools(project, &packages, found);
    python::propose(project, found);
    cargo::propose(project, found);
    go::propose(project, found);
    pre_commit::propose(&reader, found);
    for launcher in LAUNCHERS {
        let is_used = found.checks.iter().any(|check| check.command.split(' ').next() == Some(launcher));
        if is_used && !project.disk.is_on_path(launcher) {
            found.note(format!("`{launcher}` is not on PATH. Install it first."));
        }
    }
}
