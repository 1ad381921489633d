//! Gives the `detect` crate access to the project's files.

use std::path::Path;
use std::sync::mpsc;

use ccaudit_config::{Problem, Source};
use ccaudit_detect::{Detection, Disk};

use crate::output::print_warning;
use crate::output::text::printable_line;

/// Limits on the search. Manifests are near the top, and `init` may be run in a folder as large as a home folder.
const MAX_DEPTH: usize = 8;
const MAX_FILES: usize = 500_000;
/// The search for virtual environments also enters ignored folders, so it stays nearer to the top.
const MAX_ENVIRONMENT_DEPTH: usize = 4;

struct Folder<'a> {
    root: &'a Path,
    environments: Vec<String>,
}

impl Disk for Folder<'_> {
    fn read(&self, path: &str) -> Option<Result<Source, Problem>> {
        self.exists(path).then(|| Source::read(&self.root.join(path)))
    }

    fn exists(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    fn is_on_path(&self, program: &str) -> bool {
        which::which(program).is_ok()
    }

    fn virtual_environments(&self) -> &[String] {
        &self.environments
    }
}

pub(super) fn detect(root: &Path) -> Detection {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false).require_git(false).max_depth(Some(MAX_DEPTH));
    let (keep, unignored_environments) = own_entries(root);
    let ignore_errors = ccaudit_git::filter_walk(&mut walk, &[root], &[], keep);
    let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    let paths = files.take(MAX_FILES).filter_map(|entry| relative_path(root, &entry)).collect();
    for error in ignore_errors.try_iter() {
        print_warning(&format!("some checks may be missing or wrong: {error}"));
    }
    for folder in unignored_environments.try_iter().filter(|folder| !ignores_itself(&root.join(folder))) {
        print_warning(&format!(
            "git does not ignore the virtual environment `{}/`, so checks may spend minutes in it; add it to `.gitignore`",
            printable_line(&folder)
        ));
    }
    ccaudit_detect::detect(paths, &Folder { root, environments: all_environments(root) })
}

/// A filter that keeps a walk out of foreign folders, and the virtual environments that it has met among them.
fn own_entries(root: &Path) -> (impl Fn(&ignore::DirEntry) -> bool + use<>, mpsc::Receiver<String>) {
    let (root, (sender, environments)) = (root.to_owned(), mpsc::channel());
    let keep = move |entry: &ignore::DirEntry| {
        let is_foreign = is_foreign(entry);
        if is_foreign
            && entry.path().join("pyvenv.cfg").exists()
            && let Some(folder) = relative_path(&root, entry)
        {
            let _ = sender.send(folder);
        }
        !is_foreign
    };
    (keep, environments)
}

/// The virtual environments, ignored or not, since some tools do not read `.gitignore`.
fn all_environments(root: &Path) -> Vec<String> {
    let (keep, environments) = own_entries(root);
    let mut walk = ignore::WalkBuilder::new(root);
    walk.standard_filters(false).max_depth(Some(MAX_ENVIRONMENT_DEPTH)).filter_entry(keep);
    walk.build().take(MAX_FILES).for_each(drop);
    let mut folders: Vec<String> = environments.try_iter().collect();
    folders.sort();
    folders
}

/// Whether an environment has the `.gitignore` that uv, virtualenv and newer Pythons put in it.
fn ignores_itself(folder: &Path) -> bool {
    let file = Source::read(&folder.join(".gitignore"));
    file.is_ok_and(|file| file.text.lines().any(|line| line.trim_end() == "*"))
}

fn relative_path(root: &Path, entry: &ignore::DirEntry) -> Option<String> {
    Some(ccaudit_git::slashed(entry.path().strip_prefix(root).ok()?).to_string())
}

/// Whether a folder holds installed packages, another repository, a Python environment or a cache. These are skipped
/// even if git does not ignore them.
fn is_foreign(entry: &ignore::DirEntry) -> bool {
    let holds = |name: &&str| entry.path().join(name).exists();
    entry.file_type().is_some_and(|kind| kind.is_dir())
        && ([".git", ".ccaudit", "node_modules"].iter().any(|name| entry.file_name() == *name)
            || [".git", "pyvenv.cfg", "CACHEDIR.TAG"].iter().any(holds))
}
