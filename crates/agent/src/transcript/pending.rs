//! Hooks run ahead of the transcript file, so the newest entries come from the event itself.

use super::{Entry, Kind};
use crate::{Event, EventKind};

/// The entries that an event reports, each with whether the file has shown it too.
#[derive(Default)]
pub(crate) struct Pending(Vec<(Entry, bool)>);

impl Pending {
    pub(crate) fn of(event: &Event) -> Self {
        let entries = match &event.kind {
            EventKind::Prompt(prompt) => {
                let kind = if prompt.is_typed { Kind::Prompt } else { Kind::Notice };
                Vec::from_iter(prompt.content.as_str().map(|text| Entry::new(kind, text)))
            }
            EventKind::BeforeCall(call) => vec![Entry::of_call(call.clone())],
            EventKind::AfterCall(call, result) => {
                let output = Entry::new(Kind::ToolResult, result.output.to_string());
                vec![
                    Entry::of_call(call.clone()),
                    Entry { tool: Some(call.tool.clone()), call_id: call.id.clone(), ..output },
                ]
            }
            EventKind::Stop(stop) => {
                Vec::from_iter(stop.last_message.as_ref().map(|text| Entry::new(Kind::Reply, text)))
            }
            _ => Vec::new(),
        };
        Self(
            entries
                .into_iter()
                .map(|entry| (Entry { agent: event.subagent_id.clone(), ..entry }, false))
                .collect(),
        )
    }

    pub(crate) fn observe(&mut self, entry: &Entry) {
        for (pending, seen) in &mut self.0 {
            if pending.call_id.is_some() {
                *seen |= pending.call_id == entry.call_id && pending.kind == entry.kind;
            } else if pending.agent == entry.agent && entry.kind != Kind::InstructionFile {
                // Only the newest entry counts: every turn may end in the same "Done." A reply of several
                // blocks is stored block by block.
                let text = entry.text.trim();
                *seen = pending.kind == entry.kind && !text.is_empty() && pending.text.trim().ends_with(text);
            }
        }
    }

    pub(crate) fn take_missing(&mut self) -> Vec<Entry> {
        self.0.drain(..).filter(|(_, seen)| !seen).map(|(entry, _)| entry).collect()
    }
}
