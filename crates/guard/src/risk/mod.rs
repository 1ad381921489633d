//! Which files a call would destroy that no commit holds: some, none, or we cannot tell.

mod scanner;
mod targets;

use std::fmt;

pub(crate) use scanner::{RiskScanner, Risks};

/// Empty, with no doubt, if nothing is at risk.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AtRisk {
    /// Build output and caches are left out, and so is what the call itself saves first.
    pub files: Vec<FileAtRisk>,
    /// Why there may be more.
    pub unknown: Option<UnknownCause>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileAtRisk {
    pub path: String,
    pub git_state: GitState,
    /// It was made after the session began.
    pub is_from_this_session: bool,
    pub is_empty: bool,
}

/// What git knows of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GitState {
    Edited,
    Untracked,
    Ignored,
    OutsideGit,
}

/// From the slightest doubt to the gravest.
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
    /// Whether it holds work that may be the user's.
    pub(crate) fn is_only_copy(&self) -> bool {
        self.git_state == GitState::Edited || !self.is_from_this_session && !self.is_empty
    }
}

impl fmt::Display for UnknownCause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Path => "a path is not known before the command runs",
            Self::Limit => "it is more than the guard looks at",
            Self::Git => "git could not say what is committed",
        })
    }
}
