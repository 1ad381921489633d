//! Compares a linked worktree under audit with the repository's other checkouts.

use std::io::Read;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::Context;

/// Files of one size are compared only this far, so that a huge one costs no time.
const MAX_COMPARED_BYTES: u64 = 16 << 20;

pub(super) struct Worktree {
    pub(super) top: PathBuf,
    /// The main checkout and the other linked worktrees.
    pub(super) others: Vec<PathBuf>,
}

impl Worktree {
    /// `None` unless the tree under audit is a linked worktree or a temporary copy.
    pub(super) fn of(context: &Context) -> Option<Self> {
        let git = context.tree.git.as_ref()?;
        let others = match context.project.copied_tree() {
            Some(original) => original.work_trees().into_iter().map(|tree| tree.top).collect(),
            None => ccaudit_git::other_checkouts(git),
        };
        (!others.is_empty()).then(|| Self { top: git.top.clone(), others })
    }

    /// The place in this worktree of a real path in another checkout. One checkout may lie inside another.
    pub(super) fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        let holders = self.others.iter().chain([&self.top]).filter(|top| path.starts_with(top));
        let holder = holders.max_by_key(|top| top.as_os_str().len()).filter(|top| **top != self.top)?;
        Some(self.top.components().chain(path.strip_prefix(holder).ok()?.components()).collect())
    }

    /// Whether it matters to this run that `foreign`, a path in another checkout, is loaded in place of its
    /// counterpart: some file under audit there, other than a document or a test, is not the same in the two.
    pub(super) fn differs_from(&self, foreign: &Path, context: &Context) -> bool {
        let Some(own) = self.counterpart(foreign) else { return false };
        let differs = |path: &[u8]| {
            let file = self.top.join(path.to_path_lossy());
            let Ok(below) = file.strip_prefix(&own) else { return false };
            let other: PathBuf = foreign.components().chain(below.components()).collect();
            may_be_imported(below) && content(&file) != content(&other)
        };
        match context.changes {
            Some(changes) => changes.files.iter().any(|change| differs(&change.path)),
            None => match context.tree.snapshot() {
                Ok(snapshot) => snapshot.files.iter().any(|file| differs(&file.path)),
                Err(_) => true,
            },
        }
    }
}

fn may_be_imported(path: &Path) -> bool {
    let is_aside =
        [".ccaudit", ".claude", "tests", "test", "__tests__"].iter().any(|folder| path.starts_with(folder));
    !is_aside && path.extension().is_none_or(|ending| ending != "md" && ending != "rst")
}

/// A regular file's size and first bytes.
fn content(file: &Path) -> Option<(u64, Vec<u8>)> {
    let size = file.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
    let mut bytes = Vec::new();
    std::fs::File::open(file).ok()?.take(MAX_COMPARED_BYTES).read_to_end(&mut bytes).ok()?;
    Some((size, bytes))
}
