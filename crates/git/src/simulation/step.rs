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
    /// The arguments of `git commit` that choose its content, and the paths that it reads from the work tree.
    Commit {
        arguments: Vec<String>,
        reads: Vec<PathBuf>,
    },
    Push(PushRequest),
    PullRequest {
        head: Option<String>,
        base: Option<String>,
    },
    /// Files change in a way that cannot be predicted.
    ChangeFiles,
    /// Files and the index change in a way that cannot be predicted.
    ChangeIndex,
    /// Anything in the repository may change.
    ChangeHistory,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PushRequest {
    /// `None` if git chooses the remote.
    pub remote: Option<String>,
    /// Empty if git's settings choose what to push.
    pub refspecs: Vec<String>,
}

/// The two ways in which an agent hands over its work, and before which an audit can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handover {
    Commit,
    /// Opening a pull request counts as a push.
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
