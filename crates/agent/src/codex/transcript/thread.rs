//! Turns the records of one thread into entries.

use std::path::Path;

use serde_json::Value;

use super::calls::Calls;
use crate::codex::tools::output_text;
use crate::transcript::{Entry, Kind};

const INSTRUCTIONS_HEADING: &str = "# AGENTS.md instructions";

/// Text in the user's role that Codex wrote, by its opening tag. A typed prompt has a record of its own.
const TAGGED_TEXTS: [(&str, Kind); 5] = [
    ("<hook_prompt", Kind::Notice),
    ("<subagent_notification>", Kind::Notice),
    ("<turn_aborted>", Kind::Notice),
    ("<user_shell_command>", Kind::UserCommand),
    ("<skill>", Kind::CommandText),
];

#[derive(Default)]
pub(super) struct Thread {
    /// The ids of subagents that the last record started, for the caller to take.
    pub(super) started_subagents: Vec<String>,
    cwd: Option<String>,
    turn: Turn,
    calls: Calls,
}

#[derive(Default, PartialEq, Eq)]
enum Turn {
    #[default]
    Idle,
    AwaitingPrompt,
    /// A further prompt was typed while the agent worked.
    Prompted,
}

impl Thread {
    pub(super) fn read(&mut self, record: &Value) -> Vec<Entry> {
        let payload = &record["payload"];
        let time = record["timestamp"].as_str().and_then(|text| humantime::parse_rfc3339(text).ok());
        let mut entries = match record["type"].as_str() {
            Some("session_meta" | "turn_context") => {
                self.cwd = payload["cwd"].as_str().map(str::to_owned).or(self.cwd.take());
                Vec::new()
            }
            Some("event_msg") => self.read_event(payload),
            Some("response_item") => match payload["type"].as_str() {
                Some("message") => message(payload),
                Some("agent_message") => vec![message_between_agents(payload)],
                _ => self.calls.read_response_item(payload, time),
            },
            Some("compacted") => vec![Entry::new(Kind::Notice, "The conversation was compacted.")],
            _ => Vec::new(),
        };
        for entry in &mut entries {
            entry.time = entry.time.or(time);
            // A call's own folder may be relative to the thread's.
            entry.cwd = match (&self.cwd, entry.cwd.take()) {
                (Some(base), Some(own)) => Some(Path::new(base).join(own).to_string_lossy().into_owned()),
                (base, own) => own.or_else(|| base.clone()),
            };
        }
        entries
    }

    fn read_event(&mut self, event: &Value) -> Vec<Entry> {
        match event["type"].as_str() {
            Some("task_started") => self.turn = Turn::AwaitingPrompt,
            Some("task_complete" | "turn_aborted") => self.turn = Turn::Idle,
            Some("item_completed") => return self.read_item(event),
            // The older form of history has these in place of items.
            Some("user_message") => return vec![self.prompt(output_text(&event["message"]))],
            Some("collab_agent_spawn_end") => self.start_subagent(&event["new_thread_id"]),
            _ => {}
        }
        Vec::new()
    }

    fn read_item(&mut self, event: &Value) -> Vec<Entry> {
        let item = &event["item"];
        match item["type"].as_str() {
            Some("UserMessage") => return vec![self.prompt(output_text(&item["content"]))],
            Some("SubAgentActivity") if item["kind"] == "started" => {
                self.start_subagent(&item["agent_thread_id"]);
            }
            Some("CollabAgentToolCall") if item["tool"] == "spawn_agent" => {
                for id in item["receiver_thread_ids"].as_array().into_iter().flatten() {
                    self.start_subagent(id);
                }
            }
            _ => return self.calls.read_completed_item(event),
        }
        Vec::new()
    }

    fn start_subagent(&mut self, id: &Value) {
        self.started_subagents.extend(id.as_str().map(str::to_owned));
    }

    fn prompt(&mut self, text: String) -> Entry {
        let kind = if self.turn == Turn::Prompted { Kind::MidTurnPrompt } else { Kind::Prompt };
        if self.turn == Turn::AwaitingPrompt {
            self.turn = Turn::Prompted;
        }
        Entry::new(kind, text)
    }
}

fn message(message: &Value) -> Vec<Entry> {
    let parts = message["content"].as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
    // A user may type anything, a heading or a tag included.
    let kinds = &message["internal_chat_message_metadata_passthrough"]["content_item_kinds"];
    match message["role"].as_str() {
        Some("assistant") => parts.map(|text| Entry::new(Kind::Reply, text)).collect(),
        Some("user") if kinds[0] != "user.text" => parts.filter_map(text_from_codex).collect(),
        _ => Vec::new(),
    }
}

fn text_from_codex(text: &str) -> Option<Entry> {
    let Some(rest) = text.strip_prefix(INSTRUCTIONS_HEADING) else {
        let (_, kind) = TAGGED_TEXTS.into_iter().find(|(tag, _)| text.starts_with(tag))?;
        return Some(Entry::new(kind, text));
    };
    let (heading, body) = rest.split_once('\n')?;
    let body = body.trim().trim_start_matches("<INSTRUCTIONS>").trim_end_matches("</INSTRUCTIONS>").trim();
    let file = Path::new(heading.strip_prefix(" for ").unwrap_or_default()).join("AGENTS.md");
    Some(Entry { path: Some(file.to_string_lossy().into_owned()), ..Entry::new(Kind::InstructionFile, body) })
}

fn message_between_agents(message: &Value) -> Entry {
    let text = output_text(&message["content"]);
    let is_task = text.starts_with("Message Type: NEW_TASK") && message["recipient"] != "/root";
    Entry::new(if is_task { Kind::Prompt } else { Kind::Notice }, text)
}
