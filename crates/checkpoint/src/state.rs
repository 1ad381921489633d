//! What lies at a path at one time, and how that changed.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::FilePath;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Absent,
    File(FileState),
    Link(FilePath),
    Folder { mode: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileState {
    pub mode: u32,
    pub bytes: u64,
    /// A mix of the inode and the modification time, to tell versions apart whose content was not read.
    pub(crate) stamp: u64,
    pub content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Saved(ContentId),
    LeftOut(LeftOut),
}

/// Git's name for the exact bytes, so that one name finds them in the store and in a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContentId(pub(crate) ccaudit_git::ObjectId);

/// Why a file or a folder's content was not saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LeftOut {
    TooLarge,
    StoreFull,
    CannotWrite,
    CannotRead,
    OutOfTime,
    TooManyFiles,
    HomeFolder,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub path: FilePath,
    pub before: State,
    pub after: State,
}

impl State {
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(one), Self::File(other)) => one.mode == other.mode && one.has_content_of(other),
            _ => self == other,
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    pub fn left_out(&self) -> Option<LeftOut> {
        match self {
            Self::File(FileState { content: Content::LeftOut(reason), .. }) => Some(*reason),
            _ => None,
        }
    }

    /// The name and the size of a saved file's content.
    pub(crate) fn saved(&self) -> Option<(ContentId, u64)> {
        match self {
            Self::File(FileState { content: Content::Saved(id), bytes, .. }) => Some((*id, *bytes)),
            _ => None,
        }
    }
}

impl FileState {
    pub fn has_content_of(&self, other: &Self) -> bool {
        match (self.content, other.content) {
            (Content::Saved(one), Content::Saved(other)) => one == other,
            _ => (self.stamp, self.bytes) == (other.stamp, other.bytes),
        }
    }
}

impl Change {
    /// Whether the two states differ. They need not: a database and its log are listed together even if only one
    /// changed.
    pub fn is_real(&self) -> bool {
        !self.before.is_same_as(&self.after)
    }

    /// Whether a file or a link is involved, and not only a folder.
    pub fn involves_file(&self) -> bool {
        [&self.before, &self.after].iter().any(|state| matches!(state, State::File(_) | State::Link(_)))
    }
}

impl fmt::Display for LeftOut {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::TooLarge => "larger than `checkpoints.maxFileSize`",
            Self::StoreFull => "no room within `checkpoints.maxTotalSize`",
            Self::CannotWrite => "the checkpoints' disk is full or cannot be written",
            Self::CannotRead => "not readable",
            Self::OutOfTime => "there was no time to copy it yet",
            Self::TooManyFiles => "past the limit on the number of files",
            Self::HomeFolder => "a home or shared folder is never copied whole",
        })
    }
}

impl fmt::Display for ContentId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&hex::encode(self.0))
    }
}

impl Serialize for ContentId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            hex::serialize(self.0, serializer)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for ContentId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            hex::deserialize(deserializer).map(Self)
        } else {
            Deserialize::deserialize(deserializer).map(Self)
        }
    }
}
