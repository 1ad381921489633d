//! The part of an entry that a review needs.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::entry::{AgentStop, AuditResult, ChangedFile, Details, GuardAnswer, Record, TurnEnd};

const MAX_TEXT_BYTES: usize = 20_000;
/// A secret that begins in the part of a text that is kept ends within this much more.
const MAX_SECRET_BYTES: usize = 20_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fact {
    pub time: Timestamp,
    pub turn_id: Option<String>,
    pub is_subagents: bool,
    pub kind: FactKind,
}

/// Where a session's first entry was made.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Place {
    pub agent: Option<String>,
    pub directory: String,
    pub branch: Option<String>,
    pub commit: Option<String>,
}

/// What happened.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum FactKind {
    /// `is_end_recorded` says that the version which recorded it would record the turn's end too.
    Prompt {
        text: String,
        is_end_recorded: bool,
    },
    /// The agent continues after a prompt that the user did not type, such as a gate's feedback.
    Resumption,
    /// A tool call, with the file that it changed if it named one.
    Call(Option<Box<ChangedFile>>),
    Guard(Box<Objection>),
    Audit(Box<AuditResult>),
    Stop {
        message: String,
        stop: AgentStop,
    },
    End {
        message: String,
        end: Box<TurnEnd>,
    },
    Other,
}

/// A call, a prompt or an output that the guard or an audit refused, questioned or redacted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Objection {
    pub answer: GuardAnswer,
    /// The guard's rules, or the audit's name.
    pub rules: Vec<String>,
    /// `None` for a prompt.
    pub tool: Option<String>,
    /// The call's command, path or address.
    pub subject: Option<String>,
    pub reason: String,
}

impl Fact {
    /// `None` for an entry that belongs to no session.
    pub(crate) fn of(time: Timestamp, record: &Record) -> Option<Self> {
        if !record.has_session() {
            return None;
        }
        let message = || Self::redacted_and_cut(&record.message_text());
        let kind = match &record.details {
            Details::UserPrompt => FactKind::Prompt { text: message(), is_end_recorded: record.awaits_end },
            Details::ToolUse(call) => FactKind::Call(call.file.clone().map(Box::new)),
            Details::GuardVerdict(guard) => FactKind::Guard(Box::new(Objection {
                answer: guard.verdict.clone(),
                rules: guard.rules.clone(),
                tool: guard.tool_name.clone(),
                subject: guard.subject.as_deref().map(Self::redacted_and_cut),
                reason: message(),
            })),
            Details::AuditResult(audit) => FactKind::Audit(Box::new(audit.clone())),
            Details::AgentStop(stop) => FactKind::Stop { message: message(), stop: stop.clone() },
            Details::TurnEnd(end) => FactKind::End { message: message(), end: Box::new(end.clone()) },
            Details::ToolAnswer(_) | Details::Unknown => FactKind::Other,
        };
        Some(Self { time, turn_id: record.prompt_id.clone(), is_subagents: record.agent_id.is_some(), kind })
    }

    /// The start of a text. It is redacted before the final cut, because half a secret would not be recognised.
    pub fn redacted_and_cut(text: &str) -> String {
        let mut kept = text[..text.floor_char_boundary(MAX_TEXT_BYTES + MAX_SECRET_BYTES)].to_owned();
        ccaudit_secrets::redact_in_place(&mut kept);
        if kept.len() > MAX_TEXT_BYTES {
            kept.truncate(kept.floor_char_boundary(MAX_TEXT_BYTES));
            kept += " […]";
        }
        kept
    }
}

impl Place {
    pub(crate) fn of(record: &Record) -> Self {
        Self {
            agent: record.agent_name().map(str::to_owned),
            directory: record.directory.clone(),
            branch: record.branch().map(str::to_owned),
            commit: record.git.as_ref().and_then(|git| Some(git.last_commit.as_ref()?.hash.clone())),
        }
    }
}
