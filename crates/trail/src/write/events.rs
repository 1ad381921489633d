//! Turns hook events into drafts of entries.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ccaudit_agent::{Event, EventKind, Operation, Reply, ToolCall, ToolResult, UserAnswer};
use serde_json::{Map, Value};

use super::Draft;
use super::draft::without_parent_dirs;
use crate::entry::{ChangedFile, Details, GuardAnswer, GuardVerdict, ToolAnswer, ToolUse};

/// Each entry is synced to disk while the agent waits, so further files of one call share an entry.
const MAX_FILE_ENTRIES: usize = 200;
const MAX_LISTED_FILES: usize = 10_000;

/// The entries that an event adds to the trail. `reply` is the hook's answer to the event.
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

/// Each file that the operations change, once, in its final state.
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
        Some(cwd) if Path::new(path).is_relative() => without_parent_dirs(&cwd.join(path)),
        _ => PathBuf::from(path),
    };
    path.to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use ccaudit_agent::DEFAULT_AGENT;
    use serde_json::json;

    use super::*;

    fn after_patch(operations: Vec<Operation>, succeeded: Option<bool>) -> Event {
        let call = ToolCall { tool: "patch".into(), operations, ..ToolCall::default() };
        let result = Box::new(ToolResult { succeeded, ..ToolResult::default() });
        let cwd = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        Event { kind: EventKind::AfterCall(call, result), cwd: Some(cwd), ..Event::unknown(DEFAULT_AGENT) }
    }

    /// With the paths as they stand in this crate's folder.
    fn stored(draft: &Draft) -> Value {
        let text = serde_json::to_string(&draft.details).unwrap();
        serde_json::from_str(&text.replace(env!("CARGO_MANIFEST_DIR"), "")).unwrap()
    }

    fn write(path: &str) -> Operation {
        Operation::Write { path: path.into(), content: String::new() }
    }

    #[test]
    fn a_patch_leaves_one_entry_for_each_file() {
        let operations = vec![
            Operation::Move { from: "old.rs".into(), to: "lib.rs".into() },
            Operation::Edit { path: "./lib.rs".into(), replacements: Vec::new() },
            Operation::Delete("../unused.rs".into()),
        ];
        let event = after_patch(operations.clone(), Some(true));
        let hash = ccaudit_sys::hash::of(include_bytes!("../lib.rs"));
        assert_eq!(
            Vec::from_iter(
                drafts_for(&event, &Reply::default()).iter().map(|draft| stored(draft)["file"].take())
            ),
            [
                json!({ "path": "/src/old.rs", "sha256": null, "moved_to": "/src/lib.rs" }),
                json!({ "path": "/src/lib.rs", "sha256": hash, "moved_from": "/src/old.rs" }),
                json!({ "path": "/unused.rs", "sha256": null, "deleted": true }),
            ]
        );
        assert!(drafts_for(&after_patch(operations, Some(false)), &Reply::default()).is_empty());
    }

    #[test]
    fn the_files_past_the_limit_share_an_entry() {
        let operations = (0..MAX_FILE_ENTRIES + 2).map(|number| write(&number.to_string())).collect();
        let drafts = drafts_for(&after_patch(operations, None), &Reply::default());
        assert_eq!(drafts.len(), MAX_FILE_ENTRIES + 1);
        assert_eq!(stored(&drafts[MAX_FILE_ENTRIES])["files"], json!(["/src/200", "/src/201"]));
    }

    #[test]
    fn a_verdict_is_the_strictest_part_of_the_reply_and_names_every_file() {
        let (event, text) = (after_patch(vec![write("a"), write("b")], None), || Some(String::new()));
        for (reply, verdict) in [
            (Reply { block: text(), ask: text(), ..Reply::default() }, "deny"),
            (Reply { ask: text(), context: text(), ..Reply::default() }, "ask"),
            (Reply { output: Some(Value::Null), context: text(), ..Reply::default() }, "redact"),
            (Reply { context: text(), ..Reply::default() }, "warn"),
        ] {
            let entry = stored(&verdict_draft(&event, &reply, &[], ""));
            assert_eq!((&entry["verdict"], &entry["files"]), (&json!(verdict), &json!(["/src/a", "/src/b"])));
        }
    }
}
