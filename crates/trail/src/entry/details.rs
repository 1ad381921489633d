//! The types of entry, and the keys that each adds.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{AgentStop, AuditResult, Outcome, TurnEnd, Verdict, or_default};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventType {
    UserPrompt,
    ToolAnswer,
    ToolUse,
    GuardVerdict,
    AuditResult,
    AgentStop,
    TurnEnd,
}

impl EventType {
    pub(crate) const ALL: [Self; 7] = [
        Self::UserPrompt,
        Self::ToolAnswer,
        Self::ToolUse,
        Self::GuardVerdict,
        Self::AuditResult,
        Self::AgentStop,
        Self::TurnEnd,
    ];

    pub const NAMES: [&str; 7] =
        ["user_prompt", "tool_answer", "tool_use", "guard_verdict", "audit_result", "agent_stop", "turn_end"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// What happened. The entry's `event_type` says which variant its keys belong to.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(untagged)]
pub enum Details {
    UserPrompt,
    ToolAnswer(ToolAnswer),
    ToolUse(ToolUse),
    GuardVerdict(GuardVerdict),
    AuditResult(AuditResult),
    AgentStop(AgentStop),
    TurnEnd(TurnEnd),
    /// A type that this version does not know. It is read, and never written.
    #[default]
    Unknown,
}

impl Details {
    pub(crate) fn read(event_type: &str, stored: &Value) -> Self {
        let details = match EventType::ALL.into_iter().find(|known| known.name() == event_type) {
            Some(EventType::UserPrompt) => Ok(Self::UserPrompt),
            Some(EventType::ToolAnswer) => Deserialize::deserialize(stored).map(Self::ToolAnswer),
            Some(EventType::ToolUse) => Deserialize::deserialize(stored).map(Self::ToolUse),
            Some(EventType::GuardVerdict) => Deserialize::deserialize(stored).map(Self::GuardVerdict),
            Some(EventType::AuditResult) => Deserialize::deserialize(stored).map(Self::AuditResult),
            Some(EventType::AgentStop) => Deserialize::deserialize(stored).map(Self::AgentStop),
            Some(EventType::TurnEnd) => Deserialize::deserialize(stored).map(Self::TurnEnd),
            None => Ok(Self::Unknown),
        };
        details.unwrap_or_default()
    }

    pub fn event_type(&self) -> Option<EventType> {
        match self {
            Self::UserPrompt => Some(EventType::UserPrompt),
            Self::ToolAnswer(_) => Some(EventType::ToolAnswer),
            Self::ToolUse(_) => Some(EventType::ToolUse),
            Self::GuardVerdict(_) => Some(EventType::GuardVerdict),
            Self::AuditResult(_) => Some(EventType::AuditResult),
            Self::AgentStop(_) => Some(EventType::AgentStop),
            Self::TurnEnd(_) => Some(EventType::TurnEnd),
            Self::Unknown => None,
        }
    }

    /// Whether a call was stopped, an audit did not pass, or a turn ended badly.
    pub(crate) fn needs_attention(&self) -> bool {
        match self {
            Self::GuardVerdict(guard) => matches!(guard.verdict, GuardAnswer::Deny | GuardAnswer::Ask),
            Self::AuditResult(audit) => matches!(audit.outcome, Outcome::Fail | Outcome::Error),
            Self::TurnEnd(end) => end.verdict < Verdict::NotAudited,
            _ => false,
        }
    }
}

/// The user's reply to a tool that asked for one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolAnswer {
    #[serde(deserialize_with = "or_default")]
    pub tool_name: String,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub tool_input: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub tool_response: Value,
}

/// A command that ran, a file that was changed, or a call of any other tool that reaches outside the session.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolUse {
    #[serde(deserialize_with = "or_default")]
    pub tool_name: String,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub tool_use_id: Option<String>,
    /// `None` while the work goes on in the background, or where the agent does not say.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub success: Option<bool>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i64>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub file: Option<ChangedFile>,
    /// The rest of the files of a call that changed too many for an entry each.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// The shortened input. Only for a call that is neither a command nor a change to a file.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub tool_input: Option<Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ChangedFile {
    #[serde(deserialize_with = "or_default")]
    pub path: String,
    /// The hash of the file after the call. `None` if it is gone or unreadable.
    #[serde(deserialize_with = "or_default")]
    pub sha256: Option<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub moved_from: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GuardVerdict {
    #[serde(deserialize_with = "or_default")]
    pub verdict: GuardAnswer,
    #[serde(deserialize_with = "or_default")]
    pub rules: Vec<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub tool_name: Option<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub tool_use_id: Option<String>,
    /// The call's command, path or address.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// The files that the call names, unless it is a command.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
}

/// What the agent was told, which is not always what a rule asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GuardAnswer {
    Deny,
    Ask,
    Warn,
    Redact,
    /// An answer that this version does not know.
    #[serde(untagged)]
    Other(String),
}

impl GuardAnswer {
    pub fn name(&self) -> &str {
        match self {
            Self::Deny => "deny",
            Self::Ask => "ask",
            Self::Warn => "warn",
            Self::Redact => "redact",
            Self::Other(name) => name,
        }
    }
}

impl Default for GuardAnswer {
    fn default() -> Self {
        Self::Other(String::new())
    }
}
