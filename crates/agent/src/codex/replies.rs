//! Codex's form of a hook's reply.
//!
//! Codex drops a whole reply for one key that it does not expect at that event, and then carries on as if the hook
//! had said nothing. So each kind of event gets its own keys and no others.

use serde_json::{Map, Value, json};

use super::tools;
use crate::{Event, EventKind, Reply};

pub(super) fn write(reply: &Reply, event: &Event) -> Option<Value> {
    let mut fields = Map::new();
    let mut specific = Map::new();
    let mut context = reply.context.as_deref();
    let mut block = None;
    match &event.kind {
        EventKind::BeforeCall(_) => {
            // Codex would run a call that a hook asks about.
            if let Some(reason) = reply.block.as_ref().or(reply.ask.as_ref()) {
                specific.insert("permissionDecision".to_owned(), "deny".into());
                specific.insert("permissionDecisionReason".to_owned(), reason.as_str().into());
            }
        }
        EventKind::AfterCall(..) if let Some(output) = &reply.output => {
            block = Some(replacement_reason(reply.block.as_deref(), context.take(), output));
        }
        EventKind::AfterCall(..) | EventKind::Prompt(_) => block = reply.block.clone(),
        EventKind::Stop(_) => (block, context) = (reply.block.clone(), None),
        EventKind::SessionStart(_) => {}
        _ => context = None,
    }
    if let Some(reason) = block {
        fields.insert("decision".to_owned(), "block".into());
        fields.insert("reason".to_owned(), reason.into());
    }
    if let Some(context) = context {
        specific.insert("additionalContext".to_owned(), context.into());
    }
    if !specific.is_empty() {
        specific.insert("hookEventName".to_owned(), json!(event.name));
        fields.insert("hookSpecificOutput".to_owned(), specific.into());
    }
    if let Some(notice) = &reply.notice {
        fields.insert("systemMessage".to_owned(), notice.as_str().into());
    }
    (!fields.is_empty()).then(|| fields.into())
}

/// The only way to replace an output is to block it, and the model then reads the reason instead. In code mode the
/// script throws that reason, so the model has to be told that the call did run. Our words come first, because
/// Codex cuts the middle out of a long reason, and names a file that holds all of it.
fn replacement_reason(block: Option<&str>, context: Option<&str>, output: &Value) -> String {
    let output =
        format!("The call has run, so do not repeat it. Its output:\n{}", tools::output_text(output));
    block.into_iter().chain(context).chain([output.as_str()]).collect::<Vec<_>>().join("\n")
}
