//! What a hook event adds to the trail.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ccaudit_agent::{Event, EventKind, Operation, Reply, ToolCall, ToolResult, UserAnswer};
use serde_json::{Map, Value};

use super::Draft;
use super::draft::without_dots;
use crate::entry::{ChangedFile, Details, GuardAnswer, GuardVerdict, ToolAnswer, ToolUse};

/// Each entry is synced to disk while the agent waits, so further files of one call share an entry.
const MAX_FILE_ENTRIES: usize = 200;
const MAX_LISTED_FILES: usize = 10_000;

/// `reply` is the hook's answer to the event.
pub fn drafts_for(event: &Event, reply: &Reply) -> Vec<Draft> {
    let is_stopped = reply.block.is_some() || reply.ask.is_some();
    match &event.kind {
        EventKind::Prompt(prompt) if prompt.is_typed => {
            vec![Draft::new(prompt.content.clone(), Details::UserPrompt)]
        }
        EventKind::Answers(answers) => answers.iter().map(answer).collect(),
        EventKind::BeforeCall(call) if call.has_no_result_event && !is_stopped => {
            tool_uses(event, call, &ToolResult::default())
        }
        EventKind::AfterCall(call, result) => {
            result.answer.iter().map(answer).chain(tool_uses(event, call, result)).collect()
        }
        _ => Vec::new(),
    }
}

/// The entry for the guard's reply. It is made from the reply itself, so it holds the answer that was really given.
pub fn verdict_draft(event: &Event, reply: &Reply, rules: &[&str], message: &str) -> Draft {
    let verdict = match reply {
        Reply { block: Some(_), .. } => GuardAnswer::Deny,
        Reply { ask: Some(_), .. } => GuardAnswer::Ask,
        Reply { output: Some(_), .. } => GuardAnswer::Redact,
        _ => GuardAnswer::Warn,
    };
    let call = event.call();
    let files = call.iter().flat_map(|call| &call.operations).flat_map(Operation::named_files);
    let mut files: Vec<String> = files.take(MAX_LISTED_FILES).map(|path| full_path(event, path)).collect();
    files.dedup();
    let verdict = GuardVerdict {
        verdict,
        rules: rules.iter().map(|rule| (*rule).to_owned()).collect(),
        tool_name: call.map(|call| call.tool.clone()),
        tool_use_id: call.and_then(|call| call.id.clone()),
        subject: call.and_then(ToolCall::subject).map(str::to_owned),
        files,
    };
    Draft::new(message, Details::GuardVerdict(verdict))
}

fn answer(answer: &UserAnswer) -> Draft {
    let details = ToolAnswer {
        tool_name: answer.tool.clone(),
        tool_input: answer.input.clone(),
        tool_response: answer.response.clone(),
    };
    Draft::new(answer.text.as_str(), Details::ToolAnswer(details))
}

fn tool_uses(event: &Event, call: &ToolCall, result: &ToolResult) -> Vec<Draft> {
    let common = ToolUse {
        tool_name: call.tool.clone(),
        tool_use_id: call.id.clone(),
        success: result.succeeded,
        ..ToolUse::default()
    };
    let mut drafts = Vec::new();
    let mut add =
        |message: &str, details: ToolUse| drafts.push(Draft::new(message, Details::ToolUse(details)));
    for operation in &call.operations {
        match operation {
            Operation::Shell(command) | Operation::PowerShell(command) => {
                add(command, ToolUse { exit_code: result.exit_code, ..common.clone() });
            }
            Operation::External { .. } | Operation::Publish { .. } | Operation::DiscardWorktree => {
                let input = if call.input.is_null() { Value::Object(Map::new()) } else { call.input.clone() };
                add(&call.tool, ToolUse { tool_input: Some(input), ..common.clone() });
            }
            _ => {}
        }
    }
    if result.succeeded != Some(false) {
        let mut files = changed_files(event, &call.operations).into_iter();
        for mut file in files.by_ref().take(MAX_FILE_ENTRIES) {
            if !file.deleted && file.moved_to.is_none() {
                file.sha256 = ccaudit_sys::hash::of_file(Path::new(&file.path)).ok();
            }
            add(&file.path.clone(), ToolUse { file: Some(file), ..common.clone() });
        }
        if files.len() > 0 {
            let message = format!("{} more files", files.len());
            add(
                &message,
                ToolUse { files: files.take(MAX_LISTED_FILES).map(|file| file.path).collect(), ..common },
            );
        }
    }
    drafts
}

/// Each file once, with what became of it in the end.
fn changed_files(event: &Event, operations: &[Operation]) -> Vec<ChangedFile> {
    let mut files: Vec<ChangedFile> = Vec::new();
    let mut positions: HashMap<String, usize> = HashMap::new();
    for operation in operations {
        for (index, path) in operation.changed_files().into_iter().enumerate() {
            let path = full_path(event, path);
            let position = *positions.entry(path.clone()).or_insert(files.len());
            if position == files.len() {
                files.push(ChangedFile { path, ..ChangedFile::default() });
            }
            let file = &mut files[position];
            (file.deleted, file.moved_to) = (matches!(operation, Operation::Delete(_)), None);
            match operation {
                Operation::Move { to, .. } if index == 0 => file.moved_to = Some(full_path(event, to)),
                Operation::Move { from, .. } => file.moved_from = Some(full_path(event, from)),
                _ => {}
            }
        }
    }
    files
}

fn full_path(event: &Event, path: &str) -> String {
    let path = match &event.cwd {
        Some(cwd) if Path::new(path).is_relative() => without_dots(&cwd.join(path)),
        _ => PathBuf::from(path),
    };
    path.to_string_lossy().into_owned()
}
