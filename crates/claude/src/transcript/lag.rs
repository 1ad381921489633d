//! Hooks run ahead of the transcript file, so the newest entries come from the event itself.

use std::io::{self, BufReader, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

use super::{Entry, Kind, read_line, record};
use crate::{EventKind, HookEvent};

/// Enough to hold a long reply and the bookkeeping after it.
const TAIL_BYTES: u64 = 1 << 20;

/// Whether the transcript already ends with the reply that a stop event reports. A subagent's reply is in a
/// file of its own.
pub fn has_caught_up(transcript: &Path, event: &HookEvent) -> bool {
    let transcript = match event.kind() {
        EventKind::Stop => transcript,
        EventKind::SubagentStop if let Some(own) = event.agent_transcript_path() => own,
        _ => return true,
    };
    let mut pending = Pending::of(event);
    let agent = event.agent_id().map(str::to_owned);
    let mut scan = || -> io::Result<()> {
        let mut file = std::fs::File::open(transcript)?;
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
        let (mut file, mut line) = (BufReader::new(file), Vec::new());
        while let Some(entries) = read_line(&mut file, &mut line)? {
            for entry in entries {
                pending.observe(&Entry { agent: agent.clone(), ..entry });
            }
        }
        Ok(())
    };
    scan().is_ok() && pending.take_missing().is_empty()
}

/// What an event tells of the session, and whether the file has shown it too.
#[derive(Default)]
pub(super) struct Pending(Vec<(Entry, bool)>);

impl Pending {
    pub(super) fn of(event: &HookEvent) -> Self {
        let tool = |kind, value: Option<&Value>| {
            Some(Entry {
                tool: event.tool_name().map(str::to_owned),
                call_id: event.tool_use_id().map(str::to_owned),
                ..Entry::new(kind, value?.to_string())
            })
        };
        let entries = [
            event.prompt().map(|text| Entry::new(record::kind_of(text, &Value::Null, Kind::Prompt), text)),
            tool(Kind::ToolCall, event.tool_input()),
            tool(Kind::ToolResult, event.tool_response()),
            event.last_assistant_message().map(|text| Entry::new(Kind::Reply, text)),
        ];
        let agent = event.agent_id().map(str::to_owned);
        Self(
            entries
                .into_iter()
                .flatten()
                .map(|entry| (Entry { agent: agent.clone(), ..entry }, false))
                .collect(),
        )
    }

    pub(super) fn observe(&mut self, entry: &Entry) {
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

    pub(super) fn take_missing(&mut self) -> Vec<Entry> {
        self.0.drain(..).filter(|(_, seen)| !seen).map(|(entry, _)| entry).collect()
    }
}
