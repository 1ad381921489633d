//! Writes a hook's reply in Claude Code's format.

use serde_json::{Value, json};

use crate::{Event, EventKind, Reply};

/// Absent fields are left out, since Claude Code drops a reply that holds a `null`.
pub(super) fn write(answer: &Reply, event: &Event) -> Option<Value> {
    let mut reply = json!({});
    let mut specific = json!({});
    if let Some(reason) = &answer.ask {
        specific["permissionDecision"] = "ask".into();
        specific["permissionDecisionReason"] = reason.as_str().into();
    }
    if let Some(context) = &answer.context {
        specific["additionalContext"] = context.as_str().into();
    }
    if let Some(output) = &answer.output {
        specific["updatedToolOutput"] = output.clone();
    }
    if let Some(reason) = &answer.block {
        if matches!(event.kind, EventKind::BeforeCall(_)) {
            specific["permissionDecision"] = "deny".into();
            specific["permissionDecisionReason"] = reason.as_str().into();
        } else {
            reply["decision"] = "block".into();
            reply["reason"] = reason.as_str().into();
        }
        // The prompt may have been refused because it holds a secret, so it must not be echoed.
        if matches!(event.kind, EventKind::Prompt(_)) {
            specific["suppressOriginalPrompt"] = true.into();
        }
    }
    if is_non_empty(&specific) {
        specific["hookEventName"] = event.name.as_deref().into();
        reply["hookSpecificOutput"] = specific;
    }
    if let Some(notice) = &answer.notice {
        reply["systemMessage"] = notice.as_str().into();
    }
    is_non_empty(&reply).then_some(reply)
}

fn is_non_empty(object: &Value) -> bool {
    object.as_object().is_some_and(|fields| !fields.is_empty())
}

/// Whether a hook's output denies a call, or asks about it.
pub(super) fn is_objection(stdout: &str) -> bool {
    let reply: Value = serde_json::from_str(stdout).unwrap_or_default();
    ["deny", "ask"].iter().any(|decision| reply["hookSpecificOutput"]["permissionDecision"] == *decision)
}
