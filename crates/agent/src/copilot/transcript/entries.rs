//! Turns a transcript's records into entries. Most records are bookkeeping.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::path::Path;

use super::is_notification;
use super::record::Record;
use crate::copilot::tools;
use crate::is_our_feedback;
use crate::transcript::lines::{Line, LineReader, parse_record};
use crate::transcript::{Entry, Kind};

pub(super) struct Reader {
    lines: LineReader,
    ready: VecDeque<Entry>,
    state: State,
}

/// The state that earlier records leave for later ones.
#[derive(Default)]
struct State {
    /// The folder in which each command starts. A `cd` does not carry over to the next command.
    cwd: Option<String>,
    /// The tool of each call that has no result yet, by the call's id.
    open_calls: HashMap<String, String>,
    /// The call whose command runs in each shell in the background.
    calls_by_shell: HashMap<String, String>,
    /// The reason with which a hook has just refused a stop. It comes back as a message from the user.
    stop_feedback: Option<String>,
}

impl Reader {
    pub(super) fn open(transcript: &Path) -> io::Result<Self> {
        Ok(Self { lines: LineReader::open(transcript)?, ready: VecDeque::new(), state: State::default() })
    }
}

impl Iterator for Reader {
    type Item = io::Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            match self.lines.next_line(parse_record).transpose()? {
                Ok(Line::Parsed(record)) => self.ready = self.state.entries(&record).into(),
                Ok(Line::Skipped(notice)) => self.ready.push_back(*notice),
                Err(error) => return Some(Err(error)),
            }
        }
        self.ready.pop_front().map(Ok)
    }
}

impl State {
    fn entries(&mut self, record: &Record) -> Vec<Entry> {
        self.remember(record);
        let with_text = |kind, field| Vec::from_iter(record.text(field).map(|text| Entry::new(kind, text)));
        let mut entries = match record.kind() {
            "user.message" => with_text(self.kind_of_message(record), "content"),
            "assistant.message" => with_text(Kind::Reply, "content"),
            "session.task_complete" => with_text(Kind::Reply, "summary"),
            "skill.invoked" => with_text(Kind::CommandText, "content"),
            "session.error" => with_text(Kind::Notice, "message"),
            "tool.user_requested" => {
                vec![Entry::new(Kind::UserCommand, record.data["arguments"].to_string())]
            }
            "tool.execution_start" => vec![self.call(record)],
            "tool.execution_complete" => self.result(record),
            "system.notification" => vec![self.notification(record)],
            "session.compaction_complete" => {
                vec![Entry::new(Kind::Notice, "The conversation was compacted here.")]
            }
            "abort" => vec![Entry::new(Kind::Notice, "The turn was interrupted.")],
            _ => Vec::new(),
        };
        for entry in &mut entries {
            entry.agent = record.subagent().map(str::to_owned);
            (entry.cwd, entry.time) = (self.cwd.clone(), record.time());
        }
        entries
    }

    fn remember(&mut self, record: &Record) {
        let data = &record.data;
        match record.kind() {
            "session.start" | "session.resume" | "session.context_changed" if record.subagent().is_none() => {
                if let Some(cwd) = data["context"]["cwd"].as_str().or(record.text("cwd")) {
                    self.cwd = Some(cwd.to_owned());
                }
            }
            "hook.end" if data["hookType"] == "agentStop" && data["output"]["decision"] == "block" => {
                self.stop_feedback = data["output"]["reason"].as_str().map(str::to_owned);
            }
            _ => {}
        }
    }

    fn kind_of_message(&mut self, record: &Record) -> Kind {
        let text = record.text("content").unwrap_or_default();
        let is_feedback = self.stop_feedback.take_if(|reason| reason.trim() == text.trim()).is_some();
        match record.text("source") {
            _ if is_feedback || is_our_feedback(text) || is_notification(text) => Kind::Notice,
            _ if record.data["isAutopilotContinuation"] == true => Kind::Notice,
            Some(source) if source.starts_with("skill-") => Kind::CommandText,
            Some(source) if source.starts_with("agent-") && record.subagent().is_some() => Kind::Prompt,
            Some(source) if source == "system" || source.starts_with("agent-") => Kind::Notice,
            _ if record.data["delivery"] == "steering" => Kind::MidTurnPrompt,
            _ => Kind::Prompt,
        }
    }

    fn call(&mut self, record: &Record) -> Entry {
        let (tool, id) = (record.text("toolName").unwrap_or_default(), record.text("toolCallId"));
        if let Some(id) = id {
            self.open_calls.insert(id.to_owned(), tool.to_owned());
        }
        Entry::of_call(tools::call(tool, id.map(str::to_owned), record.data["arguments"].clone()))
    }

    fn result(&mut self, record: &Record) -> Vec<Entry> {
        let id = record.text("toolCallId").unwrap_or_default();
        let tool = self.open_calls.remove(id).unwrap_or_default();
        let entry = |kind, text: &str| Entry { call_id: Some(id.to_owned()), ..Entry::new(kind, text) };
        if record.data["success"] == false {
            let error = record.data["error"]["message"].as_str().unwrap_or_default();
            return vec![entry(Kind::ToolError, error)];
        }
        let output = record.data["result"]["content"].as_str().unwrap_or_default();
        // Copilot counts a command as a success whatever its exit code.
        let has_failed =
            tools::starts_command(&tool) && tools::exit_code(output).is_some_and(|code| code != 0);
        let mut entries = vec![entry(if has_failed { Kind::ToolError } else { Kind::ToolResult }, output)];
        entries[0].saved_output = tools::saved_output(output);
        if tools::starts_command(&tool)
            && let Some(shell) = tools::running_shell(output)
        {
            entries[0].is_still_running = true;
            self.calls_by_shell.insert(shell.to_owned(), id.to_owned());
        }
        if tools::is_question(&tool) {
            entries.push(entry(Kind::Answer, output));
        }
        entries
    }

    fn notification(&mut self, record: &Record) -> Entry {
        let about = &record.data["kind"];
        let has_ended = about["type"].as_str().is_some_and(|kind| kind.ends_with("_completed"));
        let shell = about["shellId"].as_str().filter(|_| has_ended);
        Entry {
            ended_call_id: shell.and_then(|shell| self.calls_by_shell.remove(shell)),
            ..Entry::new(Kind::Notice, record.text("content").unwrap_or_default())
        }
    }
}
