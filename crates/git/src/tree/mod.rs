//! The files under audit: what they hold now, and how that differs from an earlier state.

mod base;
mod changes;
mod earlier_text;
mod id_cache;
mod path;
mod snapshot;
mod text;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::committed_files::CommittedFile;
use crate::{Result, WorkTree};
use ccaudit_sys::files::real_path;

pub use base::{Base, Version};
pub use changes::Change;
pub use changes::Changes;
pub use path::TreePath;
pub use snapshot::{File, Snapshot, slashed};
pub use text::read_text;

/// The work tree that holds a project or, outside git, the project's own folder.
pub struct Tree {
    pub top: PathBuf,
    /// The project's root.
    pub root: PathBuf,
    pub git: Option<WorkTree>,
    cache_dir: Option<PathBuf>,
    latest: RefCell<Option<Rc<Snapshot>>>,
    /// The files of each commit that has been listed, sorted by path.
    listings: RefCell<HashMap<String, Rc<[CommittedFile]>>>,
}

impl Tree {
    /// Nothing is listed or read until it is needed.
    pub fn new(root: &Path, cache_dir: Option<&Path>) -> Self {
        let root = real_path(root);
        let git = WorkTree::owning(&root);
        let top = git.as_ref().map_or(&root, |git| &git.top).clone();
        Self {
            top,
            root,
            git,
            cache_dir: cache_dir.map(Path::to_owned),
            latest: RefCell::default(),
            listings: RefCell::default(),
        }
    }

    /// A hash that changes whenever a file does.
    pub fn digest(&self) -> Result<String> {
        Ok(self.snapshot()?.digest(|_| true))
    }

    /// Drops the cached snapshot. Call this when the files may have changed.
    pub fn forget(&self) {
        self.latest.take();
    }

    /// The files as they were at the first call, or at the first since [`Self::forget`].
    pub fn snapshot(&self) -> Result<Rc<Snapshot>> {
        let mut latest = self.latest.borrow_mut();
        let snapshot = latest.take().map_or_else(|| Snapshot::take(self).map(Rc::new), Ok)?;
        Ok(latest.insert(snapshot).clone())
    }

    /// The path from the top to the project's root: empty, or ending in `/`.
    pub fn root_prefix(&self) -> String {
        let below = self.root.strip_prefix(&self.top).unwrap_or(Path::new(""));
        below.iter().map(|part| format!("{}/", part.display())).collect()
    }

    pub fn cache_dir(&self) -> Option<&Path> {
        self.cache_dir.as_deref()
    }

    fn cache_file(&self, kind: &str) -> Option<PathBuf> {
        let name = ccaudit_sys::hash::of(self.top.as_os_str().as_encoded_bytes());
        Some(self.cache_dir.as_ref()?.join(format!("files/{name:.32}.{kind}")))
    }
}

/// The result of a scoped thread, or its panic again.
fn join_thread<T>(thread: std::thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
