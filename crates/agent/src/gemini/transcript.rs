//! Gemini CLI's transcripts: `tmp/PROJECT/chats/session-TIME-ID.jsonl`, with a header and then messages. A message
//! is written again, under the same id, each time that one of its calls advances.

use std::collections::{HashSet, VecDeque};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use fs_err::File;
use serde::Deserialize;
use serde_json::Value;

use super::{events, tools};
use crate::transcript::{Entries, Entry, Kind, Lag, Transcripts, open_file, read_line, read_raw_line};
use crate::{Event, Operation};

const MAX_HEADER_BYTES: u64 = 64 << 10;

pub(super) struct GeminiTranscripts;

impl Transcripts for GeminiTranscripts {
    fn matches_format(&self, first_line: &[u8]) -> bool {
        crate::json::parse::<Value>(first_line).is_ok_and(|header| header["projectHash"].is_string())
    }

    fn entries(&self, transcript: &Path) -> io::Result<Entries> {
        let root = project_root(transcript);
        let main = Conversation::open(transcript, None, root)?;
        Ok(Box::new(Conversations { open: vec![main], unread_subagents: subagents(transcript) }))
    }

    fn entries_marking_rewinds(&self, transcript: &Path) -> io::Result<Entries> {
        let rewound = rewound_messages(transcript)?;
        let main =
            Conversation { rewound, ..Conversation::open(transcript, None, project_root(transcript))? };
        Ok(Box::new(Conversations { open: vec![main], unread_subagents: subagents(transcript) }))
    }

    fn command_output<'a>(&self, result: &'a str) -> &'a str {
        let inner = result
            .strip_prefix("<untrusted_context>\n")
            .and_then(|it| it.strip_suffix("\n</untrusted_context>"));
        let text = inner.unwrap_or(result);
        let last_line = text.rsplit_once('\n').filter(|(_, last)| last.starts_with("Process Group PGID: "));
        let text = last_line.map_or(text, |(rest, _)| rest);
        text.strip_prefix("Output: ").unwrap_or(text)
    }

    /// Each record is written before the hooks that follow it fire.
    fn lag(&self, transcript: &Path, _: &Event) -> Lag {
        if transcript.is_file() { Lag::CaughtUp } else { Lag::Unknown }
    }

    fn folder_in(&self, config_dir: &Path) -> PathBuf {
        config_dir.join("tmp")
    }

    fn is_session(&self, file: &Path) -> bool {
        file.parent().is_some_and(|folder| folder.ends_with("chats"))
    }

    fn session_id(&self, transcript: &Path) -> Option<String> {
        Some(header(transcript)?["sessionId"].as_str()?.to_owned())
    }

    fn ran_in(&self, transcript: &Path, folder: &Path) -> bool {
        project_root(transcript).is_some_and(|root| Path::new(&root) == folder)
    }

    fn instruction_files(&self) -> &'static [&'static str] {
        &["GEMINI.md"]
    }
}

fn header(transcript: &Path) -> Option<Value> {
    let mut line = Vec::new();
    BufReader::new(open_file(transcript).ok()?).take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).ok()?;
    crate::json::parse(&line).ok()
}

/// The ids of the messages that a `$rewindTo` took back: the one that it names, and all that followed.
fn rewound_messages(transcript: &Path) -> io::Result<HashSet<String>> {
    #[derive(Default, Deserialize)]
    struct Record {
        id: Option<String>,
        #[serde(rename = "$rewindTo")]
        rewind_to: Option<String>,
    }
    let (mut file, mut line) = (BufReader::new(open_file(transcript)?), Vec::new());
    let (mut standing, mut known, mut rewound) = (Vec::new(), HashSet::new(), HashSet::new());
    while read_raw_line(&mut file, &mut line)?.is_some() {
        let record: Record = serde_json::from_slice(&line).unwrap_or_default();
        if let Some(target) = record.rewind_to {
            // Gemini CLI drops every message if it does not know the one that is named.
            rewound.extend(standing.drain(standing.iter().position(|id| *id == target).unwrap_or(0)..));
        }
        standing.extend(record.id.filter(|id| known.insert(id.clone())));
    }
    Ok(rewound)
}

fn project_root(transcript: &Path) -> Option<String> {
    let text = std::fs::read_to_string(transcript.parent()?.with_file_name(".project_root")).ok()?;
    Some(text.trim().to_owned())
}

/// A session's subagents lie in a folder named after its id. The one that started first comes last.
fn subagents(transcript: &Path) -> Vec<(Option<SystemTime>, PathBuf)> {
    let Some(id) = GeminiTranscripts.session_id(transcript).filter(|id| !id.contains(['/', '\\', '.']))
    else {
        return Vec::new();
    };
    let items = std::fs::read_dir(transcript.with_file_name(id)).into_iter().flatten().flatten();
    let files = items.map(|item| item.path()).filter(|file| file.extension().is_some_and(|it| it == "jsonl"));
    let mut found: Vec<_> =
        files.map(|file| (header(&file).and_then(|it| time_of(&it["startTime"])), file)).collect();
    found.sort_by(|one, other| other.cmp(one));
    found
}

fn time_of(timestamp: &Value) -> Option<SystemTime> {
    humantime::parse_rfc3339(timestamp.as_str()?).ok()
}

struct Conversations {
    /// The main conversation, then the subagent that is being read.
    open: Vec<Conversation>,
    unread_subagents: Vec<(Option<SystemTime>, PathBuf)>,
}

impl Conversations {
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

struct Conversation {
    file: BufReader<File>,
    line: Vec<u8>,
    subagent: Option<String>,
    root: Option<String>,
    /// The messages, calls and results that have been given out, by their kind and id.
    seen: HashSet<(&'static str, String)>,
    rewound: HashSet<String>,
    /// Whether the latest message was rewound away. A subagent shares the fate of the call that started it.
    is_rewound: bool,
    ready: VecDeque<Entry>,
}

impl Conversation {
    fn open(file: &Path, subagent: Option<String>, root: Option<String>) -> io::Result<Self> {
        let file = BufReader::new(open_file(file)?);
        Ok(Self {
            file,
            line: Vec::new(),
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
            let mut record = Value::Null;
            // The last line may be half written.
            let keep_record = |line: &[u8]| {
                record = crate::json::parse(line).unwrap_or_default();
                Vec::new()
            };
            let Some(notices) = read_line(&mut self.file, &mut self.line, keep_record)? else {
                return Ok(None);
            };
            self.ready.extend(notices);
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
        if !text.is_empty() && self.is_first("message", &message["id"]) {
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
        if self.is_first("call", &stored["id"]) {
            let folder =
                self.root.as_ref().map(|root| Path::new(root).join(tools::folder_of(&call).unwrap_or(".")));
            let cwd =
                folder.map(|folder| folder.components().collect::<PathBuf>().to_string_lossy().into_owned());
            self.ready.push_back(Entry { time: started, cwd, ..Entry::of_call(call.clone()) });
        }
        let has_ended = matches!(stored["status"].as_str(), Some("success" | "error" | "cancelled"));
        if !has_ended || !self.is_first("result", &stored["id"]) {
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
        self.ready.extend([result].into_iter().chain(answer));
    }

    fn is_first(&mut self, kind: &'static str, id: &Value) -> bool {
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
