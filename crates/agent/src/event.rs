//! A hook event, in one form for all agents.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::payload::Payload;
use crate::{AGENTS, Agent, Environment, NoEnvironment, ToolCall, ToolResult, UserAnswer};

#[derive(Debug)]
pub struct Event {
    /// The agent that sent the event. The reply must be in its format.
    pub agent: &'static dyn Agent,
    /// The agent's own name for the event. `None` if the JSON names no event.
    pub name: Option<String>,
    pub kind: EventKind,
    pub session_id: Option<String>,
    /// The id of the current turn. `None` if the agent does not identify turns.
    pub turn_id: Option<String>,
    pub subagent_id: Option<String>,
    /// Tells the agent's processes apart.
    pub process_id: Option<String>,
    /// The folder in which the session began.
    pub session_dir: Option<PathBuf>,
    /// The agent's folder now, which follows its `cd`. For a call, the folder in which the call runs.
    pub cwd: Option<PathBuf>,
    /// The session's transcript. The file may not exist yet.
    pub transcript: Option<PathBuf>,
    /// The agent may only plan, and cannot edit files.
    pub is_planning: bool,
    /// How long the agent waits for a hook that sets no timeout, before it silently drops the reply.
    pub default_timeout: Duration,
}

#[derive(Debug)]
pub enum EventKind {
    SessionStart(StartCause),
    Prompt(Prompt),
    BeforeCall(ToolCall),
    AfterCall(ToolCall, Box<ToolResult>),
    /// The user's replies to calls that fire no event of their own, such as a rejected plan.
    Answers(Vec<UserAnswer>),
    Stop(Stop),
    /// Any running turn ends here, without a stop event.
    CutOff(CutOff),
    /// A stop event that ends nobody's work, such as the one that Claude Code fires after compaction.
    InternalStop,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartCause {
    New,
    /// The same session, in a new process.
    Resume,
    /// A new session, whose transcript begins with a copy of another's.
    Fork,
    /// A new session in the process of the one that it replaces.
    Clear,
    /// The middle of a session, after its history was summarised.
    Compaction,
}

/// Why a turn ended without a stop event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CutOff {
    /// The model's API failed, or a limit was reached. Holds the agent's error message, which may be empty.
    Failure(String),
    /// The user stopped the agent.
    Interrupt,
    /// The session ended. This event also follows a turn that finished normally.
    SessionEnd,
}

#[derive(Debug)]
pub struct Prompt {
    /// The prompt, usually a string. `null` if the event has none.
    pub content: Value,
    /// The text of files that the agent sends along with it.
    pub attached: String,
    /// Whether the user typed the prompt. If not, it is a notice from the agent, a subagent's task or our own
    /// feedback.
    pub is_typed: bool,
}

#[derive(Debug, Default)]
pub struct Stop {
    /// A subagent has finished, and the main agent goes on.
    pub is_subagent: bool,
    /// Some hook has already sent the agent back in this turn.
    pub continues_turn: bool,
    pub last_message: Option<String>,
    /// The agent only waits for a subagent in the background, and another stop follows when that ends.
    pub waits_for_subagent: bool,
    /// The subagent's own transcript, if it has one.
    pub subagent_transcript: Option<PathBuf>,
    /// When the stop happened, by the same clock as the transcript's times. `None` if the agent does not say.
    pub time: Option<SystemTime>,
}

impl Event {
    /// Reads any JSON object. `expected` is the agent that the hook was written for; the payload may show that
    /// another one has run it.
    pub fn parse(
        bytes: &[u8],
        expected: &'static dyn Agent,
        environment: &dyn Environment,
    ) -> serde_json::Result<Self> {
        let payload = Payload::parse(bytes)?;
        let sender =
            [expected].into_iter().chain(AGENTS.iter().copied()).find(|agent| agent.is_sender_of(&payload));
        Ok(sender.unwrap_or(expected).read_event(payload, environment))
    }

    /// Stands in for an event that could not be read. It is a stop, the usual place for an audit.
    pub fn unknown(agent: &'static dyn Agent) -> Self {
        agent.read_event(Payload::default(), &NoEnvironment)
    }

    pub fn call(&self) -> Option<&ToolCall> {
        match &self.kind {
            EventKind::BeforeCall(call) | EventKind::AfterCall(call, _) => Some(call),
            _ => None,
        }
    }

    pub fn stop(&self) -> Option<&Stop> {
        if let EventKind::Stop(stop) = &self.kind { Some(stop) } else { None }
    }

    pub fn start_cause(&self) -> Option<StartCause> {
        if let EventKind::SessionStart(cause) = self.kind { Some(cause) } else { None }
    }

    /// Whether an audit can block anything at this event.
    pub fn can_run_audit(&self) -> bool {
        self.name.as_deref().is_none_or(|name| self.agent.audit_events().contains(&name))
    }
}
