//! Cursor's form of a hook's reply.
//!
//! A refusal is written both in Cursor's own form and in Claude Code's, since Cursor's documentation names both
//! for an entry that comes from Claude Code's settings.

use serde_json::{Value, json};

use crate::{Event, EventKind, Reply};

pub(super) fn write(reply: &Reply, event: &Event) -> Option<Value> {
    let mut fields = json!({});
    let mut for_model = Vec::from_iter(reply.context.as_deref());
    let mut for_user = Vec::from_iter(reply.notice.as_deref());
    // Cursor would run the call on an `ask`, so an `ask` is written as a refusal.
    if let Some(reason) = reply.block.as_deref().or(reply.ask.as_deref()) {
        match event.kind {
            EventKind::BeforeCall(_) => {
                fields["permission"] = "deny".into();
                fields["agent_message"] = reason.into();
                fields["hookSpecificOutput"] = json!({
                    "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason,
                });
                for_user.insert(0, reason);
            }
            EventKind::Prompt(_) => {
                fields["continue"] = false.into();
                for_user.insert(0, reason);
            }
            EventKind::Stop(_) => {
                fields["followup_message"] = reason.into();
                fields["decision"] = "block".into();
                fields["reason"] = reason.into();
            }
            // After a call there is nothing left to refuse.
            _ => for_model.insert(0, reason),
        }
    }
    if let Some(output) = &reply.output {
        fields["updated_mcp_tool_output"] = output.clone();
    }
    // Cursor only promises to show `user_message` with a refusal. Otherwise it is in the hooks' log.
    for (field, parts) in [("additional_context", for_model), ("user_message", for_user)] {
        if !parts.is_empty() {
            fields[field] = parts.join("\n").into();
        }
    }
    (fields != json!({})).then_some(fields)
}
