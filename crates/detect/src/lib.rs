//! Finds the linters, type checkers and test suites that a project declares, and a read-only command for each. It
//! reads files through [`Disk`], and runs nothing.
//!
//! `manifests/` parses the project's files, `tools/` lists the known tools, `scripts/` follows a script to its
//! commands, and `ecosystems/` proposes checks for each kind of project.

mod detection;
mod ecosystems;
mod hazard;
mod ignored_failure;
mod limits;
mod manifests;
mod paths;
mod project;
mod scripts;
mod shell;
mod step;
mod tools;
mod tree;

pub use detection::{Check, Detection, LeftOut};
pub use ignored_failure::{IgnoredFailure, ignored_failures};
pub use project::Disk;

/// Proposes checks for a project. `files` are its files that git does not ignore, relative to its root and with `/`
/// between folders.
pub fn detect(files: Vec<String>, disk: &dyn Disk) -> Detection {
    let project = project::Project::new(files, disk);
    let mut detection = Detection::default();
    ecosystems::propose_all(&project, &mut detection);
    detection.problems = project.into_problems();
    detection
}
