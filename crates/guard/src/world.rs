//! All that the guard asks of the disk and git. It asks only when a rule needs the answer.

use std::fs;
use std::path::Path;

pub use ccaudit_git::{Status, Uncommitted};

use ccaudit_sys::files::{native_form, posix_form, real_path};

use crate::limits::MAX_CONTENT_BYTES;

/// A wildcard is matched against this many names in a folder, at most.
const MAX_LISTED: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
}

/// Paths are absolute, and [spelt] as in a POSIX shell.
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
    /// Whether the branch has commits that no other branch, tag or remote has. `HEAD` is a detached one.
    fn has_own_commits(&self, folder: &str, branch: &str) -> bool;
}

/// The real disk, and the real git.
pub struct Machine;

impl World for Machine {
    fn real_path(&self, path: &str) -> String {
        let native = native_form(path);
        // On Windows, `/etc` and the like are Git Bash's own, and on no drive.
        if native.is_absolute() { spelt(&real_path(&native)) } else { path.to_owned() }
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        fs::metadata(native_form(path))
            .ok()
            .map(|it| if it.is_dir() { FileKind::Folder } else { FileKind::File })
    }

    fn read(&self, path: &str) -> Option<String> {
        fs::metadata(native_form(path))
            .ok()
            .filter(|it| it.is_file() && it.len() <= MAX_CONTENT_BYTES as u64)?;
        Some(String::from_utf8_lossy(&fs::read(native_form(path)).ok()?).into_owned())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let items = fs::read_dir(native_form(folder)).into_iter().flatten().flatten().take(MAX_LISTED);
        items.map(|item| item.file_name().to_string_lossy().into_owned()).collect()
    }

    fn work_tree(&self, path: &str) -> Option<String> {
        Some(spelt(&ccaudit_git::WorkTree::enclosing(&native_form(path)).next()?.top))
    }

    fn branch(&self, folder: &str) -> Option<String> {
        ccaudit_git::WorkTree::enclosing(&native_form(folder)).next()?.branch()
    }

    fn uncommitted(&self, folder: &str, paths: &[String], with_ignored: bool) -> Option<Vec<Uncommitted>> {
        let paths: Vec<String> =
            paths.iter().map(|it| native_form(it).to_string_lossy().into_owned()).collect();
        let found = ccaudit_git::uncommitted(&native_form(folder), &paths, with_ignored)?.into_iter();
        Some(found.map(|it| Uncommitted { path: posix_form(&it.path).into_owned(), ..it }).collect())
    }

    fn has_own_commits(&self, folder: &str, branch: &str) -> bool {
        ccaudit_git::has_own_commits(&native_form(folder), branch)
    }
}

/// A path as the guard takes it, on any system.
pub fn spelt(path: &Path) -> String {
    posix_form(&path.to_string_lossy()).into_owned()
}
