//! The guard's answer to one event.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use ccaudit_claude::{EventKind, HookEvent, Reply, ToolCall};
use ccaudit_guard::{Response, Verdict};

use ccaudit_trail::{Draft, EventType};
use serde_json::json;

use crate::guard_setup::GuardSetup;
use crate::output::text::count;
use crate::output::{Paint, problems};
use crate::watchdog;
use crate::{environment, state};

const PATIENCE: Duration = Duration::from_secs(20);
const MAX_SAVED_OUTPUT_BYTES: u64 = 64 << 20;

/// The reply and, if the guard had anything to say, its entry for the trail.
#[derive(Default)]
pub(super) struct Answer {
    pub(super) reply: Reply,
    pub(super) entry: Option<Draft>,
}

pub(super) fn answer(event: &HookEvent) -> Answer {
    match event.kind() {
        kind if kind.precedes_call() => event.tool_call().map(|call| {
            let reason = "ccaudit guard [too-complex]: this call could not be judged in time. Split it into smaller calls.";
            let fallback = Reply { ask: Some(reason.to_owned()), ..Reply::default() };
            watchdog::within(PATIENCE, &fallback, event, || before_call(event, &call))
        }),
        EventKind::PostToolUse if event.shows_output() => after_call(event),
        EventKind::PostToolUseFailure => event.tool_error().and_then(after_failure).map(|reply| warned(event, reply)),
        EventKind::UserPromptSubmit => event.prompt().and_then(about_prompt).map(|reply| warned(event, reply)),
        _ => None,
    }
    .unwrap_or_default()
}

fn warned(event: &HookEvent, reply: Reply) -> Answer {
    Answer { entry: reply.notice.as_deref().map(|notice| entry(event, "warn", &[], notice)), reply }
}

fn entry(event: &HookEvent, verdict: &str, rules: &[&str], message: &str) -> Draft {
    let subject = event.tool_call().map(|call| call.subject());
    let details = json!({
        "verdict": verdict,
        "rules": rules,
        "tool_name": event.tool_name(),
        "tool_use_id": event.tool_use_id(),
        "subject": subject,
    });
    Draft::new(EventType::GuardVerdict, message, details)
}

fn before_call(event: &HookEvent, call: &ToolCall) -> Answer {
    let project = environment::claude_project_dir();
    let cwd = event.cwd().map(Path::to_owned).or_else(|| std::env::current_dir().ok()).or(project.clone());
    let cwd = cwd.unwrap_or_else(|| "/".into());
    let setup = GuardSetup::new(project.as_ref().unwrap_or(&cwd), &cwd);
    if environment::is_inside_judge() {
        return Answer {
            reply: Reply { block: setup.guard().refusal_for_judge(call), ..Reply::default() },
            entry: None,
        };
    }
    let verdict = setup.guard().judge(call);
    let mut reply = verdict_reply(&verdict);
    let mistakes = problems::render(setup.problems.iter(), &cwd, Paint::NONE);
    if !mistakes.is_empty()
        && event.session_id().is_none_or(|session| state::is_news(&format!("{session}{mistakes}")))
    {
        reply.add_notice(format!(
            "ccaudit: the settings need attention. The guard's built-in rules are on.\n{}",
            mistakes.trim_end()
        ));
    }
    let (response, rules) = (verdict.response(), verdict.rules());
    Answer {
        reply,
        entry: (response != Response::Off).then(|| entry(event, response.name(), &rules, &verdict.reason())),
    }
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

fn after_call(event: &HookEvent) -> Option<Answer> {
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
    if hidden.is_empty() {
        return Some(warned(event, reply));
    }
    let told = [format!("ccaudit hid {} in this output.", in_words(&hidden))]
        .into_iter()
        .chain(reply.notice.clone());
    Some(Answer { entry: Some(entry(event, "redact", &[], &told.collect::<Vec<_>>().join(" "))), reply })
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
