//! What a work tree holds that no commit does.

use std::path::Path;

use crate::WorkTree;
use crate::ask::ask;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Edited,
    Untracked,
    Ignored,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uncommitted {
    /// Absolute. That of a folder ends in `/`.
    pub path: String,
    pub status: Status,
}

/// Within `paths`, or everywhere if there are none. A deleted file is left out, since it holds nothing.
/// `None` if git cannot say.
pub fn uncommitted(folder: &Path, paths: &[String], with_ignored: bool) -> Option<Vec<Uncommitted>> {
    let top = WorkTree::enclosing(folder).next()?.top;
    let ignored = if with_ignored { "--ignored=matching" } else { "--ignored=no" };
    let options = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", ignored, "--"];
    let listing = ask(folder, options.into_iter().chain(paths.iter().map(String::as_str)))?;
    let changes =
        listing.split('\0').filter_map(|entry| entry.split_at_checked(3)).filter_map(|(code, path)| {
            let status = match code.trim() {
                "D" => return None,
                "??" => Status::Untracked,
                "!!" => Status::Ignored,
                _ => Status::Edited,
            };
            Some(Uncommitted { path: format!("{}/{path}", top.display()), status })
        });
    Some(changes.collect())
}

/// Whether a branch has commits that no other branch, tag or remote has. `None` if git cannot say.
pub fn has_own_commits(folder: &Path, branch: &str) -> Option<bool> {
    if WorkTree::enclosing(folder).next().is_none() {
        return Some(false);
    }
    let own = if branch == "HEAD" { branch.to_owned() } else { format!("refs/heads/{branch}") };
    let exclusion = format!("--exclude={branch}");
    let others = ["--not", &exclusion, "--branches", "--tags", "--remotes", "--"];
    let commit = ask(folder, ["rev-list", "-1", "--ignore-missing", &own].into_iter().chain(others))?;
    Some(!commit.is_empty())
}

/// Whether git tracks any file at or below `path`. `None` if it cannot say.
pub fn tracks_files_in(path: &Path) -> Option<bool> {
    let Some(tree) = WorkTree::enclosing(path).next() else { return Some(false) };
    Some(!ask(&tree.top, ["ls-files", "--", &path.to_string_lossy()])?.is_empty())
}
