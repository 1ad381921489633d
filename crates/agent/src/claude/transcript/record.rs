//! Picks the known records out of a transcript; most lines are bookkeeping.

use serde::Deserialize;
use serde_json::Value;

use crate::claude::tools;
use crate::transcript::lines::parse_record;
use crate::transcript::{Entry, Kind};
use crate::wiring::Release;

/// The types of record that [`parse`] takes entries or queued messages from.
pub(super) const READ_TYPES: [&str; 4] = ["user", "assistant", "attachment", "queue-operation"];

/// User records that open with one of these were not typed as a prompt.
const NOT_PROMPTS: [(&str, Kind); 8] = [
    ("<command-name>", Kind::UserCommand),
    ("<command-message>", Kind::UserCommand),
    ("<bash-input>", Kind::UserCommand),
    ("<bash-stdout>", Kind::Notice),
    ("<bash-stderr>", Kind::Notice),
    ("<local-command-", Kind::Notice),
    ("<task-notification>", Kind::Notice),
    ("[Request interrupted", Kind::Notice),
];

/// How the result of a call that the user refused begins.
const REFUSALS: [&str; 2] = ["The user doesn't want to ", "Permission for this tool use was denied"];
/// From this release on, a refusal is known to be marked as one, so a tool's error cannot pose as the user.
const FIRST_RELEASE_MARKING_REFUSALS: Release = Release(2, 1, 358);

/// The entries and metadata of one line.
#[derive(Default)]
pub(super) struct Parsed {
    pub(super) entries: Vec<Entry>,
    pub(super) uuid: Option<String>,
    pub(super) session: Option<String>,
    pub(super) cwd: Option<String>,
    pub(super) release: Option<Release>,
    /// The subagent whose record this is.
    pub(super) side_chain: Option<String>,
    /// The subagent whose result this record gives to its parent.
    pub(super) reporting_subagent: Option<String>,
    pub(super) queue_change: Option<QueueChange>,
}

