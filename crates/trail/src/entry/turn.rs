//! The keys of the entries at a stop and at the end of a turn. In both, `message` is the agent's last message.

use serde::{Deserialize, Serialize};

use super::or_default;

/// The agent wants to stop, and the gates have yet to decide whether it may.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentStop {
    #[serde(deserialize_with = "or_default")]
    pub gates: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnEnd {
    /// The session's verdict when the turn ended.
    #[serde(deserialize_with = "or_default")]
    pub verdict: Verdict,
    #[serde(deserialize_with = "or_default")]
    pub reasons: Vec<String>,
    /// Why the turn ended without a stop, if it did.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub cut_off: Option<String>,
    /// The gates that should have answered.
    #[serde(deserialize_with = "or_default")]
    pub gates: Vec<String>,
    /// The turn's id among the checkpoints. With it, `changed_files` are this turn's. Without it they come from
    /// git, and are the whole session's.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<String>,
    /// `None` if the changed files could not be found out.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub changed_files: Option<Vec<FileChange>>,
    /// How many changed files the list has no room for.
    #[serde(deserialize_with = "or_default")]
    pub unlisted_files: usize,
    #[serde(deserialize_with = "or_default")]
    pub commits: Vec<MadeCommit>,
    #[serde(deserialize_with = "or_default")]
    pub pushes: Vec<Push>,
}

/// How a session went. The variants sort from the one that needs most attention to the one that needs least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Failed,
    CutOff,
    Doubtful,
    /// A verdict that cannot be read counts as this one, so that it never looks like a pass.
    #[default]
    NotAudited,
    ChangedSince,
    Passed,
}

impl Verdict {
    pub fn label(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::CutOff => "cut off",
            Self::Doubtful => "doubtful",
            Self::NotAudited => "not audited",
            Self::ChangedSince => "changed since",
            Self::Passed => "passed",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileChange {
    pub path: String,
    pub change: ChangeKind,
    /// `None` for a file that is no text or too large, or whose earlier text is not known.
    pub added: Option<usize>,
    pub removed: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Created,
    #[default]
    Modified,
    Deleted,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct MadeCommit {
    pub hash: String,
    pub subject: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Push {
    pub remote_branch: String,
    /// `None` for a new branch.
    pub old: Option<String>,
    pub new: String,
}
