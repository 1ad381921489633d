//! Finds the branch and the last commit for an entry's `git` key.

use std::path::{Path, PathBuf};

use ccaudit_git::{Error, WorkTree};
use ccaudit_sys::files;

use crate::entry::{Commit, Git};

#[derive(Default)]
pub(super) struct GitInfo {
    pub(super) git: Option<Git>,
    /// The top of the work tree, if git refuses it because another user owns it.
    pub(super) refused_tree: Option<PathBuf>,
}

impl GitInfo {
    pub(super) fn of(cwd: &Path, cache_dir: Option<&Path>) -> Self {
        let Some(tree) = WorkTree::enclosing(&files::real_path(cwd)).next() else { return Self::default() };
        let commit_cache = cache_dir.map(|dir| dir.join("commits"));
        let (last_commit, refused_tree) = match tree.last_commit(commit_cache.as_deref()) {
            Ok(Some(ccaudit_git::Commit { hash, subject, author, date })) => {
                (Some(Commit { hash, subject, author, date }), None)
            }
            Ok(None) => (None, None),
            // Plain files name the branch and the commit, and reading them runs none of the repository's programs.
            Err(Error::Refused(_)) if tree.is_refused_for_its_owner() => {
                let commit = tree.head_from_files().map(|hash| Commit { hash, ..Commit::default() });
                (commit, Some(tree.top.clone()))
            }
            Err(_) => return Self::default(),
        };
        let worktree_name = tree.top.file_name().filter(|_| tree.is_linked()).unwrap_or_default();
        let git = Git {
            branch: last_commit.is_some().then(|| tree.branch().unwrap_or_else(|| "HEAD".to_owned())),
            last_commit,
            worktree_name: worktree_name.to_string_lossy().into_owned(),
        };
        Self { git: Some(git), refused_tree }
    }
}
