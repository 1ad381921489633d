//! Turns the messages of a session and of its subagents into one stream of entries.

use std::collections::{HashSet, VecDeque};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

use super::store::{project_root, subagents, time_of};
use crate::Operation;
use crate::gemini::{events, tools};
use crate::transcript::lines::{Line, LineReader, parse_record};
use crate::transcript::{Entry, Kind};

pub(super) struct Conversations {
    /// The main conversation, then the subagent that is being read.
    open: Vec<Conversation>,
    unread_subagents: Vec<(Option<SystemTime>, PathBuf)>,
}

impl Conversations {
    /// `rewound` has the ids of the messages to mark as rewound.
    pub(super) fn open(transcript: &Path, rewound: HashSet<String>) -> io::Result<Self> {
        let main =
            Conversation { rewound, ..Conversation::open(transcript, None, project_root(transcript))? };
        Ok(Self { open: vec![main], unread_subagents: subagents(transcript) })
    }

    fn advance(&mut self) -> io::Result<Option<Entry>> {
        loop {
            let is_main = self.open.len() == 1;
            let Some(conversation) = self.open.last_mut() else { return Ok(None) };
            let (entry, root) = (conversation.advance()?, conversation.root.clone());
            let is_rewound = entry.as_ref().is_some_and(|entry| entry.is_rewound);
            // Nothing links a call to its subagent while that runs, so they are paired in order. A subagent that no
            // call claims comes at the end.
            let starts_subagent =
                entry.as_ref().is_none_or(|entry| entry.operations.contains(&Operation::Delegate));
            if is_main
                && starts_subagent
                && let Some((_, file)) = self.unread_subagents.pop()
            {
                let id = file.file_stem().map(|id| id.to_string_lossy().into_owned());
                self.open.push(Conversation { is_rewound, ..Conversation::open(&file, id, root)? });
            } else if entry.is_none() {
                self.open.pop();
            }
            if entry.is_some() {
                return Ok(entry);
            }
        }
    }
}

impl Iterator for Conversations {
    type Item = io::Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().transpose()
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Item {
    Message,
    Call,
    Result,
}

/// One file: the main conversation or that of a subagent.
struct Conversation {
    lines: LineReader,
    subagent: Option<String>,
    root: Option<String>,
    /// The messages, calls and results that have been given out, by their kind and id.
    seen: HashSet<(Item, String)>,
    rewound: HashSet<String>,
    /// Whether the latest message was rewound away. A subagent is rewound if the call that started it was.
    is_rewound: bool,
    ready: VecDeque<Entry>,
}

impl Conversation {
    fn open(file: &Path, subagent: Option<String>, root: Option<String>) -> io::Result<Self> {
        Ok(Self {
            lines: LineReader::open(file)?,
            subagent,
            root,
            seen: HashSet::new(),
            rewound: HashSet::new(),
            is_rewound: false,
            ready: VecDeque::new(),
        })
    }

    fn advance(&mut self) -> io::Result<Option<Entry>> {
        while self.ready.is_empty() {
            let record: Value = match self.lines.next_line(parse_record)? {
                None => return Ok(None),
                Some(Line::Parsed(record)) => record,
                Some(Line::Skipped(notice)) => {
                    self.ready.push_back(*notice);
                    Value::Null
                }
            };
            if self.subagent.is_none() {
                self.is_rewound = record["id"].as_str().is_some_and(|id| self.rewound.contains(id));
            }
            self.add_message(&record);
        }
        Ok(self.ready.pop_front().map(|entry| Entry {
            agent: self.subagent.clone(),
            is_rewound: self.is_rewound,
            ..entry
        }))
    }

    fn add_message(&mut self, message: &Value) {
        let (text, time) = (tools::text_of(&message["content"]), time_of(&message["timestamp"]));
        if !text.is_empty() && self.is_first(Item::Message, &message["id"]) {
            let entries = match message["type"].as_str() {
                Some("user") => self.user_entries(&text),
                Some("gemini") => vec![Entry::new(Kind::Reply, text)],
                _ => vec![Entry::new(Kind::Notice, text)],
            };
            self.ready.extend(entries.into_iter().map(|entry| Entry {
                time,
                cwd: self.root.clone(),
                ..entry
            }));
        }
        for stored in message["toolCalls"].as_array().into_iter().flatten() {
            self.add_call(stored, time);
        }
    }

    fn user_entries(&mut self, text: &str) -> Vec<Entry> {
        if text.starts_with("<session_context>") {
            let folders = text.split_once("**Workspace Directories:**").map(|(_, rest)| rest.trim_start());
            let first = folders.and_then(|list| list.lines().next()?.strip_prefix("- "));
            self.root = self.root.take().or(first.map(str::to_owned));
            return instruction_files(text);
        }
        let prompt = events::prompt(text);
        let kind = if prompt.is_typed { Kind::Prompt } else { Kind::Notice };
        let mut entries = vec![Entry::new(kind, prompt.content.as_str().unwrap_or_default())];
        if !prompt.attached.is_empty() {
            entries.push(Entry {
                tool: Some("an attachment".to_owned()),
                ..Entry::new(Kind::ToolResult, prompt.attached)
            });
        }
        entries
    }

    /// A call's own time is that of its latest step, so its start is taken from its message.
    fn add_call(&mut self, stored: &Value, started: Option<SystemTime>) {
        let id = stored["id"].as_str().map(str::to_owned);
        let call =
            tools::call(stored["name"].as_str().unwrap_or_default(), id.clone(), stored["args"].clone());
        if self.is_first(Item::Call, &stored["id"]) {
            let folder = self
                .root
                .as_ref()
                .map(|root| Path::new(root).join(tools::working_directory(&call).unwrap_or(".")));
            let cwd =
                folder.map(|folder| folder.components().collect::<PathBuf>().to_string_lossy().into_owned());
            self.ready.push_back(Entry { time: started, cwd, ..Entry::of_call(call.clone()) });
        }
        let has_ended = matches!(stored["status"].as_str(), Some("success" | "error" | "cancelled"));
        if !has_ended || !self.is_first(Item::Result, &stored["id"]) {
            return;
        }
        let response = &stored["result"][0]["functionResponse"]["response"];
        let text = response["output"].as_str().or(response["error"].as_str()).unwrap_or_default();
        // An output that we redacted is stored as an error, though the call did its work.
        let has_run = stored["status"] == "success" || text.starts_with("Tool result blocked");
        let has_succeeded = has_run && tools::exit_code(&call, text).is_none();
        let result = Entry {
            call_id: id,
            time: time_of(&stored["timestamp"]),
            is_still_running: has_run && tools::is_in_background(&call.input),
            ..Entry::new(if has_succeeded { Kind::ToolResult } else { Kind::ToolError }, text)
        };
        let answer = tools::answer(&call, text).map(|answer| Entry {
            kind: Kind::Answer,
            text: answer.text,
            ..result.clone()
        });
        self.ready.push_back(result);
        self.ready.extend(answer);
    }

    fn is_first(&mut self, kind: Item, id: &Value) -> bool {
        id.as_str().is_none_or(|id| self.seen.insert((kind, id.to_owned())))
    }
}

/// The GEMINI.md files, each of which stands between two lines that name it.
fn instruction_files(session_context: &str) -> Vec<Entry> {
    let files = session_context.split("--- Context from: ").skip(1).filter_map(|part| {
        let (path, rest) = part.split_once(" ---\n")?;
        let (text, _) = rest.split_once("--- End of Context from: ")?;
        Some(Entry { path: Some(path.to_owned()), ..Entry::new(Kind::InstructionFile, text) })
    });
    files.collect()
}
