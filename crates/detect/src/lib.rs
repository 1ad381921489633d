//! Finds the linters, type checkers and test suites that a project declares, and a command for each that only
//! looks. It reads files through [`Disk`], and runs nothing.
//!
//! `tools/` knows the tools that check, `scripts/` follows a script to its commands, and `ecosystems/` proposes
//! checks from each kind of manifest.

mod ecosystems;
mod found;
mod hazard;
mod ignored_failure;
mod manifests;
mod paths;
mod project;
mod scripts;
mod shell;
mod step;
mod tools;

pub use found::{Check, Detection, LeftOut};
pub use ignored_failure::{IgnoredFailure, ignored_failures};
pub use project::Disk;

/// `files` are the project's files that git does not ignore, from its root and with `/` between folders.
pub fn detect(files: Vec<String>, disk: &dyn Disk) -> Detection {
    let project = project::Project::new(files, disk);
    let mut found = Detection::default();
    ecosystems::propose_all(&project, &mut found);
    found.problems = project.into_problems();
    found
}
