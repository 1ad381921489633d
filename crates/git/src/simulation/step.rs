//! What one call would do with git, in the order in which it would do it.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The command, as the call has it.
    pub command: String,
    /// Where git runs or, for [`Action::ChangeFiles`], what changes. `None` if only running the call would tell.
    pub place: Option<PathBuf>,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Git's arguments for a command that changes only the index or references. `reads` are the files and folders
    /// that it takes from the work tree.
    Update {
        arguments: Vec<String>,
        reads: Vec<PathBuf>,
    },
    /// The arguments of `git mv`.
    Move(Vec<String>),
    /// Checks out a branch. With `start`, the branch is first made there.
    Switch {
        branch: String,
        start: Option<String>,
    },
    /// Those arguments of `git commit` that choose its content, and what it takes from the work tree.
    Commit {
        arguments: Vec<String>,
        reads: Vec<PathBuf>,
    },
    Push(PushRequest),
    PullRequest {
        head: Option<String>,
        base: Option<String>,
    },
    /// Files change in a way that cannot be foreseen.
    ChangeFiles,
    /// So do the files and the index.
    ChangeIndex,
    /// So may anything in the repository.
    ChangeHistory,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PushRequest {
    /// `None` if git chooses it.
    pub remote: Option<String>,
    /// Empty if git's settings choose them.
    pub refspecs: Vec<String>,
}

/// A way in which work is handed on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handover {
    Commit,
    /// Opening a pull request counts as one.
    Push,
}

impl Handover {
    pub const ALL: [Self; 2] = [Self::Commit, Self::Push];

    pub fn name(self) -> &'static str {
        match self {
            Self::Commit => "commit",
            Self::Push => "push",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|handover| handover.name().eq_ignore_ascii_case(name))
    }
}

impl Step {
    pub fn handover(&self) -> Option<Handover> {
        match self.action {
            Action::Commit { .. } => Some(Handover::Commit),
            Action::Push(_) | Action::PullRequest { .. } => Some(Handover::Push),
            _ => None,
        }
    }
}
