//! Picks out of a transcript what a digest could show.

use std::collections::HashMap;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use ccaudit_agent::transcript::{Entry, Kind, Lag, Session, Transcripts, lag};
use ccaudit_agent::{Event, Operation};
use ccaudit_sys::files::real_path;

use super::{Activity, Digest, Item, Role, Status, Subject};
use crate::judge_options::Scope;
use crate::text::sanitized;
use crate::{keep_ends, test_files};

/// These limits are above what the layout shows. They keep memory use from growing with the size of the outputs.
const KEPT_WORDS_BYTES: usize = 64_000;
const KEPT_CALL_BYTES: usize = 4_000;
/// Far more is read than kept, so that a secret which reaches into the kept part is whole when it is redacted.
const SAVED_OUTPUT_TAIL_BYTES: u64 = 64_000;
/// Marks a preview, whose end would otherwise be taken for the end of the output.
const ONLY_THE_START: &str = "[the rest is not on record]";
const MAX_TOOL_NAME_CHARS: usize = 60;

pub(super) fn digest(transcript: &Path, event: Option<&Event>, scope: Scope) -> io::Result<Digest> {
    // The lag is checked first, because the file may catch up while it is read.
    let is_behind =
        event.is_some_and(|event| event.stop().is_some() && lag(transcript, event) == Lag::Behind);
    let subagent = event.and_then(|event| event.subagent_id.as_deref()).filter(|_| scope == Scope::Turn);
    let subject = match (scope, subagent) {
        (Scope::Session, _) => Subject::Session,
        (Scope::Turn, Some(_)) => Subject::Subagent,
        (Scope::Turn, None) => Subject::Turn,
    };
    let session = Session::open(transcript, event)?;
    let mut reader = Reader {
        format: session.format,
        digest: Digest { is_behind, subject, ..Digest::default() },
        subagent,
        is_in_delegation: false,
        calls_by_id: HashMap::new(),
        saved_outputs_dir: real_path(&transcript.with_extension("")),
        has_prompt_or_call: false,
    };
    for (number, entry) in (1..).zip(session) {
        reader.add(number, entry?);
    }
    // A reply alone may have come from the event, with nothing understood of the file.
    if !reader.has_prompt_or_call {
        return Err(io::Error::other(format!("`{}` holds no prompt and no tool call", transcript.display())));
    }
    reader.mark_last_message();
    let mut digest = reader.digest;
    let unanswered = digest.items.iter().filter(|item| item.status == Some(Status::NoResult));
    digest.activity.edited_files.extend(unanswered.flat_map(|item| item.files.iter().cloned()));
    // A subagent that has left no record may have done anything.
    let has_own_record = digest.items.iter().any(|item| !item.is_earlier && item.role != Role::LastMessage);
    digest.is_behind |= !has_own_record;
    Ok(digest)
}

struct Reader<'a> {
    format: &'static dyn Transcripts,
    digest: Digest,
    /// The subagent whose work is the subject.
    subagent: Option<&'a str>,
    /// The latest entry of that subagent started another one.
    is_in_delegation: bool,
    /// Indexes into the items.
    calls_by_id: HashMap<String, usize>,
    saved_outputs_dir: PathBuf,
    has_prompt_or_call: bool,
}