/// A change to the queue of messages that the user typed while the agent worked.
pub(super) enum QueueChange {
    Add(Box<Entry>),
    /// The first message becomes a prompt, which has a record of its own.
    StartTurn,
    /// The message with this text, or else the first one, goes to the running turn.
    Remove(String),
    /// The user took all messages back to edit them.
    TakeBack,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record {
    r#type: Value,
    message: Message,
    attachment: Value,
    cwd: Value,
    timestamp: Value,
    origin: Value,
    is_meta: Value,
    turn_companion: Value,
    is_compact_summary: Value,
    tool_use_result: Value,
    user_feedback: Value,
    tool_denial_kind: Value,
    uuid: Value,
    session_id: Value,
    is_sidechain: Value,
    agent_id: Value,
    version: Value,
    operation: Value,
    content: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    content: Value,
}

/// Whether a line is an `api-request` record. These make up most of a transcript's bytes, and are skipped unparsed.
pub(super) fn is_bookkeeping(line: &[u8]) -> bool {
    line.starts_with(br#"{"type":"api-request"#)
}

pub(super) fn parse(line: &[u8]) -> Parsed {
    if is_bookkeeping(line) {
        return Parsed::default();
    }
    let record: Record = parse_record(line);
    let mut entries = match record.r#type.as_str() {
        Some("user") => user(&record),
        Some("assistant") => assistant(&record.message.content),
        Some("attachment") => attachment(&record.attachment),
        _ => Vec::new(),
    };
    let time = record.timestamp.as_str().and_then(|text| humantime::parse_rfc3339(text).ok());
    for entry in &mut entries {
        (entry.cwd, entry.time) = (owned(&record.cwd), time);
        if entry.kind == Kind::Notice {
            entry.ended_call_id = ended_call(&entry.text);
        }
    }
    Parsed {
        entries,
        uuid: owned(&record.uuid),
        session: owned(&record.session_id),
        cwd: owned(&record.cwd),
        release: release(&record),
        side_chain: (record.is_sidechain == true)
            .then(|| record.agent_id.as_str().unwrap_or("subagent").to_owned()),
        reporting_subagent: owned(&record.tool_use_result["agentId"]),
        queue_change: queue_change(&record),
    }
}

fn release(record: &Record) -> Option<Release> {
    Release::find_in(record.version.as_str()?)
}

fn queue_change(record: &Record) -> Option<QueueChange> {
    let operation = record.operation.as_str().filter(|_| record.r#type == "queue-operation")?;
    let text = text_of(&record.content);
    Some(match operation {
        "enqueue" => {
            let mut entry = Entry::new(kind_of(&text, &record.origin, Kind::MidTurnPrompt), text);
            entry.time = record.timestamp.as_str().and_then(|text| humantime::parse_rfc3339(text).ok());
            if entry.kind == Kind::Notice {
                entry.ended_call_id = ended_call(&entry.text);
            }
            QueueChange::Add(Box::new(entry))
        }
        "dequeue" => QueueChange::StartTurn,
        "remove" => QueueChange::Remove(text),
        "popAll" => QueueChange::TakeBack,
        _ => return None,
    })
}

/// Older releases keep what the user typed with a refusal only in the call's result.
fn feedback_in_refusal(record: &Record, result: &Entry) -> Option<String> {
    let is_refusal = result.kind == Kind::ToolError
        && REFUSALS.iter().any(|start| result.text.starts_with(start))
        && (record.tool_denial_kind.is_string()
            || release(record).is_none_or(|release| release < FIRST_RELEASE_MARKING_REFUSALS));
    let (_, words) = result.text.split_once("he user said:").filter(|_| is_refusal)?;
    Some(words.trim().to_owned())
}

fn user(record: &Record) -> Vec<Entry> {
    let content = &record.message.content;
    let mut entries: Vec<Entry> =
        blocks(content).filter(|block| block["type"] == "tool_result").map(tool_result).collect();
    let text = text_of(content);
    if entries.is_empty() {
        if record.is_compact_summary == true {
            return vec![Entry::new(Kind::Notice, "The conversation was compacted here.")];
        }
        let kind = match kind_of(&text, &record.origin, Kind::Prompt) {
            _ if record.is_meta == true && record.turn_companion == true => Kind::CommandText,
            _ if record.is_meta == true => Kind::Notice,
            // A command that goes to the model starts a turn; one that Claude Code handles does not.
            Kind::UserCommand if text.starts_with("<command-message>") => Kind::Prompt,
            kind => kind,
        };
        return if text.is_empty() { Vec::new() } else { vec![Entry::new(kind, text)] };
    }
    entries[0].is_still_running = tools::runs_in_background(&record.tool_use_result);
    entries[0].saved_output = owned(&record.tool_use_result["persistedOutputPath"]);
    let call_id = entries[0].call_id.clone();
    let answers = record.tool_use_result.get("answers").filter(|answers| answers.is_object());
    if let Some(answers) = answers {
        entries.push(Entry { call_id: call_id.clone(), ..Entry::new(Kind::Answer, answers.to_string()) });
    }
    // Text sent with a refusal has its own field. Text sent with an approval is a block beside the result.
    let in_refusal = feedback_in_refusal(record, &entries[0]);
    let feedback = record.user_feedback.as_str().or(in_refusal.as_deref()).unwrap_or(&text);
    if !feedback.is_empty() {
        let kind = if feedback.starts_with("<system-reminder>") { Kind::Notice } else { Kind::Feedback };
        entries.push(Entry { call_id, ..Entry::new(kind_of(feedback, &Value::Null, kind), feedback) });
    }
    entries
}

/// Returns `typed` if a person wrote `text` to the agent, and otherwise the kind of generated text that it is.
fn kind_of(text: &str, origin: &Value, typed: Kind) -> Kind {
    match NOT_PROMPTS.iter().find(|(start, _)| text.starts_with(start)) {
        Some((_, kind)) => *kind,
        None if origin["kind"].as_str().is_some_and(|kind| kind != "human") => Kind::Notice,
        None => typed,
    }
}

/// The id of the call whose end a notice reports. A monitor sends notices while it runs, and only the last has a
/// status.
fn ended_call(notice: &str) -> Option<String> {
    let (_, rest) = notice.split_once("<tool-use-id>").filter(|_| notice.contains("<status>"))?;
    Some(rest.split_once('<')?.0.to_owned())
}

fn tool_result(block: &Value) -> Entry {
    let kind = if block["is_error"] == true { Kind::ToolError } else { Kind::ToolResult };
    Entry { call_id: owned(&block["tool_use_id"]), ..Entry::new(kind, text_of(&block["content"])) }
}

fn assistant(content: &Value) -> Vec<Entry> {
    let entries = blocks(content).filter_map(|block| match block["type"].as_str()? {
        "text" => Some(Entry::new(Kind::Reply, block["text"].as_str()?)),
        "tool_use" => {
            let tool = block["name"].as_str().unwrap_or_default();
            Some(Entry::of_call(tools::call(tool, owned(&block["id"]), block["input"].clone())))
        }
        _ => None,
    });
    entries.chain(content.as_str().map(|text| Entry::new(Kind::Reply, text))).collect()
}

fn attachment(attachment: &Value) -> Vec<Entry> {
    let file = |file: &Value| {
        Some(Entry {
            path: owned(&file["path"]),
            ..Entry::new(Kind::InstructionFile, file["content"].as_str()?)
        })
    };
    match attachment["type"].as_str() {
        Some("instructions") => blocks(&attachment["files"]).filter_map(file).collect(),
        Some("nested_memory") => file(&attachment["content"]).into_iter().collect(),
        Some("file") => {
            let text = attachment["content"]["file"]["content"].as_str();
            Vec::from_iter(text.map(|text| Entry {
                tool: Some("an attachment".to_owned()),
                ..Entry::new(Kind::ToolResult, text)
            }))
        }
        Some("queued_command") => {
            let text = text_of(&attachment["prompt"]);
            vec![Entry::new(kind_of(&text, &attachment["origin"], Kind::MidTurnPrompt), text)]
        }
        _ => Vec::new(),
    }
}

/// Content is a string or a list of blocks.
fn text_of(content: &Value) -> String {
    let parts = blocks(content).filter_map(|block| match block["type"].as_str()? {
        "text" => block["text"].as_str(),
        "image" => Some("[image]"),
        "document" => Some("[document]"),
        _ => None,
    });
    parts.chain(content.as_str()).collect::<Vec<_>>().join("\n")
}

fn blocks(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn owned(text: &Value) -> Option<String> {
    text.as_str().map(str::to_owned)
}
