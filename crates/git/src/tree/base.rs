//! An earlier state of the files: a commit, and how the work tree differed from it.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::text::read_text;
use super::{File, Tree, TreePath};
use crate::{Error, ObjectId, Result};

/// The text of uncommitted files is kept for diffs, up to this much in all.
const MAX_KEPT_BYTES: usize = 8 << 20;

/// The state that changes are measured from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Base {
    pub commit: Option<String>,
    /// The files that differed from the commit. `None` for one that had been deleted.
    pub uncommitted: BTreeMap<TreePath, Option<Version>>,
}

/// What one file held at some time.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Version {
    pub id: ObjectId,
    pub is_executable: bool,
    /// The text of content that git does not have, unless it is binary or too large to keep.
    pub text: Option<String>,
}

impl Version {
    /// A file's present version, without its text.
    pub fn of(file: &File) -> Self {
        Self { id: file.id, is_executable: file.is_executable, text: None }
    }
}

impl Base {
    pub fn at(commit: Option<String>) -> Self {
        Self { commit, uncommitted: BTreeMap::new() }
    }

    /// HEAD or, with a `reference`, where HEAD parted from it.
    pub fn committed(tree: &Tree, reference: Option<&str>) -> Result<Self> {
        let git = tree.git.as_ref().ok_or(Error::NoRepository)?;
        let Some(reference) = reference else { return Ok(Self::at(git.head()?)) };
        let cause = match git.merge_base(reference) {
            Ok(commit) => return Ok(Self::at(Some(commit))),
            Err(Error::Refused(stderr)) if stderr.is_empty() => "they share no commit".to_owned(),
            Err(error) => error.to_string(),
        };
        Err(Error::NoMergeBase { reference: reference.to_owned(), cause })
    }

    /// The files as they are, uncommitted changes included. Each text passes through `redact` before it is
    /// kept; one that `earlier` has kept already is not read again.
    pub fn now(tree: &Tree, earlier: &Self, redact: impl Fn(&mut String)) -> Result<Self> {
        let head = if tree.git.is_some() { Self::committed(tree, None)? } else { Self::default() };
        let (changes, snapshot) = (tree.changes(head)?, tree.snapshot()?);
        let mut base = Self::at(changes.base.commit);
        let mut room = MAX_KEPT_BYTES;
        for change in changes.files {
            let path = TreePath(change.path);
            let Some(file) = snapshot.get(&path.0) else {
                base.uncommitted.insert(path, None);
                continue;
            };
            let mut text = None;
            if let Some(Some(known)) = earlier.uncommitted.get(&path)
                && known.id == file.id
            {
                text.clone_from(&known.text);
            } else if room > 0 {
                text = read_text(&tree.top.join(file.path.to_path_lossy()));
                if let Some(text) = &mut text {
                    redact(text);
                }
            }
            room = room.saturating_sub(text.as_ref().map_or(0, String::len));
            base.uncommitted
                .insert(path, Some(Version { id: file.id, is_executable: file.is_executable, text }));
        }
        Ok(base)
    }
}
