//! All that the guard asks of the disk and git. It asks only when a rule needs the answer.

use std::fs;
use std::path::Path;

pub use ccaudit_git::{Status, Uncommitted};

use crate::limits::MAX_CONTENT_BYTES;

/// A wildcard is matched against this many names in a folder, at most.
const MAX_LISTED: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
}

/// Paths are absolute.
pub trait World {
    /// With links resolved, as far as the path exists.
    fn real_path(&self, path: &str) -> String;
    fn kind(&self, path: &str) -> Option<FileKind>;
    fn read(&self, path: &str) -> Option<String>;
    fn list(&self, folder: &str) -> Vec<String>;
    /// The top of the git work tree that holds the path.
    fn work_tree(&self, path: &str) -> Option<String>;
    fn branch(&self, folder: &str) -> Option<String>;
    /// `None` if git cannot say.
    fn uncommitted(&self, folder: &str, paths: &[String], with_ignored: bool) -> Option<Vec<Uncommitted>>;
    /// Whether the branch has commits that no other branch, tag or remote has.
    fn has_own_commits(&self, folder: &str, branch: &str) -> bool;
}

/// The real disk, and the real git.
pub struct Machine;

impl World for Machine {
    fn real_path(&self, path: &str) -> String {
        ccaudit_sys::files::real_path(Path::new(path)).to_string_lossy().into_owned()
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        fs::metadata(path).ok().map(|it| if it.is_dir() { FileKind::Folder } else { FileKind::File })
    }

    fn read(&self, path: &str) -> Option<String> {
        fs::metadata(path).ok().filter(|it| it.is_file() && it.len() <= MAX_CONTENT_BYTES as u64)?;
        Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let items = fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_LISTED);
        items.map(|item| item.file_name().to_string_lossy().into_owned()).collect()
    }

    fn work_tree(&self, path: &str) -> Option<String> {
        Some(ccaudit_git::WorkTree::enclosing(Path::new(path)).next()?.top.to_string_lossy().into_owned())
    }

    fn branch(&self, folder: &str) -> Option<String> {
        ccaudit_git::WorkTree::enclosing(Path::new(folder)).next()?.branch()
    }

    fn uncommitted(&self, folder: &str, paths: &[String], with_ignored: bool) -> Option<Vec<Uncommitted>> {
        ccaudit_git::uncommitted(Path::new(folder), paths, with_ignored)
    }

    fn has_own_commits(&self, folder: &str, branch: &str) -> bool {
        ccaudit_git::has_own_commits(Path::new(folder), branch)
    }
}
