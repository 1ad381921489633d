//! One project's checkpoints on the disk. Projects share nothing, so damage to one store harms no other.
//!
//! ```text
//! lock        held by whoever writes
//! calls       the calls since the last checkpoint
//! index       the project as the last checkpoint saw it
//! sessions/   each session's current turn
//! turns/      the history, a file for each turn
//! objects/    files' contents, each named by its hash
//! usage       the size of `objects/`
//! ```

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use ccaudit_git::WorkTree;
use ccaudit_sys::files;

use crate::objects::Objects;
use crate::{FilePath, Settings, State};

/// The format's version. Each has its own folder, so that two releases never write to the same files.
const FORMAT: &str = "1";
/// Longer than a scan may take, and shorter than an agent waits for a hook.
const LOCK_PATIENCE: Duration = Duration::from_secs(18);

#[derive(Clone, Debug)]
pub struct Store {
    pub(crate) dir: PathBuf,
    /// With no link in it.
    pub project: PathBuf,
    home: Option<PathBuf>,
    /// Finds ccaudit's own folders, which may lie in the project. Only a scan needs them.
    own_dirs: fn() -> Vec<PathBuf>,
    /// From when the agent has been waiting for this process.
    pub(crate) opened: Instant,
}

/// The store, while this process alone may write to it.
pub(crate) struct Locked<'a> {
    pub(crate) store: &'a Store,
    _lock: std::fs::File,
}

impl Store {
    /// `stores` is the folder for all projects' stores, and lies within `own_dirs`. Nothing is read or made yet.
    pub fn new(
        stores: &Path,
        project: PathBuf,
        home: Option<PathBuf>,
        own_dirs: fn() -> Vec<PathBuf>,
    ) -> Self {
        let name = ccaudit_sys::hash::of(project.as_os_str().as_encoded_bytes());
        Self { dir: stores.join(FORMAT).join(&name[..16]), project, home, own_dirs, opened: Instant::now() }
    }

    pub fn exists(&self) -> bool {
        self.dir.join("turns").exists()
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The stored form of an absolute path. A link at its end stands for itself.
    pub fn path_of(&self, path: &Path) -> FilePath {
        let real = match path.parent().zip(path.file_name()) {
            Some((folder, name)) => files::real_path(folder).join(name),
            None => files::real_path(path),
        };
        FilePath::new(&self.project, &real)
    }

    /// A file's bytes or a link's target, at one time. It is empty for anything else.
    pub fn read(&self, state: &State) -> io::Result<Vec<u8>> {
        let Some((id, _)) = state.saved() else {
            return match (state, state.left_out()) {
                (_, Some(reason)) => Err(io::Error::other(format!("it was not saved ({reason})"))),
                (State::Link(target), _) => Ok(target.as_bytes().to_vec()),
                _ => Ok(Vec::new()),
            };
        };
        let mut bytes = std::fs::read(Objects::file(&self.dir, id)).ok();
        if let Some(tree) = self.work_tree().filter(|_| bytes.is_none()) {
            let take = |_, content: &mut dyn Read| content.read_to_end(bytes.insert(Vec::new())).map(drop);
            tree.read_blobs(&[id.0], take).map_err(io::Error::other)?;
        }
        let is_whole = |bytes: &Vec<u8>| {
            ccaudit_git::blob_id(bytes.as_bytes(), bytes.len() as u64).is_ok_and(|found| found == id.0)
        };
        bytes.filter(is_whole).ok_or_else(|| io::Error::other("its saved copy is gone or damaged"))
    }

    /// As [`Self::read`] for each, with at most one start of git. `None` for what cannot be read.
    pub fn read_all(&self, states: &[&State]) -> Vec<Option<Vec<u8>>> {
        let left_to_git =
            |state: &State| Some(state.saved()?.0).filter(|id| !Objects::file(&self.dir, *id).exists());
        let ids: Vec<_> = states.iter().filter_map(|state| Some(left_to_git(state)?.0)).collect();
        let mut from_git = std::collections::HashMap::new();
        if let Some(tree) = self.work_tree().filter(|_| !ids.is_empty()) {
            let _ = tree.read_blobs(&ids, |id, content| {
                let mut bytes = Vec::new();
                content.read_to_end(&mut bytes).map(|_| _ = from_git.insert(id, bytes))
            });
        }
        let read = |state: &&State| match left_to_git(state) {
            Some(id) => from_git.get(&id.0).cloned(),
            None => self.read(state).ok(),
        };
        states.iter().map(read).collect()
    }

    pub(crate) fn work_tree(&self) -> Option<WorkTree> {
        WorkTree::at(&self.project)
    }

    /// Whether copying a folder would copy a home folder, or one that all users share, such as `/tmp`.
    pub(crate) fn holds_home(&self, folder: &Path) -> bool {
        const STICKY: u32 = 0o1000;
        folder.parent().is_none()
            || folder.metadata().is_ok_and(|metadata| files::mode_of(&metadata) & STICKY != 0)
                && WorkTree::at(folder).is_none()
            || self.home.as_ref().is_some_and(|home| files::real_path(home).starts_with(folder))
    }

    pub(crate) fn own_paths(&self) -> Vec<FilePath> {
        (self.own_dirs)().iter().map(|dir| FilePath::new(&self.project, &files::real_path(dir))).collect()
    }

    /// Waits for other writers, and makes the store if need be.
    pub(crate) fn lock(&self) -> io::Result<Locked<'_>> {
        let file = self.dir.join("lock");
        let lock = match files::lock_within(&file, LOCK_PATIENCE) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                files::create_private_dir(&self.dir)?;
                files::lock_within(&file, LOCK_PATIENCE)?
            }
            other => other?,
        };
        Ok(Locked { store: self, _lock: lock })
    }
}

impl Locked<'_> {
    pub(crate) fn objects(&self, settings: &Settings) -> io::Result<Objects> {
        Objects::open(&self.store.dir, settings)
    }

    /// Replaces a small file that can be lost without harm, and so is not synced.
    pub(crate) fn write_note(&self, file: &Path, note: &impl serde::Serialize) -> io::Result<()> {
        let staged = self.store.dir.join("note.tmp");
        files::create_private_dir(file.parent().unwrap_or(&self.store.dir))?;
        files::remove_if_present(&staged)?;
        files::write_private(&staged, &serde_json::to_vec(note)?)?;
        fs_err::rename(staged, file)
    }
}

/// `None` if the file is missing or damaged.
pub(crate) fn read_note<T: serde::de::DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&std::fs::read(file).ok()?).ok()
}
