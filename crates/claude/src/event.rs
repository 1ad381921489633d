use std::path::Path;
use std::time::Duration;

use serde_json::{Map, Value};

/// The events at which a hook's block has a use.
pub const AUDIT_EVENTS: [&str; 5] = ["Stop", "SubagentStop", "PreToolUse", "PostToolUse", "UserPromptSubmit"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    PreToolUse,
    PostToolUse,
    Stop,
    SubagentStop,
    UserPromptSubmit,
    PreSkillShellCommand,
    PostToolUseFailure,
    PostToolBatch,
    SessionStart,
    Other,
}

impl EventKind {
    /// How long Claude Code waits for a hook before it drops the answer without a word.
    pub fn default_timeout(self) -> Duration {
        Duration::from_secs(if self == Self::UserPromptSubmit { 30 } else { 600 })
    }

    pub fn precedes_call(self) -> bool {
        matches!(self, Self::PreToolUse | Self::PreSkillShellCommand)
    }

    pub fn is_stop(self) -> bool {
        matches!(self, Self::Stop | Self::SubagentStop)
    }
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
    Compaction,
}

/// What Claude Code writes to a hook's standard input. A field of an unexpected type counts as absent.
#[derive(Clone, Debug, Default)]
pub struct HookEvent(Map<String, Value>);

impl HookEvent {
    /// Accepts any JSON object; one that is a real event has a [`name`](Self::name).
    pub fn parse(bytes: &[u8]) -> serde_json::Result<Self> {
        crate::json::parse_object(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).map(Self)
    }

    /// The payload that announces a Bash call.
    pub fn sample(command: &str, cwd: &Path) -> String {
        let (cwd, input) = (cwd.to_string_lossy(), serde_json::json!({ "command": command }));
        serde_json::json!({ "hook_event_name": "PreToolUse", "cwd": cwd, "tool_name": "Bash", "tool_input": input }).to_string()
    }

    /// What a hook would have been told of a call in a transcript.
    pub fn of_call(call: &crate::transcript::Entry) -> Self {
        let input = crate::json::parse(call.text.as_bytes()).unwrap_or_default();
        Self(Map::from_iter([
            ("tool_name".to_owned(), call.tool.clone().into()),
            ("tool_input".to_owned(), input),
        ]))
    }

    pub fn name(&self) -> Option<&str> {
        self.text("hook_event_name")
    }

    /// With no name it is a Stop, the usual place for an audit.
    pub fn kind(&self) -> EventKind {
        match self.name() {
            Some("PreToolUse") => EventKind::PreToolUse,
            Some("PostToolUse") => EventKind::PostToolUse,
            Some("Stop") | None => EventKind::Stop,
            Some("SubagentStop") => EventKind::SubagentStop,
            Some("UserPromptSubmit") => EventKind::UserPromptSubmit,
            Some("PreSkillShellCommand") => EventKind::PreSkillShellCommand,
            Some("PostToolUseFailure") => EventKind::PostToolUseFailure,
            Some("PostToolBatch") => EventKind::PostToolBatch,
            Some("SessionStart") => EventKind::SessionStart,
            Some(_) => EventKind::Other,
        }
    }

    /// Compaction runs as a subagent with no type, and its stop is no end of anyone's work.
    pub fn is_compaction(&self) -> bool {
        self.kind() == EventKind::SubagentStop && self.0.get("agent_type").is_some_and(|kind| kind == "")
    }

    pub fn session_id(&self) -> Option<&str> {
        self.text("session_id")
    }

    /// Identifies the turn.
    pub fn prompt_id(&self) -> Option<&str> {
        self.text("prompt_id")
    }

    pub fn agent_id(&self) -> Option<&str> {
        self.text("agent_id")
    }

    /// Follows the agent's `cd`.
    pub fn cwd(&self) -> Option<&Path> {
        self.text("cwd").map(Path::new)
    }

    pub fn transcript_path(&self) -> Option<&Path> {
        self.text("transcript_path").map(Path::new)
    }

    pub(crate) fn agent_transcript_path(&self) -> Option<&Path> {
        self.text("agent_transcript_path").map(Path::new)
    }

    /// Whether this Stop only waits for a subagent in the background. Another Stop follows when that ends; a
    /// command in the background, though, may never end.
    pub fn waits_for_subagent(&self) -> bool {
        let mut tasks = self.0.get("background_tasks").and_then(Value::as_array).into_iter().flatten();
        self.kind() == EventKind::Stop
            && tasks.any(|task| task["type"] == "subagent" && task["status"] == "running")
    }

    /// Why this SessionStart fired.
    pub fn start_cause(&self) -> StartCause {
        match self.text("source") {
            Some("resume") => StartCause::Resume,
            Some("fork") => StartCause::Fork,
            Some("clear") => StartCause::Clear,
            Some("compact") => StartCause::Compaction,
            _ => StartCause::New,
        }
    }

    /// Whether some hook has already blocked a stop in this turn.
    pub fn stop_hook_active(&self) -> bool {
        self.0.get("stop_hook_active").is_some_and(|active| active == true)
    }

    pub fn is_in_plan_mode(&self) -> bool {
        self.text("permission_mode") == Some("plan")
    }

    /// Whether this SessionStart comes in the middle of a session.
    pub fn follows_compaction(&self) -> bool {
        self.start_cause() == StartCause::Compaction
    }

    pub fn prompt(&self) -> Option<&str> {
        self.text("prompt")
    }

    pub fn last_assistant_message(&self) -> Option<&str> {
        self.text("last_assistant_message")
    }

    pub fn tool_name(&self) -> Option<&str> {
        self.text("tool_name")
    }

    pub fn tool_use_id(&self) -> Option<&str> {
        self.text("tool_use_id")
    }

    pub fn tool_input(&self) -> Option<&Value> {
        self.0.get("tool_input")
    }

    pub fn tool_response(&self) -> Option<&Value> {
        self.0.get("tool_response")
    }

    /// What a failed tool printed.
    pub fn tool_error(&self) -> Option<&str> {
        self.text("error")
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    fn text(&self, field: &str) -> Option<&str> {
        self.0.get(field)?.as_str().filter(|text| !text.is_empty())
    }
}
