//! An earlier state of the files: a commit, and how the work tree differed from it.

use std::collections::BTreeMap;
use std::io;

use crate::{ObjectId, WorkTree};
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::Tree;
use super::text::read_text;

/// The text of dirty files is kept for diffs, up to this much in all.
const MAX_KEPT_BYTES: usize = 8 << 20;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Base {
    top: String,
    pub(super) commit: Option<String>,
    /// `None` for a file that had been deleted.
    pub(super) dirty: BTreeMap<String, Option<Dirty>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Dirty {
    pub(super) id: ObjectId,
    pub(super) is_executable: bool,
    pub(super) text: Option<String>,
}

impl Base {
    /// HEAD or, with a `reference`, where HEAD parted from it.
    pub fn committed(tree: &Tree, reference: Option<&str>) -> io::Result<Self> {
        let git = repository(tree)?;
        let commit = match reference {
            None => git.head()?,
            Some(reference) => Some(git.merge_base(reference).map_err(|error| {
                let cause = error.to_string();
                let cause = if cause == "git: " { "they share no commit" } else { &cause };
                io::Error::other(format!(
                    "cannot tell where HEAD parted from `{reference}` ({cause}); check the name, and in CI fetch the whole history"
                ))
            })?),
        };
        Ok(Self { commit, ..Self::default() })
    }

    /// The files as they are, uncommitted changes included.
    pub fn now(tree: &Tree) -> io::Result<Self> {
        let head = if tree.git.is_some() { Self::committed(tree, None)? } else { Self::default() };
        let (changes, snapshot, mut room) = (tree.changes(head)?, tree.snapshot()?, MAX_KEPT_BYTES);
        let dirty = changes.files.iter().map(|change| {
            let dirty = snapshot.get(&change.path).map(|file| {
                let text = (room > 0).then(|| read_text(&tree.top.join(file.path.to_path_lossy()))).flatten();
                room = room.saturating_sub(text.as_ref().map_or(0, String::len));
                Dirty { id: file.id, is_executable: file.is_executable, text }
            });
            (change.path.to_string(), dirty)
        });
        Ok(Self {
            top: tree.top.to_string_lossy().into_owned(),
            dirty: dirty.collect(),
            commit: changes.base.commit,
        })
    }

    /// A session may move to another work tree, which has none of the first one's dirty files.
    pub fn moved_to(self, tree: &Tree) -> io::Result<Self> {
        if self.top == tree.top.to_string_lossy() {
            Ok(self)
        } else {
            Self::committed(tree, self.commit.as_deref())
        }
    }
}

fn repository(tree: &Tree) -> io::Result<&WorkTree> {
    tree.git.as_ref().ok_or_else(|| io::Error::other("this is in no git repository; `git init` makes one"))
}