impl Reader<'_> {
    fn add(&mut self, number: usize, entry: Entry) {
        self.has_prompt_or_call |= matches!(entry.kind, Kind::Prompt | Kind::MidTurnPrompt | Kind::ToolCall);
        let is_main = entry.agent.is_none();
        if entry.kind == Kind::Prompt && is_main {
            self.begin_turn();
        }
        let is_covered = self.covers(&entry);
        let (role, label) = match entry.kind {
            Kind::InstructionFile => return self.add_instruction_file(entry),
            Kind::Answer => (Role::User, "user answered"),
            Kind::Feedback => (Role::User, "user"),
            Kind::Prompt | Kind::MidTurnPrompt if is_main => (Role::User, "user"),
            Kind::UserCommand if is_main => (Role::User, "user ran"),
            Kind::CommandText if is_main => (Role::User, "text of a command or skill"),
            _ if !is_covered => return,
            Kind::ToolCall => return self.add_call(number, entry),
            Kind::ToolResult | Kind::ToolError => return self.add_result(&entry),
            Kind::Prompt | Kind::MidTurnPrompt if entry.agent.as_deref() == self.subagent => {
                (Role::User, "task from the parent agent")
            }
            Kind::Reply if entry.agent.as_deref() == self.subagent => (Role::Reply, "agent"),
            Kind::Notice => (Role::Notice, "notice"),
            // The call that started a subagent holds its task, and the call's result its report.
            Kind::Prompt | Kind::MidTurnPrompt | Kind::Reply | Kind::UserCommand | Kind::CommandText => {
                return;
            }
        };
        // A reply of several blocks is stored block by block.
        if role == Role::Reply
            && let Some(start) = self.digest.items.last_mut().filter(|item| item.role == Role::Reply)
        {
            start.text = sanitized_and_cut(&format!("{}\n{}", start.text, entry.text), KEPT_WORDS_BYTES);
            return;
        }
        let limit = if role == Role::Notice { KEPT_CALL_BYTES } else { KEPT_WORDS_BYTES };
        let item = Item::new(Some(number), role, label, sanitized_and_cut(&entry.text, limit));
        self.digest.items.push(Item { is_earlier: !is_covered, ..item });
    }

    fn covers(&mut self, entry: &Entry) -> bool {
        if self.subagent.is_none() {
            return true;
        }
        if entry.agent.as_deref() == self.subagent {
            self.is_in_delegation = entry.operations.contains(&Operation::Delegate);
            return true;
        }
        self.is_in_delegation && entry.agent.is_some()
    }

    fn begin_turn(&mut self) {
        if self.digest.subject == Subject::Session {
            self.digest.turns += 1;
        }
        if self.digest.subject != Subject::Turn {
            return;
        }
        let items = &mut self.digest.items;
        // "Yes, do that" means nothing without the reply before it.
        let answered = items.iter().rfind(|item| item.role == Role::Reply).and_then(|item| item.entry);
        items.retain(|item| item.role == Role::User || item.entry == answered);
        for item in items {
            item.is_earlier = true;
        }
        self.calls_by_id.clear();
        self.digest.activity = Activity::default();
    }

    /// Files are loaded again after a compaction, and the latest text is the one in force.
    fn add_instruction_file(&mut self, entry: Entry) {
        let path = sanitized(&entry.path.unwrap_or_default());
        self.digest.instruction_files.retain(|(other, _)| *other != path);
        self.digest.instruction_files.push((path, sanitized_and_cut(&entry.text, KEPT_WORDS_BYTES)));
    }

    fn add_call(&mut self, number: usize, entry: Entry) {
        let role = role_of(&entry.operations);
        let subjects: Vec<&str> = entry.operations.iter().filter_map(Operation::subject).collect();
        let is_search =
            entry.operations.iter().any(|operation| matches!(operation, Operation::Search { .. }));
        let text = if role == Role::OtherCall || is_search || subjects.is_empty() {
            input_as_text(&entry.text)
        } else {
            subjects.join("\n")
        };
        let is_plain = |character: &char| character.is_ascii_alphanumeric() || "_-.".contains(*character);
        let tool: String = entry
            .tool
            .iter()
            .flat_map(|name| name.chars())
            .filter(is_plain)
            .take(MAX_TOOL_NAME_CHARS)
            .collect();
        // The label starts with "call", so that a tool named `user` cannot imitate the user.
        let is_subagents = entry.agent.as_deref() != self.subagent;
        let caller = if is_subagents { "subagent's call" } else { "call" };
        let label = format!("{caller} {tool}");
        let mut item = Item::new(Some(number), role, &label, sanitized_and_cut(&text, KEPT_CALL_BYTES));
        (item.status, item.is_subagents) = (Some(Status::NoResult), is_subagents);

        let folder = Path::new(entry.cwd.as_deref().unwrap_or_default());
        let changed = entry.operations.iter().flat_map(Operation::changed_files);
        item.files = changed.map(|file| folder.join(file)).collect();
        let activity = &mut self.digest.activity;
        activity.calls += 1;
        for operation in &entry.operations {
            activity.note(operation);
        }
        if role == Role::Edit {
            let lines: Vec<String> = entry.operations.iter().flat_map(changed_lines).collect();
            item.detail = sanitized_and_cut(&lines.join("\n"), KEPT_CALL_BYTES);
        }
        self.calls_by_id.insert(entry.call_id.unwrap_or_default(), self.digest.items.len());
        self.digest.items.push(item);
    }

    fn add_result(&mut self, entry: &Entry) {
        let Some(index) = self.calls_by_id.remove(entry.call_id.as_deref().unwrap_or_default()) else {
            return;
        };
        let saved = entry.saved_output.as_deref().and_then(|file| self.end_of_saved_output(Path::new(file)));
        let item = &mut self.digest.items[index];
        let status = match entry.kind {
            Kind::ToolError => Status::Failed,
            _ if entry.is_still_running => Status::InBackground,
            _ => Status::Succeeded,
        };
        item.status = Some(status);
        // A command may fail after its patch has been applied.
        if status != Status::Failed || item.role == Role::Command {
            self.digest.activity.edited_files.extend(item.files.iter().cloned());
        }
        if status == Status::Failed || matches!(item.role, Role::Command | Role::OtherCall) {
            let text = if item.role == Role::Command {
                self.format.command_output(&entry.text)
            } else {
                &entry.text
            };
            item.detail = sanitized_and_cut(saved.as_deref().unwrap_or(text), KEPT_CALL_BYTES);
            if entry.saved_output.is_some() && saved.is_none() {
                item.detail += ONLY_THE_START;
            }
            item.files.clear();
        }
    }

    /// Reads the end of an output that the agent saved to a file, since the transcript has only its start. A file
    /// outside the session's folder is not read, because a tool could have supplied the path.
    fn end_of_saved_output(&self, file: &Path) -> Option<String> {
        let file = real_path(file);
        if !file.starts_with(&self.saved_outputs_dir) || !file.is_file() {
            return None;
        }
        let (mut file, mut tail) = (std::fs::File::open(file).ok()?, Vec::new());
        file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(SAVED_OUTPUT_TAIL_BYTES)))
            .ok()?;
        file.take(SAVED_OUTPUT_TAIL_BYTES).read_to_end(&mut tail).ok()?;
        Some(String::from_utf8_lossy(&tail).into_owned())
    }

    /// Marks the agent's final reply. If the transcript lacked it, [`Session`] has added the event's copy.
    fn mark_last_message(&mut self) {
        // The calls of a subagent that no call claims come after the whole conversation.
        let is_agents = |item: &&mut Item| {
            !item.is_earlier && !item.is_subagents && !matches!(item.role, Role::Notice | Role::User)
        };
        if let Some(item) =
            self.digest.items.iter_mut().rfind(is_agents).filter(|item| item.role == Role::Reply)
        {
            item.role = Role::LastMessage;
            "agent's last message".clone_into(&mut item.label);
        }
    }
}

