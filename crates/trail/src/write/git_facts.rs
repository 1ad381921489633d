//! What an entry says of the repository in which it happened.

use std::path::{Path, PathBuf};

use ccaudit_git::{Error, WorkTree};
use ccaudit_sys::files;

use crate::entry::{Commit, Git};

#[derive(Default)]
pub(super) struct GitFacts {
    pub(super) git: Option<Git>,
    /// The top of the work tree, if git refuses it because another user owns it.
    pub(super) refused_tree: Option<PathBuf>,
}

impl GitFacts {
    pub(super) fn of(cwd: &Path, cache_dir: Option<&Path>) -> Self {
        let Some(tree) = WorkTree::enclosing(&files::real_path(cwd)).next() else { return Self::default() };
        let (last_commit, refused_tree) =
            match tree.last_commit(cache_dir.map(|it| it.join("commits")).as_deref()) {
                Ok(commit) => {
                    let commit = commit.map(|it| Commit {
                        hash: it.hash,
                        subject: it.subject,
                        author: it.author,
                        date: it.date,
                    });
                    (commit, None)
                }
                // Plain files name the branch and the commit, and reading them runs nothing.
                Err(Error::Refused(_)) if tree.is_refused_for_its_owner() => (
                    tree.head_from_files().map(|hash| Commit { hash, ..Commit::default() }),
                    Some(tree.top.clone()),
                ),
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
