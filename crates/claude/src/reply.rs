use serde_json::{Value, json};

use crate::{EventKind, HookEvent};

/// A hook's answer. It has no way to approve: that would skip the user's own permission prompt.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// Why the action is refused, or why the agent may not stop.
    pub block: Option<String>,
    /// Why the user should confirm a call. A block overrules it.
    pub ask: Option<String>,
    /// A note for the model, which leaves the decision to others.
    pub context: Option<String>,
    /// Replaces a tool's response, and must have its whole shape.
    pub output: Option<Value>,
    /// Shown to the user and not to the model.
    pub notice: Option<String>,
}

impl Reply {
    pub fn notice(text: String) -> Self {
        Self { notice: Some(text), ..Self::default() }
    }

    /// Whether a hook's output denies a call, or asks about it.
    pub fn is_objection(stdout: &str) -> bool {
        let reply: Value = serde_json::from_str(stdout).unwrap_or_default();
        ["deny", "ask"].iter().any(|decision| reply["hookSpecificOutput"]["permissionDecision"] == *decision)
    }

    pub fn add_notice(&mut self, text: String) {
        self.notice = Some(self.notice.take().into_iter().chain([text]).collect::<Vec<_>>().join("\n"));
    }

    /// The line to print, if there is anything to say. Absent fields are left out, since Claude Code drops
    /// a reply that holds a `null`.
    pub fn to_json(&self, event: &HookEvent) -> Option<String> {
        let mut reply = json!({});
        let mut specific = json!({});
        if let Some(reason) = &self.ask {
            specific["permissionDecision"] = "ask".into();
            specific["permissionDecisionReason"] = reason.as_str().into();
        }
        if let Some(context) = &self.context {
            specific["additionalContext"] = context.as_str().into();
        }
        if let Some(output) = &self.output {
            specific["updatedToolOutput"] = output.clone();
        }
        if let Some(reason) = &self.block {
            if event.kind().precedes_call() {
                specific["permissionDecision"] = "deny".into();
                specific["permissionDecisionReason"] = reason.as_str().into();
            } else {
                reply["decision"] = "block".into();
                reply["reason"] = reason.as_str().into();
            }
            // The prompt may have been refused for what it holds.
            if event.kind() == EventKind::UserPromptSubmit {
                specific["suppressOriginalPrompt"] = true.into();
            }
        }
        if is_filled(&specific) {
            specific["hookEventName"] = event.name().into();
            reply["hookSpecificOutput"] = specific;
        }
        if let Some(notice) = &self.notice {
            reply["systemMessage"] = notice.as_str().into();
        }
        is_filled(&reply).then(|| reply.to_string())
    }
}

fn is_filled(object: &Value) -> bool {
    object.as_object().is_some_and(|fields| !fields.is_empty())
}
