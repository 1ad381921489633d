//! A path within a tree, in a form that can be stored.

use std::borrow::Borrow;
use std::fmt;

use bstr::{BString, ByteSlice, ByteVec};
use serde::{Deserialize, Serialize};

/// A path from the top of a tree, with `/`. It is stored as text with escapes, so that a name which is not
/// UTF-8 comes back as the same bytes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct TreePath(pub BString);

impl TreePath {
    /// The path, and then each folder above it.
    pub fn and_folders(&self) -> impl Iterator<Item = &[u8]> {
        let folders = self.0.rfind_iter("/").map(|slash| &self.0[..slash]);
        std::iter::once(&self.0[..]).chain(folders)
    }
}

impl From<String> for TreePath {
    fn from(escaped: String) -> Self {
        Self(Vec::unescape_bytes(escaped).into())
    }
}

impl From<TreePath> for String {
    fn from(path: TreePath) -> Self {
        path.0.escape_bytes().to_string()
    }
}

impl Borrow<[u8]> for TreePath {
    fn borrow(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for TreePath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
