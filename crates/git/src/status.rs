//! What a work tree holds that no commit does.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::WorkTree;
use crate::process::query;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Edited,
    Untracked,
    Ignored,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Uncommitted {
    /// An absolute path. A folder's ends in `/`.
    pub path: String,
    pub status: Status,
}

/// The uncommitted files within `paths`, or everywhere if there are none. A deleted file is left out, since it holds
/// nothing. `None` if git cannot say.
pub fn uncommitted(folder: &Path, paths: &[String], with_ignored: bool) -> Option<Vec<Uncommitted>> {
    let top = WorkTree::enclosing(folder).next()?.top;
    crate::check_ignore_file(&top).ok()?;
    let mut changes = status(&top, folder, paths, with_ignored)?;
    if with_ignored && !paths.is_empty() && has_old_status(folder) {
        let options = ["ls-files", "-z", "--full-name", "--others", "--ignored", "--exclude-standard", "--"];
        let listing = query(folder, options.into_iter().chain(paths.iter().map(String::as_str)))?;
        let ignored = listing
            .split_terminator('\0')
            .map(|path| Uncommitted { path: format!("{}/{path}", top.display()), status: Status::Ignored });
        let listed: HashSet<PathBuf> = changes.iter().map(|change| PathBuf::from(&change.path)).collect();
        let is_new =
            |change: &Uncommitted| !Path::new(&change.path).ancestors().any(|above| listed.contains(above));
        changes.extend(status(&top, folder, paths, false)?.into_iter().chain(ignored).filter(is_new));
    }
    Some(changes)
}

/// With `--ignored=matching`, the status of git 2.25 says nothing of a path inside an untracked or ignored folder.
/// Git reworked that search up to 2.32.
fn has_old_status(folder: &Path) -> bool {
    static IS_OLD: OnceLock<bool> = OnceLock::new();
    *IS_OLD.get_or_init(|| crate::health::version(folder).is_ok_and(|version| version < (2, 32)))
}

fn status(top: &Path, folder: &Path, paths: &[String], with_ignored: bool) -> Option<Vec<Uncommitted>> {
    let ignored = if with_ignored { "--ignored=matching" } else { "--ignored=no" };
    let options = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", ignored, "--"];
    let listing = query(folder, options.into_iter().chain(paths.iter().map(String::as_str)))?;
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
    let commit = query(folder, ["rev-list", "-1", "--ignore-missing", &own].into_iter().chain(others))?;
    Some(!commit.is_empty())
}

/// Whether git tracks any file at or below `path`. `None` if it cannot say.
pub fn tracks_files_in(path: &Path) -> Option<bool> {
    let Some(tree) = WorkTree::enclosing(path).next() else { return Some(false) };
    Some(!query(&tree.top, ["ls-files", "--", &path.to_string_lossy()])?.is_empty())
}
