//! A file's path, as it is stored.

use std::borrow::Borrow;
use std::fmt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use percent_encoding::{percent_decode_str, percent_encode_byte};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A path relative to the project and with `/`, or an absolute one for a file outside it. The empty path is the
/// project's own folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FilePath(Box<[u8]>);

impl FilePath {
    /// `path` is absolute, and the folders on the way to it are not links.
    pub(crate) fn new(project: &Path, path: &Path) -> Self {
        match path.strip_prefix(project) {
            Ok(inside) => Self(Vec::from(ccaudit_git::slashed(inside)).into()),
            Err(_) if cfg!(windows) => Self(path.as_os_str().as_encoded_bytes().replace("\\", "/").into()),
            Err(_) => Self::verbatim(path),
        }
    }

    /// For a link's target, which is kept exactly as written.
    pub(crate) fn verbatim(path: &Path) -> Self {
        Self(path.as_os_str().as_encoded_bytes().into())
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn to_path(&self) -> PathBuf {
        self.0.to_path_lossy().into_owned()
    }

    /// Where the file is on the disk.
    pub fn within(&self, project: &Path) -> PathBuf {
        project.join(self.0.to_path_lossy())
    }

    pub fn is_outside_project(&self) -> bool {
        self.0.to_path_lossy().is_absolute()
    }

    pub(crate) fn name(&self) -> &[u8] {
        self.0.rsplit_str("/").next().unwrap_or_default()
    }

    pub(crate) fn child(&self, name: &[u8]) -> Self {
        let separator: &[u8] = if self.0.is_empty() { b"" } else { b"/" };
        Self([&self.0, separator, name].concat().into())
    }

    pub(crate) fn with_suffix(&self, suffix: &str) -> Self {
        Self([&self.0, suffix.as_bytes()].concat().into())
    }

    pub(crate) fn without_suffix(&self, suffix: &str) -> Option<Self> {
        self.0.strip_suffix(suffix.as_bytes()).map(|rest| Self(rest.into()))
    }

    /// The folders above this path, nearest first, without the project's own.
    pub(crate) fn ancestors(&self) -> impl Iterator<Item = &[u8]> {
        self.0.rfind_iter("/").filter(|end| *end > 0).map(|end| &self.0[..end])
    }

    /// Whether this path is `folder`, or lies anywhere below it.
    pub fn is_under(&self, folder: &Self) -> bool {
        if folder.0.is_empty() {
            return !self.is_outside_project();
        }
        self.0.strip_prefix(&*folder.0).is_some_and(|rest| rest.is_empty() || rest.starts_with(b"/"))
    }
}

impl Borrow<[u8]> for FilePath {
    fn borrow(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for FilePath {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.0.is_empty() { out.write_str(".") } else { self.0.as_bstr().fmt(out) }
    }
}

/// JSON holds only text, so there `%` and bytes that are not UTF-8 are percent-encoded.
impl Serialize for FilePath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_bytes(&self.0);
        }
        let mut text = String::with_capacity(self.0.len());
        for chunk in <[u8]>::utf8_chunks(&self.0) {
            text.push_str(&chunk.valid().replace('%', "%25"));
            text.extend(chunk.invalid().iter().map(|byte| percent_encode_byte(*byte)));
        }
        serializer.serialize_str(&text)
    }
}

impl<'de> Deserialize<'de> for FilePath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            Ok(Self(percent_decode_str(&String::deserialize(deserializer)?).collect()))
        } else {
            Ok(Self(<&[u8]>::deserialize(deserializer)?.into()))
        }
    }
}
