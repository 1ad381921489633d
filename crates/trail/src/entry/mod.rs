//! The format of an entry. Fields are written in the order in which they are declared.
//!
//! Reading never fails: entries come from every version and from claude-code-audit-trail, so a key that is missing
//! or has an unexpected type gets its default, and an unknown key is passed over.

mod audit;
mod details;
mod turn;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

pub use audit::{AuditResult, CheckResult, Ending, NeededFile, Outcome, TreeState, gate_name};
pub use details::{ChangedFile, Details, EventType, GuardAnswer, GuardVerdict, ToolAnswer, ToolUse};
pub use turn::{AgentStop, ChangeKind, FileChange, MadeCommit, Push, TurnEnd, Verdict};

/// The session's name in an entry that belongs to none.
pub(crate) const NO_SESSION: &str = "unknown";
pub(crate) const FORMAT_VERSION: u32 = 1;

/// The content of one entry.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    #[serde(deserialize_with = "or_default")]
    pub timestamp: String,
    #[serde(deserialize_with = "or_default")]
    pub session_name: String,
    #[serde(deserialize_with = "or_default")]
    pub directory: String,
    #[serde(deserialize_with = "or_default")]
    pub git: Option<Git>,
    /// The name of an [`EventType`], or of one that a later version added.
    #[serde(deserialize_with = "or_default")]
    pub event_type: String,
    /// Text, except that a prompt is stored as it came.
    pub message: Value,
    #[serde(flatten, skip_deserializing)]
    pub details: Details,
    /// `None` for a run outside any session, and in entries from before this key.
    #[serde(deserialize_with = "or_default")]
    pub agent: Option<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub prompt_id: Option<String>,
    /// The subagent, if any.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub agent_id: Option<String>,
    /// On a prompt: the end of its turn will be recorded too, so a turn without one was cut off.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "std::ops::Not::not")]
    pub awaits_end: bool,
    /// The kinds of secret that were replaced by a marker.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub redacted: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub id: String,
    #[serde(deserialize_with = "or_default")]
    pub version: u32,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Git {
    /// `None` before the first commit.
    #[serde(deserialize_with = "or_default")]
    pub branch: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub last_commit: Option<Commit>,
    /// Empty in a repository's main tree.
    #[serde(deserialize_with = "or_default")]
    pub worktree_name: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Commit {
    pub hash: String,
    pub subject: String,
    pub author: String,
    pub date: String,
}

impl Record {
    pub(crate) fn read(stored: &Value) -> Self {
        let record = Self::deserialize(stored).unwrap_or_default();
        Self { details: Details::read(&record.event_type, stored), ..record }
    }

    pub fn branch(&self) -> Option<&str> {
        self.git.as_ref()?.branch.as_deref()
    }

    pub fn message_text(&self) -> String {
        match &self.message {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        }
    }

    /// `None` for a run outside any session. Before entries named their agent, only one agent had sessions.
    pub fn agent_name(&self) -> Option<&str> {
        self.agent.as_deref().or(self.has_session().then(|| ccaudit_agent::DEFAULT_AGENT.name()))
    }

    pub(crate) fn has_session(&self) -> bool {
        !self.session_name.is_empty() && self.session_name != NO_SESSION
    }

    /// The files that were changed, or that the guard answered about.
    pub(crate) fn files(&self) -> Vec<&str> {
        let (one, others) = match &self.details {
            Details::ToolUse(call) => (call.file.as_ref().map(|file| file.path.as_str()), &call.files),
            Details::GuardVerdict(verdict) => (self.file_in_old_verdict(verdict), &verdict.files),
            // A list from git is the whole session's, and would match at the end of every later turn.
            Details::TurnEnd(TurnEnd { checkpoint: Some(_), changed_files: Some(files), .. }) => {
                return files.iter().map(|file| file.path.as_str()).collect();
            }
            _ => return Vec::new(),
        };
        one.into_iter().chain(others.iter().map(String::as_str)).collect()
    }

    /// A verdict from before the keys `agent` and `files` is Claude Code's, and has a file only as its subject.
    fn file_in_old_verdict<'a>(&self, verdict: &'a GuardVerdict) -> Option<&'a str> {
        let is_command = verdict.tool_name.as_deref().is_some_and(ccaudit_agent::claude::is_shell_tool);
        verdict.subject.as_deref().filter(|_| self.agent.is_none() && !is_command)
    }
}

/// Gives a field its default if it has an unexpected type. This works only when reading from a [`Value`], where an
/// error in one field leaves the others readable.
#[expect(clippy::unnecessary_wraps, reason = "serde asks for this signature")]
fn or_default<'de, T, D>(field: D) -> Result<T, D::Error>
where
    T: Deserialize<'de> + Default,
    D: Deserializer<'de>,
{
    Ok(T::deserialize(field).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_type_is_written_with_its_keys_in_order() {
        let head = r#""timestamp":"t","session_name":"s","directory":"/d","git":{"branch":"main","last_commit":{"hash":"h","subject":"s","author":"a","date":"d"},"worktree_name":""}"#;
        let tail =
            r#""agent":"codex","prompt_id":"p","agent_id":"a","redacted":["jwt"],"id":"i","version":1"#;
        for body in [
            r#""event_type":"user_prompt","message":["no","text"]"#,
            r#""event_type":"tool_answer","message":"m","tool_name":"Ask","tool_input":{},"tool_response":"r""#,
            r#""event_type":"tool_use","message":"m","tool_name":"Bash","tool_use_id":"u","success":false,"exit_code":3"#,
            r#""event_type":"tool_use","message":"m","tool_name":"Edit","success":true,"file":{"path":"/a","sha256":null}"#,
            r#""event_type":"guard_verdict","message":"m","verdict":"deny","rules":[],"tool_name":"Read","tool_use_id":"u","subject":"a","files":["/a"]"#,
            r#""event_type":"audit_result","message":"m","audit":"a","outcome":"skip","hook_event":"Stop","cost_usd":0.5,"checks":[{"name":"c","outcome":"fail","cached":true,"reason":"r","tests_run":2,"work_tree":"/w"}],"tests_run":2,"ending":"let_go","ending_reason":"r","audit_files_changed":[],"changed_by_checks":["f"]"#,
        ] {
            let stored = format!("{{{head},{body},{tail}}}");
            let record = Record::read(&serde_json::from_str(&stored).unwrap());
            assert_eq!(serde_json::to_string(&record).unwrap(), stored);
        }
    }

    #[test]
    fn a_value_of_another_type_costs_only_its_own_field() {
        let record = Record::read(&json!({
            "session_name": "s", "directory": 7, "git": { "branch": "main", "last_commit": "none" }, "version": "2",
            "event_type": "guard_verdict", "verdict": "quarantine", "rules": "sudo", "subject": "/a", "later": {},
        }));
        assert_eq!((record.branch(), &*record.directory, record.files()), (Some("main"), "", vec!["/a"]));
        assert_eq!(record.agent_name(), Some("claude"));
        let Details::GuardVerdict(verdict) = record.details else { panic!("{record:?}") };
        assert_eq!((verdict.verdict.name(), verdict.rules.len()), ("quarantine", 0));
        assert!(matches!(Record::read(&json!({ "event_type": 2 })).details, Details::Unknown));
    }
}
