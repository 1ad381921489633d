//! Something that happened in an agent, as its hook is told of it.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::payload::Payload;
use crate::{AGENTS, Agent, Environment, NoEnvironment, ToolCall, ToolResult, UserAnswer};

#[derive(Debug)]
pub struct Event {
    /// The agent that sent it, and in whose form it must be answered.
    pub agent: &'static dyn Agent,
    /// The agent's own name for it. `None` for JSON that is no event.
    pub name: Option<String>,
    pub kind: EventKind,
    pub session_id: Option<String>,
    /// `None` where the agent does not number its turns.
    pub turn_id: Option<String>,
    pub subagent_id: Option<String>,
    /// Tells the agent's processes apart.
    pub process_id: Option<String>,
    /// The folder in which the session began.
    pub session_dir: Option<PathBuf>,
    /// The agent's folder now, which follows its `cd`. For a call, the folder in which the call runs.
    pub cwd: Option<PathBuf>,
    /// It may not exist yet.
    pub transcript: Option<PathBuf>,
    /// The agent may only plan, and cannot edit files.
    pub is_planning: bool,
    /// How long the agent waits for a hook that sets no timeout, before it drops the answer without a word.
    pub default_timeout: Duration,
}

#[derive(Debug)]
pub enum EventKind {
    SessionStart(StartCause),
    Prompt(Prompt),
    BeforeCall(ToolCall),
    AfterCall(ToolCall, Box<ToolResult>),
    /// What the user said in reply to calls that have no event of their own.
    Answers(Vec<UserAnswer>),
    Stop(Stop),
    /// If a turn is under way, it ends here without a stop.
    CutOff(CutOff),
    /// It looks like a stop, but is the agent's own housekeeping and ends nobody's work.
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CutOff {
    /// The model's API failed, or a limit was reached. It holds the agent's words for that, if any.
    Failure(String),
    /// The user stopped the agent.
    Interrupt,
    /// It follows a finished turn too.
    SessionEnd,
}

#[derive(Debug)]
pub struct Prompt {
    /// Text, as a rule. `null` if the event has none.
    pub content: Value,
    /// The text of files that the agent sends along with it.
    pub attached: String,
    /// Otherwise it is a notice of the agent's, a subagent's task or our own feedback.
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
    /// For a subagent whose conversation is in a file of its own.
    pub subagent_transcript: Option<PathBuf>,
    /// By the clock that the transcript's times come from. `None` where the agent does not say.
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

    /// Whether a block has a use here.
    pub fn can_run_audit(&self) -> bool {
        self.name.as_deref().is_none_or(|name| self.agent.audit_events().contains(&name))
    }
}
