//! All that the guard asks of the disk and git. It asks only when a rule needs the answer.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::time::SystemTime;

pub use ccaudit_git::{NewText, Status, Uncommitted};

use ccaudit_sys::files::{native_form, posix_form, real_path};

use crate::limits::MAX_CONTENT_BYTES;

/// A wildcard is matched against this many names in a folder, at most.
pub(crate) const MAX_LISTED: usize = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
}

#[derive(Clone, Copy, Debug)]
pub struct FileFacts {
    pub kind: FileKind,
    pub bytes: u64,
    /// The earlier of its birth and its last change.
    pub made: Option<SystemTime>,
    pub is_compiled_program: bool,
}

/// Paths are absolute, and [written](posix_path) as in a POSIX shell.
pub trait World {
    /// With links resolved, as far as the path exists.
    fn real_path(&self, path: &str) -> String;
    fn kind(&self, path: &str) -> Option<FileKind>;
    fn read(&self, path: &str) -> Option<String>;
    /// `None` also for a file of more than `max_bytes`, such as a compiled program.
    fn read_small(&self, path: &str, max_bytes: usize) -> Option<String> {
        self.read(path).filter(|text| text.len() <= max_bytes)
    }
    fn list(&self, folder: &str) -> Vec<String>;
    /// The top of the git work tree that holds the path.
    fn work_tree(&self, path: &str) -> Option<String>;
    fn branch(&self, folder: &str) -> Option<String>;
    /// `None` if git cannot say.
    fn uncommitted(&self, folder: &str, paths: &[String], with_ignored: bool) -> Option<Vec<Uncommitted>>;
    /// Whether the branch has commits that no other branch, tag or remote has. `HEAD` is a detached one.
    /// `None` if git cannot say.
    fn has_own_commits(&self, folder: &str, branch: &str) -> Option<bool>;

    /// `None` for what holds nothing of its own, such as a link.
    fn facts(&self, path: &str) -> Option<FileFacts> {
        Some(FileFacts { kind: self.kind(path)?, bytes: 1, made: None, is_compiled_program: false })
    }

    /// `None` if git cannot say.
    fn tracks_files_in(&self, _folder: &str) -> Option<bool> {
        None
    }

    fn git_setting(&self, _folder: &str, _key: &str) -> Option<String> {
        None
    }

    /// Each file, with the lines that are added to it. `None` if git cannot say.
    fn new_text(&self, _folder: &str, _which: NewText) -> Option<Vec<(String, String)>> {
        Some(Vec::new())
    }

    /// The files within `paths` that `git add` would start to track. `None` if git cannot say.
    fn new_files(&self, _top: &str, _paths: &[String], _with_ignored: bool) -> Option<Vec<String>> {
        Some(Vec::new())
    }

    /// Whether the `remote` branch has commits by someone else that `local` lacks. `None` if git cannot say.
    fn lacks_commits_of_others(&self, _folder: &str, _local: &str, _remote: &str) -> Option<bool> {
        Some(false)
    }
}

/// The real disk, and the real git.
pub struct Machine;

impl World for Machine {
    fn real_path(&self, path: &str) -> String {
        let native = native_form(path);
        // On Windows, `/etc` and the like are Git Bash's own, and on no drive.
        if native.is_absolute() { posix_path(&real_path(&native)) } else { path.to_owned() }
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        fs::metadata(native_form(path))
            .ok()
            .map(|it| if it.is_dir() { FileKind::Folder } else { FileKind::File })
    }

    fn read(&self, path: &str) -> Option<String> {
        self.read_small(path, MAX_CONTENT_BYTES)
    }

    fn read_small(&self, path: &str, max_bytes: usize) -> Option<String> {
        fs::metadata(native_form(path)).ok().filter(|it| it.is_file() && it.len() <= max_bytes as u64)?;
        Some(String::from_utf8_lossy(&fs::read(native_form(path)).ok()?).into_owned())
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let items = fs::read_dir(native_form(folder)).into_iter().flatten().flatten().take(MAX_LISTED);
        items.map(|item| item.file_name().to_string_lossy().into_owned()).collect()
    }

    fn work_tree(&self, path: &str) -> Option<String> {
        Some(posix_path(&ccaudit_git::WorkTree::enclosing(&native_form(path)).next()?.top))
    }

    fn branch(&self, folder: &str) -> Option<String> {
        ccaudit_git::WorkTree::enclosing(&native_form(folder)).next()?.branch()
    }

    fn uncommitted(&self, folder: &str, paths: &[String], with_ignored: bool) -> Option<Vec<Uncommitted>> {
        let found =
            ccaudit_git::uncommitted(&native_form(folder), &native_paths(paths), with_ignored)?.into_iter();
        Some(found.map(|it| Uncommitted { path: posix_form(&it.path).into_owned(), ..it }).collect())
    }

    fn has_own_commits(&self, folder: &str, branch: &str) -> Option<bool> {
        ccaudit_git::has_own_commits(&native_form(folder), branch)
    }

    fn facts(&self, path: &str) -> Option<FileFacts> {
        let path = native_form(path);
        let metadata = fs::symlink_metadata(&path).ok().filter(|it| it.is_dir() || it.is_file())?;
        Some(FileFacts {
            kind: if metadata.is_dir() { FileKind::Folder } else { FileKind::File },
            bytes: metadata.len(),
            made: [metadata.created(), metadata.modified()].into_iter().flatten().min(),
            is_compiled_program: metadata.is_file() && path.extension().is_none() && starts_as_program(&path),
        })
    }

    fn tracks_files_in(&self, folder: &str) -> Option<bool> {
        ccaudit_git::tracks_files_in(&native_form(folder))
    }

    fn git_setting(&self, folder: &str, key: &str) -> Option<String> {
        ccaudit_git::setting(&native_form(folder), key)
    }

    fn new_text(&self, folder: &str, which: NewText) -> Option<Vec<(String, String)>> {
        let texts = match which {
            NewText::Unstaged(paths) => {
                ccaudit_git::new_text(&native_form(folder), NewText::Unstaged(&native_paths(paths)))
            }
            other => ccaudit_git::new_text(&native_form(folder), other),
        };
        Some(texts?.into_iter().map(|(file, text)| (posix_form(&file).into_owned(), text)).collect())
    }

    fn new_files(&self, top: &str, paths: &[String], with_ignored: bool) -> Option<Vec<String>> {
        let files = ccaudit_git::new_files(&native_form(top), &native_paths(paths), with_ignored);
        Some(files?.iter().map(|file| posix_form(file).into_owned()).collect())
    }

    fn lacks_commits_of_others(&self, folder: &str, local: &str, remote: &str) -> Option<bool> {
        ccaudit_git::lacks_commits_of_others(&native_form(folder), local, remote)
    }
}

fn native_paths(paths: &[String]) -> Vec<String> {
    paths.iter().map(|it| native_form(it).to_string_lossy().into_owned()).collect()
}

/// Whether a file begins as a program for Linux or macOS does.
fn starts_as_program(path: &Path) -> bool {
    let mut start = [0; 4];
    fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(&start, b"\x7fELF" | b"\xcf\xfa\xed\xfe" | b"\xca\xfe\xba\xbe")
}

/// A path as the guard takes it, on any system.
pub fn posix_path(path: &Path) -> String {
    posix_form(&path.to_string_lossy()).into_owned()
}
