//! The guard's only access to the disk and to git. It is a trait so that tests can use a made-up machine.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::time::SystemTime;

pub use ccaudit_git::{NewText, Status, Uncommitted};

use ccaudit_sys::encoding::{decode, is_utf16};
use ccaudit_sys::files::{native_form, open_regular, posix_form, real_path};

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
    /// When the file was created or last changed, whichever is earlier.
    pub made: Option<SystemTime>,
    pub is_compiled_program: bool,
}

/// The disk and git. Paths are absolute, and in the form that [`posix_path`] gives.
pub trait World: Sync {
    /// The path with its links resolved, as far as it exists.
    fn real_path(&self, path: &str) -> String;
    fn kind(&self, path: &str) -> Option<FileKind>;
    /// The text of a regular file. `None` if it is missing, too large, or something else, such as a named pipe.
    fn read(&self, path: &str) -> Option<String>;
    /// Like `read`, but `None` for a file of more than `max_bytes`, such as a compiled program.
    fn read_small(&self, path: &str, max_bytes: usize) -> Option<String> {
        self.read(path).filter(|text| text.len() <= max_bytes)
    }
    /// Up to `max_bytes` from the start of a regular file. `None` if it is missing, unreadable, or something else.
    fn read_start(&self, path: &str, max_bytes: usize) -> Option<Vec<u8>> {
        self.read(path).map(|text| text.as_bytes()[..text.len().min(max_bytes)].to_vec())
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

    /// `None` for anything that is neither a file nor a folder, such as a link.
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
            .map(|metadata| if metadata.is_dir() { FileKind::Folder } else { FileKind::File })
    }

    fn read(&self, path: &str) -> Option<String> {
        self.read_small(path, MAX_CONTENT_BYTES)
    }

    fn read_small(&self, path: &str, max_bytes: usize) -> Option<String> {
        let path = native_form(path);
        let metadata = fs::metadata(&path).ok()?;
        // Opening a named pipe would hang the hook.
        if !metadata.is_file() || metadata.len() > max_bytes as u64 {
            return None;
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        // The file may still be growing.
        fs::File::open(&path).ok()?.take(max_bytes as u64).read_to_end(&mut bytes).ok()?;
        Some(if is_utf16(&bytes) { decode(&bytes) } else { String::from_utf8_lossy(&bytes).into_owned() })
    }

    fn read_start(&self, path: &str, max_bytes: usize) -> Option<Vec<u8>> {
        let mut bytes = Vec::with_capacity(max_bytes);
        open_regular(&native_form(path)).ok()?.take(max_bytes as u64).read_to_end(&mut bytes).ok()?;
        Some(bytes)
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
        Some(found.map(|file| Uncommitted { path: posix_form(&file.path).into_owned(), ..file }).collect())
    }

    fn has_own_commits(&self, folder: &str, branch: &str) -> Option<bool> {
        ccaudit_git::has_own_commits(&native_form(folder), branch)
    }

    fn facts(&self, path: &str) -> Option<FileFacts> {
        let path = native_form(path);
        let metadata =
            fs::symlink_metadata(&path).ok().filter(|metadata| metadata.is_dir() || metadata.is_file())?;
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
    paths.iter().map(|path| native_form(path).to_string_lossy().into_owned()).collect()
}

/// Whether a file begins as a program for Linux or macOS does.
fn starts_as_program(path: &Path) -> bool {
    let mut start = [0; 4];
    fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && matches!(&start, b"\x7fELF" | b"\xcf\xfa\xed\xfe" | b"\xca\xfe\xba\xbe")
}

/// A path in the form that the guard uses on every system: `C:\Users` becomes `/c/Users`.
pub fn posix_path(path: &Path) -> String {
    posix_form(&path.to_string_lossy()).into_owned()
}
