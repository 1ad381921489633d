//! Gives the `detect` crate access to the project's files.

use std::path::Path;

use ccaudit_config::{Problem, Source};
use ccaudit_detect::{Detection, Disk};

use crate::output::print_warning;

/// Limits on the search. Manifests are near the top, and `init` may be run in a folder as large as a home folder.
const MAX_DEPTH: usize = 8;
const MAX_FILES: usize = 500_000;

struct Folder<'a>(&'a Path);

impl Disk for Folder<'_> {
    fn read(&self, path: &str) -> Option<Result<Source, Problem>> {
        self.exists(path).then(|| Source::read(&self.0.join(path)))
    }

    fn exists(&self, path: &str) -> bool {
        self.0.join(path).exists()
    }

    fn is_on_path(&self, program: &str) -> bool {
        which::which(program).is_ok()
    }
}

pub(super) fn detect(root: &Path) -> Detection {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false).require_git(false).max_depth(Some(MAX_DEPTH));
    let ignore_errors = ccaudit_git::filter_walk(&mut walk, &[root], &[], |entry| !is_foreign(entry));
    let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    let paths = files
        .take(MAX_FILES)
        .filter_map(|entry| Some(ccaudit_git::slashed(entry.path().strip_prefix(root).ok()?).to_string()));
    let paths = paths.collect();
    for error in ignore_errors.try_iter() {
        print_warning(&format!("some checks may be missing or wrong: {error}"));
    }
    ccaudit_detect::detect(paths, &Folder(root))
}

/// Whether a folder holds installed packages, another repository, a Python environment or a cache. These are skipped
/// even if git does not ignore them.
fn is_foreign(entry: &ignore::DirEntry) -> bool {
    let holds = |name: &&str| entry.path().join(name).exists();
    entry.file_type().is_some_and(|kind| kind.is_dir())
        && ([".git", ".ccaudit", "node_modules"].iter().any(|name| entry.file_name() == *name)
            || [".git", "pyvenv.cfg", "CACHEDIR.TAG"].iter().any(holds))
}
