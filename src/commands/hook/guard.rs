//! The guard's answer to one event.

use std::io::Read;
use std::path::Path;

use ccaudit_claude::{EventKind, HookEvent, Reply, ToolCall};
use ccaudit_guard::{Response, Verdict};

use super::watchdog;
use crate::guard_setup::GuardSetup;
use crate::output::text::count;
use crate::output::{Paint, problems};
use crate::{environment, state};

const MAX_SAVED_OUTPUT_BYTES: u64 = 64 << 20;

pub(super) fn reply(event: &HookEvent) -> Reply {
    match event.kind() {
        kind if kind.precedes_call() => {
            event.tool_call().map(|call| watchdog::watch(event, || before_call(event, &call)))
        }
        EventKind::PostToolUse if event.shows_output() => after_call(event),
        EventKind::PostToolUseFailure => event.tool_error().and_then(after_failure),
        EventKind::UserPromptSubmit => event.prompt().and_then(about_prompt),
        _ => None,
    }
    .unwrap_or_default()
}

fn before_call(event: &HookEvent, call: &ToolCall) -> Reply {
    let project = environment::claude_project_dir();
    let cwd = event.cwd().map(Path::to_owned).or_else(|| std::env::current_dir().ok()).or(project.clone());
    let cwd = cwd.unwrap_or_else(|| "/".into());
    let setup = GuardSetup::new(project.as_ref().unwrap_or(&cwd), &cwd);
    if environment::is_inside_judge() {
        return Reply { block: setup.guard().refusal_for_judge(call), ..Reply::default() };
    }
    let mut reply = verdict_reply(&setup.guard().judge(call));
    let mistakes = problems::render(setup.problems.iter(), &cwd, Paint::NONE);
    if !mistakes.is_empty()
        && event.session_id().is_none_or(|session| state::is_news(&format!("{session}{mistakes}")))
    {
        reply.add_notice(format!(
            "ccaudit: the settings need attention. The guard's built-in rules are on.\n{}",
            mistakes.trim_end()
        ));
    }
    reply
}

fn verdict_reply(verdict: &Verdict) -> Reply {
    let reason = || Some(verdict.reason());
    match verdict.response() {
        Response::Off => Reply::default(),
        Response::Warn => Reply { context: reason(), ..Reply::default() },
        Response::Ask => Reply { ask: reason(), ..Reply::default() },
        Response::Deny => Reply { block: reason(), ..Reply::default() },
    }
}

fn after_call(event: &HookEvent) -> Option<Reply> {
    let mut reply = Reply::default();
    let mut notes = Vec::new();
    let mut output = event.tool_response()?.clone();
    let hidden = ccaudit_secrets::redact_json(&mut output);
    if !hidden.is_empty() {
        reply.output = Some(output);
        notes.push(format!(
            "ccaudit hid {} in this output behind `{}: KIND]`. The real values are still in place and programs can use \
             them. Do not try to reveal them, and never write the marker over one.",
            in_words(&hidden),
            ccaudit_secrets::MARKER_START,
        ));
    }
    if let Some((file, kinds)) = event.saved_output().and_then(|file| Some((file, kinds_in_file(file)?))) {
        let fact = format!("the full output, which Claude Code saved to {file}, holds {kinds}");
        notes.push(format!("ccaudit: {fact}. Do not copy that file anywhere."));
        reply.add_notice(format!("ccaudit: {fact}."));
    }
    reply.context = (!notes.is_empty()).then(|| notes.join("\n"));
    Some(reply)
}

/// Claude Code lets no hook replace the output of a call that failed.
fn after_failure(error: &str) -> Option<Reply> {
    let kinds = kinds_in(error.as_bytes())?;
    Some(Reply {
        context: Some(format!(
            "ccaudit: the output of this failed call holds {kinds}, which could not be hidden. Do not repeat, store or send it."
        )),
        ..Reply::notice(format!(
            "ccaudit: a failed call showed the model {kinds}. If it is live, replace it."
        ))
    })
}

fn about_prompt(prompt: &str) -> Option<Reply> {
    let kinds = kinds_in(prompt.as_bytes())?;
    Some(Reply::notice(format!(
        "ccaudit: your prompt holds {kinds}, which reaches the model and stays in the transcript. If it is live, replace it."
    )))
}

fn kinds_in_file(file: &str) -> Option<String> {
    let mut bytes = Vec::new();
    std::fs::metadata(file).ok().filter(std::fs::Metadata::is_file)?;
    std::fs::File::open(file).ok()?.take(MAX_SAVED_OUTPUT_BYTES).read_to_end(&mut bytes).ok()?;
    kinds_in(&bytes)
}

fn kinds_in(text: &[u8]) -> Option<String> {
    let kinds: Vec<&str> = ccaudit_secrets::find(text).into_iter().map(|secret| secret.kind).collect();
    (!kinds.is_empty()).then(|| in_words(&kinds))
}

fn in_words(kinds: &[&str]) -> String {
    let distinct: std::collections::BTreeSet<&str> = kinds.iter().copied().collect();
    format!("{} ({})", count(kinds.len(), "secret"), Vec::from_iter(distinct).join(", "))
}
