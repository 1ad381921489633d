//! The keys of an audit's entry.

use serde::{Deserialize, Serialize};

use super::or_default;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AuditResult {
    #[serde(deserialize_with = "or_default")]
    pub audit: String,
    #[serde(deserialize_with = "or_default")]
    pub outcome: Outcome,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub hook_event: Option<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
    #[serde(deserialize_with = "or_default")]
    pub checks: Vec<CheckResult>,
    /// Why the audit did not load, each with its file and position.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub mistakes: Vec<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub tests_run: Option<usize>,
    /// Whether the call or prompt was refused. Only a run before one has this.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub denied: Option<bool>,
    /// Only a run before or after a call has this and the next two keys.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub tool_name: Option<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub tool_use_id: Option<String>,
    /// The call's command, path or address.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// Only a stop has this and the keys below.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub ending: Option<Ending>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub ending_reason: Option<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub audit_files_changed: Option<Vec<String>>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub changed_by_checks: Option<Vec<String>>,
    /// The values of the gate's `--check` options.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub chosen_checks: Vec<String>,
    /// Whether the agent only read and talked in this turn. `None` without a transcript.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub idle: Option<bool>,
    /// The stashes that were made during the session and are still there.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub stashes: Vec<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub uncommitted_needs: Vec<NeededFile>,
    /// Each work tree's files after the checks.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub trees: Vec<TreeState>,
}

impl AuditResult {
    pub fn gate_name(&self) -> String {
        gate_name(&self.audit, &self.chosen_checks)
    }
}

/// A name that tells a session's gates apart. One audit may be hooked twice, with different checks.
pub fn gate_name(audit: &str, chosen_checks: &[String]) -> String {
    chosen_checks.iter().fold(audit.to_owned(), |name, check| format!("{name} --check {check}"))
}

/// A file that is in no commit, though one of the agent's commits refers to it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NeededFile {
    pub path: String,
    pub needed_by: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TreeState {
    pub path: String,
    /// A hash of the names and contents of all files that git does not ignore. `None` if they could not be read.
    pub sha256: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckResult {
    #[serde(deserialize_with = "or_default")]
    pub name: String,
    #[serde(deserialize_with = "or_default")]
    pub outcome: Outcome,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "std::ops::Not::not")]
    pub cached: bool,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The lines of a failure that say what failed, since `reason` may have lost its middle.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub failing_lines: Vec<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub tests_run: Option<usize>,
    /// How many tests the check ran the time before, if that was more.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub tests_before: Option<usize>,
    /// Where the check ran, if that is not the tree that the agent is in.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub work_tree: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Pass,
    Fail,
    Skip,
    /// A check with `severity: warn` failed or had an error. A whole audit never has this outcome.
    Warn,
    /// An outcome that cannot be read counts as this one, so that it never looks like a pass.
    #[default]
    Error,
}

/// How a stop ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Passed,
    Blocked,
    LetGo,
    CouldNotRun,
    Skipped,
}

impl Ending {
    pub fn label(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Blocked => "blocked",
            Self::LetGo => "let go",
            Self::CouldNotRun => "could not run",
            Self::Skipped => "skipped",
        }
    }
}
