//! A hook's reply, in one form for all agents.

use serde_json::Value;

use crate::Event;

/// The start of every reply from an audit. The audit's name follows.
pub const AUDIT_REPLY_PREFIX: &str = "ccaudit: audit `";

/// Whether a prompt is really an audit's feedback. Some agents pass a blocked stop's reason on as if the user had
/// typed it, with several hooks' reasons joined as lines.
pub fn is_our_feedback(prompt: &str) -> bool {
    let is_request = |line: &str| line.contains("failing check") || line.contains("could not be completed");
    prompt.lines().any(|line| line.starts_with(AUDIT_REPLY_PREFIX) && is_request(line))
}

/// A hook's answer. It has no way to approve: that would skip the user's own permission prompt.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// Why the action is refused, or why the agent may not stop.
    pub block: Option<String>,
    /// Why the user should confirm a call. A block overrules it. Only for an agent that can ask.
    pub ask: Option<String>,
    /// A note for the model, which leaves the decision to others.
    pub context: Option<String>,
    /// Replaces a [`ToolResult::output`](crate::ToolResult::output), and has its shape.
    pub output: Option<Value>,
    /// Shown to the user and not to the model.
    pub notice: Option<String>,
}

impl Reply {
    pub fn notice(text: String) -> Self {
        Self { notice: Some(text), ..Self::default() }
    }

    pub fn add_notice(&mut self, text: String) {
        self.notice = Some(self.notice.take().into_iter().chain([text]).collect::<Vec<_>>().join("\n"));
    }

    /// The line to print for the agent that sent the event, if there is anything to say.
    pub fn render(&self, event: &Event) -> Option<String> {
        event.agent.write_reply(self, event).map(|reply| reply.to_string())
    }
}