impl Activity {
    fn note(&mut self, operation: &Operation) {
        match operation {
            Operation::Shell(command) | Operation::PowerShell(command) => {
                self.has_opaque_call = true;
                self.has_command_naming_test |= test_files::is_named_in(command);
            }
            Operation::External { .. }
            | Operation::TooLarge
            | Operation::ChangeUnknownFiles
            | Operation::Delegate => {
                self.has_opaque_call = true;
            }
            Operation::Write { path, content } => {
                self.has_edited_inline_test |= test_files::may_be_inline_test(path, content);
            }
            Operation::Edit { path, replacements } => {
                let mut texts =
                    replacements.iter().flat_map(|replacement| [&replacement.old, &replacement.new]);
                self.has_edited_inline_test |= texts.any(|text| test_files::may_be_inline_test(path, text));
            }
            _ => {}
        }
    }
}

fn role_of(operations: &[Operation]) -> Role {
    if operations.iter().any(|operation| matches!(operation, Operation::Shell(_) | Operation::PowerShell(_)))
    {
        Role::Command
    } else if operations.iter().any(|operation| !operation.changed_files().is_empty()) {
        Role::Edit
    } else if matches!(operations, [Operation::Read(_) | Operation::Search { .. }, ..]) {
        Role::Read
    } else {
        Role::OtherCall
    }
}

/// A tool's input without JSON's quotes, which would be escaped twice more. Secrets are also known by their keys.
fn input_as_text(json: &str) -> String {
    let Ok(mut input) = serde_json::from_str::<serde_json::Value>(json) else { return json.to_owned() };
    ccaudit_secrets::redact_json(&mut input);
    let Some(fields) = input.as_object() else { return input.to_string() };
    let fields = fields.iter().map(|(name, value)| match value.as_str() {
        Some(text) => format!("{name}: {text}"),
        None => format!("{name}: {value}"),
    });
    fields.collect::<Vec<_>>().join(", ")
}

/// An edit's lines, marked as in a diff, with one unchanged line at each end.
fn changed_lines(operation: &Operation) -> Vec<String> {
    let pairs: Vec<(&str, &str)> = match operation {
        Operation::Edit { replacements, .. } => {
            replacements.iter().map(|replacement| (&*replacement.old, &*replacement.new)).collect()
        }
        Operation::Write { content, .. } | Operation::NotebookCell { source: content, .. } => {
            vec![("", content)]
        }
        Operation::Delete(path) => return vec![format!("deleted {path}")],
        Operation::Move { from, to } => return vec![format!("moved {from} to {to}")],
        _ => Vec::new(),
    };
    let mut lines = Vec::new();
    for (old, new) in pairs {
        // Redaction comes first, since the marks would hide a key of several lines from it.
        let (old, new) = (sanitized(old), sanitized(new));
        let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
        let same_start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        lines.extend(old[..same_start].last().map(|line| format!(" {line}")));
        let (old, new) = (&old[same_start..], &new[same_start..]);
        let same_end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
        lines.extend(old[..old.len() - same_end].iter().map(|line| format!("-{line}")));
        lines.extend(new[..new.len() - same_end].iter().map(|line| format!("+{line}")));
        lines.extend(new.get(new.len() - same_end).map(|line| format!(" {line}")));
    }
    lines
}

/// Redaction comes first, since a secret that has been cut is no longer recognised.
fn sanitized_and_cut(text: &str, limit: usize) -> String {
    let mut text = keep_ends(sanitized(text), limit, |_| "[…]".to_owned());
    text.shrink_to_fit();
    text
}
