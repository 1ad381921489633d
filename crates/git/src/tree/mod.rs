//! The files under audit: what they hold now, and how that differs from an earlier state.

mod base;
mod changes;
mod memo;
mod snapshot;
mod text;

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::WorkTree;
use ccaudit_sys::files::real_path;

pub use base::Base;
pub use changes::Change;
pub use changes::Changes;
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
}

impl Tree {
    /// Nothing is listed or read until it is needed.
    pub fn new(root: &Path, cache_dir: Option<&Path>) -> Self {
        let root = real_path(root);
        let git = WorkTree::owning(&root);
        let top = git.as_ref().map_or(&root, |git| &git.top).clone();
        Self { top, root, git, cache_dir: cache_dir.map(Path::to_owned), latest: RefCell::default() }
    }

    /// Changes whenever a file does.
    pub fn digest(&self) -> io::Result<String> {
        Ok(self.snapshot()?.digest(|_| true))
    }

    /// The files may have changed since they were last looked at.
    pub fn forget(&self) {
        self.latest.take();
    }

    pub fn snapshot(&self) -> io::Result<Rc<Snapshot>> {
        let mut latest = self.latest.borrow_mut();
        let snapshot = latest.take().map_or_else(|| Snapshot::take(self).map(Rc::new), Ok)?;
        Ok(latest.insert(snapshot).clone())
    }

    /// The way from the top to the project's root: empty, or ending in `/`.
    pub fn root_prefix(&self) -> String {
        let below = self.root.strip_prefix(&self.top).unwrap_or(Path::new(""));
        below.iter().map(|part| format!("{}/", part.display())).collect()
    }

    fn memo_file(&self, kind: &str) -> Option<PathBuf> {
        let name = ccaudit_sys::hash::of(self.top.as_os_str().as_encoded_bytes());
        Some(self.cache_dir.as_ref()?.join(format!("files/{name:.32}.{kind}")))
    }
}
