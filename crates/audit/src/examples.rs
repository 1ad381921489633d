//! Small projects beside a check, on which it must pass or fail: `tests/CHECK/pass-*` and `fail-*`.

use std::io;
use std::path::{Path, PathBuf};

use ccaudit_config::{Problem, Problems};
use ccaudit_git::WorkTree;
use ccaudit_sys::files::real_path;

use crate::{Check, Plan, Project};

pub(crate) const FOLDER: &str = "tests";
const TRANSCRIPT: &str = "transcript.jsonl";

pub struct Example {
    /// The index of its check.
    pub check: usize,
    pub dir: PathBuf,
    pub should_pass: bool,
}

/// A copy of an example, with the project and plan that run its check.
pub struct PreparedExample {
    pub project: Project,
    pub plan: Plan,
    pub transcript: Option<PathBuf>,
}

/// Finds the examples of all checks, and reports each folder that looks like one but would not be run.
pub fn find(plan: &Plan, problems: &mut Problems) -> Vec<Example> {
    let mut homes: Vec<&Path> = plan.checks.iter().filter_map(|check| check.file.parent()).collect();
    homes.sort();
    homes.dedup();
    let mut examples = Vec::new();
    for (home, group) in homes
        .iter()
        .flat_map(|home| folders(&home.join(FOLDER)).into_iter().map(move |folder| (home, folder)))
    {
        let name = group.file_name().unwrap_or_default().to_string_lossy();
        let Some(check) =
            plan.checks.iter().position(|check| check.file.parent() == Some(home) && check.has_name(&name))
        else {
            if plan.folders.first().is_some_and(|own| own == home) {
                problems.add(
                    Problem::about(
                        &group,
                        "this audit has no check of this name",
                        "name the folder after a check's file, or an inline check's name",
                    )
                    .as_warning(),
                );
            }
            continue;
        };
        for dir in folders(&group) {
            match dir.file_name().unwrap_or_default().to_string_lossy().to_lowercase().get(..4) {
                Some(start @ ("pass" | "fail")) => {
                    examples.push(Example { check, should_pass: start == "pass", dir });
                }
                _ => problems.add(Problem::about(
                    &dir,
                    "this example does not say what is expected",
                    "start its name with `pass-` or `fail-`",
                )),
            }
        }
    }
    examples.sort_by_key(|example| example.check);
    examples
}

/// Whether a file is in a `fail-*` example, which contains mistakes on purpose.
pub fn is_in_failing_example(file: &Path) -> bool {
    let parts: Vec<_> = file.iter().skip_while(|part| *part != ".ccaudit").collect();
    parts.windows(4).any(|window| window[0] == FOLDER && window[2].as_encoded_bytes().starts_with(b"fail"))
}

fn folders(parent: &Path) -> Vec<PathBuf> {
    let items = std::fs::read_dir(parent).into_iter().flatten().flatten();
    let mut folders: Vec<PathBuf> = items.map(|item| item.path()).filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}

impl Example {
    /// Makes a repository under `place` in which the example's files are the changes. Its plan has the check
    /// `times` over, without prerequisites.
    pub fn copy(
        &self,
        project: &Project,
        plan: &Plan,
        times: usize,
        place: &Path,
    ) -> io::Result<PreparedExample> {
        let root = real_path(place).join("project");
        copy_folder(&self.dir, &root)?;
        // The transcript moves out of the project, so that it does not count as a changed file.
        let moved = place.join(TRANSCRIPT);
        let has_transcript = std::fs::rename(root.join(TRANSCRIPT), &moved).is_ok();
        let transcript = has_transcript.then_some(moved);
        WorkTree::init(&root).map_err(io::Error::other)?;
        let check = &plan.checks[self.check];
        let below =
            real_path(&check.cwd).strip_prefix(real_path(&project.root)).map(|relative| root.join(relative));
        let cwd = below.ok().filter(|folder| folder.is_dir()).unwrap_or_else(|| root.clone());
        let check = Check {
            cwd,
            package: String::new(),
            prerequisites: Vec::new(),
            only_warns: false,
            ..check.clone()
        };
        let plan = Plan { checks: vec![check; times], policy: plan.policy, folders: Vec::new() };
        Ok(PreparedExample { project: Project::at(&root), plan, transcript })
    }
}

/// Copies a folder and follows its links, so that a check cannot change anything through a link.
fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    for entry in ignore::WalkBuilder::new(from).standard_filters(false).follow_links(true).build() {
        let entry = entry.map_err(io::Error::other)?;
        let copy = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        match entry.file_type() {
            Some(kind) if kind.is_dir() => fs_err::create_dir_all(copy)?,
            Some(kind) if kind.is_file() => {
                fs_err::copy(entry.path(), copy)?;
            }
            _ => {}
        }
    }
    Ok(())
}
