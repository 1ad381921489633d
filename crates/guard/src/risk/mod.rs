//! Finds the files that a call would destroy and that no commit holds.

mod scanner;
mod targets;

use std::fmt;

pub(crate) use scanner::{RiskScanner, Risks};

/// The files at risk. Nothing is at risk only if `files` is empty and `unknown` is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AtRisk {
    /// Leaves out build output, caches, and files that the call itself saves first.
    pub files: Vec<FileAtRisk>,
    /// Set if there may be more files than are listed.
    pub unknown: Option<UnknownCause>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileAtRisk {
    pub path: String,
    pub git_state: GitState,
    /// The file was created after the session began.
    pub is_from_this_session: bool,
    pub is_empty: bool,
}

/// A file's state in git.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GitState {
    Edited,
    Untracked,
    Ignored,
    OutsideGit,
}

/// Why the files at risk are not all known. The variants are ordered from the least to the most serious.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UnknownCause {
    /// The path is known only once the command runs.
    Path,
    /// The call is past the guard's limits, or touches more files than it looks at.
    Limit,
    /// Git is missing, is too slow, or refuses the repository.
    Git,
}

impl AtRisk {
    pub(crate) fn unknown(cause: UnknownCause) -> Self {
        Self { files: Vec::new(), unknown: Some(cause) }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.unknown.is_none()
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.files.extend(other.files);
        self.unknown = self.unknown.max(other.unknown);
    }
}

impl FileAtRisk {
    /// Whether the file may hold the user's work. An empty file, or one that this session created, does not.
    pub(crate) fn is_only_copy(&self) -> bool {
        self.git_state == GitState::Edited || !self.is_from_this_session && !self.is_empty
    }
}

impl fmt::Display for UnknownCause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Path => "a path is not known before the command runs",
            Self::Limit => "the call is past the guard's limits",
            Self::Git => "git could not say what is committed",
        })
    }
}
