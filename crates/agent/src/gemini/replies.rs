//! Writes a hook's reply in Gemini CLI's format.

use serde_json::{Map, Value, json};

use super::tools;
use crate::{Event, EventKind, Reply};

/// How many characters Gemini CLI keeps from each end of a long output by default.
const KEPT_AT_START: usize = 8_000;
const KEPT_AT_END: usize = 32_000;

pub(super) fn write(reply: &Reply, event: &Event) -> Option<Value> {
    let objection = reply.block.as_deref().or(reply.ask.as_deref());
    let (mut for_model, mut for_user) =
        (Vec::from_iter(reply.context.as_deref()), Vec::from_iter(reply.notice.as_deref()));
    let reason = match &event.kind {
        // After a call, a block takes the place of the output, and so is the only way to redact it.
        EventKind::AfterCall(call, _) => {
            for_model.extend(objection);
            reply.output.as_ref().and_then(Value::as_str).map(|output| {
                let notes = std::mem::take(&mut for_model).join("\n");
                let output = if tools::has_output_limit(call) { shorten(output) } else { output.to_owned() };
                format!("The call did run, and its output follows. {notes}\n\n{output}")
            })
        }
        // Before a call nothing reaches the model but a denial, so a warning goes to the user.
        EventKind::BeforeCall(_) => {
            for_user.append(&mut for_model);
            objection.map(str::to_owned)
        }
        _ => objection.map(str::to_owned),
    };

    let mut fields = Map::new();
    if let Some(reason) = reason {
        fields.insert("decision".to_owned(), "block".into());
        fields.insert("reason".to_owned(), reason.into());
    }
    if !for_model.is_empty() {
        let specific = json!({ "hookEventName": event.name, "additionalContext": for_model.join("\n") });
        fields.insert("hookSpecificOutput".to_owned(), specific);
    }
    if !for_user.is_empty() {
        fields.insert("systemMessage".to_owned(), for_user.join("\n").into());
    }
    (!fields.is_empty()).then_some(fields.into())
}

/// Gemini CLI cuts a long output, but not the reason that replaces it. A very long reason makes it withhold that
/// result from the model, and the earlier ones too.
fn shorten(output: &str) -> String {
    let omitted = output.chars().count().saturating_sub(KEPT_AT_START + KEPT_AT_END);
    if omitted == 0 {
        return output.to_owned();
    }
    let start: String = output.chars().take(KEPT_AT_START).collect();
    let end: String = output.chars().skip(KEPT_AT_START + omitted).collect();
    format!(
        "{start}\n\n[{omitted} characters are left out here. To see them, ask for less output at a time.]\n\n{end}"
    )
}
