//! Writes a hook's reply in Copilot's format.

use serde_json::{Value, json};

use crate::{Event, EventKind, Reply};

/// Copilot ignores `systemMessage`, but shows the user a progress message. It reads nothing else from an object
/// with such a message, and releases before 1.0.55 read only one object. So a notice is sent as a progress message
/// only when the reply has nothing else.
pub(super) fn write(reply: &Reply, event: &Event) -> Option<Value> {
    let fields = match event.kind {
        EventKind::BeforeCall(_) => before_call(&with_notice_inside(reply)),
        // At a blocked stop the notice is left out, since it is not for the agent to act on. The turn's last stop
        // repeats it.
        EventKind::Stop(_) => other_event(reply),
        _ => other_event(&with_notice_inside(reply)),
    };
    if fields != json!({}) {
        return Some(fields);
    }
    reply.notice.as_ref().map(|notice| json!({ "type": "progress", "message": notice }))
}

/// Moves the notice into another part of the reply. The user sees the reason for a refusal or a question. A context
/// note only reaches the model, so the model is asked to pass the notice on.
fn with_notice_inside(reply: &Reply) -> Reply {
    let mut reply = reply.clone();
    if let Some(notice) = &reply.notice {
        if let Some(reason) = reply.block.as_mut().or(reply.ask.as_mut()) {
            *reason = format!("{reason}\n\nFor the user: {notice}");
        } else if reply.context.is_some() || reply.output.is_some() {
            let request = format!("Tell the user this: {notice}");
            reply.context = Some(reply.context.into_iter().chain([request]).collect::<Vec<_>>().join("\n"));
        }
    }
    reply
}

/// Whether a hook's output denies a call, or asks about it.
pub(super) fn is_objection(stdout: &str) -> bool {
    let reply: Value = serde_json::from_str(stdout).unwrap_or_default();
    ["deny", "ask"].iter().any(|decision| reply["permissionDecision"] == *decision)
}

/// An entry for `PreToolUse` reads the fields in `hookSpecificOutput`, and one for `preToolUse` at the top level.
fn before_call(reply: &Reply) -> Value {
    let mut fields = json!({});
    let denial = reply.block.as_ref().map(|reason| ("deny", reason));
    if let Some((decision, reason)) = denial.or(reply.ask.as_ref().map(|reason| ("ask", reason))) {
        fields["permissionDecision"] = decision.into();
        fields["permissionDecisionReason"] = reason.as_str().into();
    }
    if let Some(context) = &reply.context {
        fields["additionalContext"] = context.as_str().into();
    }
    if fields != json!({}) {
        let mut specific = fields.clone();
        specific["hookEventName"] = "PreToolUse".into();
        fields["hookSpecificOutput"] = specific;
    }
    fields
}

fn other_event(reply: &Reply) -> Value {
    let mut fields = json!({});
    if let Some(reason) = &reply.block {
        fields["decision"] = "block".into();
        fields["reason"] = reason.as_str().into();
    }
    if let Some(output) = &reply.output {
        let text = output.as_str().map_or_else(|| output.to_string(), str::to_owned);
        fields["modifiedResult"] = json!({ "resultType": "success", "textResultForLlm": text });
    }
    if let Some(context) = &reply.context {
        fields["additionalContext"] = context.as_str().into();
    }
    fields
}
