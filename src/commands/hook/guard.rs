//! The guard's answer to one event.

use std::time::Duration;

use ccaudit_agent::{Event, EventKind, Reply, ToolCall};
use ccaudit_guard::{Response, Screened, Verdict, screen_output, screen_prompt};
use ccaudit_trail::{Draft, EventType};
use serde_json::json;

use crate::guard_setup::GuardSetup;
use crate::output::{Paint, problems};
use crate::{environment, state, watchdog};

const PATIENCE: Duration = Duration::from_secs(20);

/// The reply and, if the guard had anything to say, its entry for the trail.
#[derive(Default)]
pub(super) struct Answer {
    pub(super) reply: Reply,
    pub(super) entry: Option<Draft>,
}

pub(super) fn answer(event: &Event) -> Answer {
    let screened = match &event.kind {
        EventKind::BeforeCall(call) if !call.operations.is_empty() => {
            return watchdog::within(PATIENCE, &out_of_time(event), event, || before_call(event, call));
        }
        EventKind::AfterCall(_, result) => screen_output(result, event.agent),
        EventKind::Prompt(prompt) => {
            screen_prompt(&[prompt.content.as_str().unwrap_or_default(), &prompt.attached].join("\n"))
        }
        _ => None,
    };
    let Some(Screened { reply, summary }) = screened else { return Answer::default() };
    let verdict = if reply.output.is_some() { "redact" } else { "warn" };
    Answer { entry: Some(entry(event, verdict, &[], &summary)), reply }
}

fn out_of_time(event: &Event) -> Reply {
    let reason =
        "ccaudit guard [too-complex]: this call could not be judged in time. Split it into smaller calls.";
    if event.agent.capabilities().can_ask {
        Reply { ask: Some(reason.to_owned()), ..Reply::default() }
    } else {
        Reply { block: Some(reason.to_owned()), ..Reply::default() }
    }
}

fn entry(event: &Event, verdict: &str, rules: &[&str], message: &str) -> Draft {
    let call = event.call();
    let details = json!({
        "verdict": verdict,
        "rules": rules,
        "tool_name": call.map(|call| &call.tool),
        "tool_use_id": call.map(|call| &call.id),
        "subject": call.and_then(ToolCall::subject),
    });
    Draft::new(EventType::GuardVerdict, message, details)
}

fn before_call(event: &Event, call: &ToolCall) -> Answer {
    let cwd = event.cwd.clone().or_else(|| std::env::current_dir().ok()).or(event.session_dir.clone());
    let cwd = cwd.unwrap_or_else(|| "/".into());
    let setup = GuardSetup::new(event.session_dir.as_ref().unwrap_or(&cwd), &cwd);
    if environment::is_inside_judge() {
        let block = setup.guard().refusal_for_judge(&call.operations);
        return Answer { reply: Reply { block, ..Reply::default() }, entry: None };
    }
    let mut verdict = setup.guard().judge(&call.operations);
    if !event.agent.capabilities().can_ask {
        verdict.deny_instead_of_asking();
    }
    let mut reply = verdict_reply(&verdict);
    let mistakes = problems::render(setup.problems.iter(), &cwd, Paint::NONE);
    if !mistakes.is_empty()
        && event.session_id.as_ref().is_none_or(|session| state::is_news(&format!("{session}{mistakes}")))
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
