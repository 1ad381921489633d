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

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use ccaudit_git::WorkTree;
use ccaudit_sys::files;

use crate::FilePath;

/// The format's version. Each has its own folder, so that two releases never write to the same files.
const FORMAT: &str = "1";
/// Longer than a scan may take, and shorter than an agent waits for a hook.
const LOCK_TIMEOUT: Duration = Duration::from_secs(18);

/// One project's checkpoints.
#[derive(Clone, Debug)]
pub struct Store {
    pub(crate) dir: PathBuf,
    /// The project's folder, with all links resolved.
    pub project: PathBuf,
    home: Option<PathBuf>,
    /// Finds ccaudit's own folders, which may lie in the project. Only a scan needs them.
    own_dirs: fn() -> Vec<PathBuf>,
    /// When this process opened the store. A scan's timeout counts from here.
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

    pub(crate) fn work_tree(&self) -> Option<WorkTree> {
        WorkTree::at(&self.project)
    }

    /// Whether copying a folder would copy a home folder, or one that all users share, such as `/tmp`.
    pub(crate) fn is_home_or_shared(&self, folder: &Path) -> bool {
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
        let lock = match files::lock_within(&file, LOCK_TIMEOUT) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                files::create_private_dir(&self.dir)?;
                files::lock_within(&file, LOCK_TIMEOUT)?
            }
            other => other?,
        };
        Ok(Locked { store: self, _lock: lock })
    }
}
