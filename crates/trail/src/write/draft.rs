use std::path::{Path, PathBuf};

use ccaudit_agent::Event;
use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventType {
    UserPrompt,
    ToolAnswer,
    ToolUse,
    GuardVerdict,
    AuditResult,
}

impl EventType {
    pub(crate) const ALL: [Self; 5] =
        [Self::UserPrompt, Self::ToolAnswer, Self::ToolUse, Self::GuardVerdict, Self::AuditResult];

    pub const NAMES: [&str; 5] = ["user_prompt", "tool_answer", "tool_use", "guard_verdict", "audit_result"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// What an entry has to say, before it is given a time and a place.
#[derive(Clone, Debug)]
pub struct Draft {
    pub(crate) event_type: EventType,
    pub(crate) fields: Map<String, Value>,
}

impl Draft {
    /// `details` is an object, whose null fields are left out.
    pub fn new(event_type: EventType, message: impl Into<Value>, details: Value) -> Self {
        let mut fields = Map::from_iter([("message".to_owned(), message.into())]);
        if let Value::Object(details) = details {
            fields.extend(details.into_iter().filter(|(_, value)| !value.is_null()));
        }
        Self { event_type, fields }
    }
}

/// Where in which session something happened.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub(crate) session: Option<String>,
    pub(crate) cwd: PathBuf,
    pub(crate) agent: Option<&'static str>,
    pub(crate) prompt_id: Option<String>,
    pub(crate) agent_id: Option<String>,
}

impl Origin {
    /// `here` and `session` stand in for what the event does not give.
    pub fn new(event: Option<&Event>, here: &Path, session: Option<String>) -> Self {
        Self {
            session: event.and_then(|event| event.session_id.clone()).or(session),
            cwd: event
                .and_then(|event| event.cwd.as_ref())
                .map_or_else(|| here.to_owned(), |cwd| here.join(cwd)),
            agent: event.map(|event| event.agent.name()),
            prompt_id: event.and_then(|event| event.turn_id.clone()),
            agent_id: event.and_then(|event| event.subagent_id.clone()),
        }
    }
}
