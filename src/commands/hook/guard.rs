//! The guard's answer to one event.

use std::time::Duration;

use ccaudit_agent::{Event, EventKind, Reply, ToolCall};
use ccaudit_guard::{Response, Screened, SecretPrinting, Verdict, screen_output, screen_prompt};
use ccaudit_trail::{Draft, verdict_draft};

use super::checkpoints;
use crate::guard_setup::GuardSetup;
use crate::output::{Paint, problems};
use crate::settings::company_file;
use crate::{environment, state, trail_setup, watchdog};

const TIMEOUT: Duration = Duration::from_secs(20);
const TIMEOUT_AFTER_CALL: Duration = Duration::from_secs(10);
const OUT_OF_TIME: &str =
    "ccaudit guard [too-complex]: this call could not be judged in time. Split it into smaller calls.";
const NOT_SAVED_IN_TIME: &str = "ccaudit could not save the files in time, so this could not be undone.";

/// The reply and, if the guard had anything to say, its entry for the trail.
#[derive(Default)]
pub(super) struct Answer {
    pub(super) reply: Reply,
    pub(super) entry: Option<Draft>,
}

/// Guards one event. `is_recording` is needed only if the guard stalls: the watchdog then writes the trail entry,
/// since this function never returns.
pub(super) fn answer(event: &'static Event, is_recording: bool) -> Answer {
    let screened = match &event.kind {
        EventKind::BeforeCall(call) if !call.operations.is_empty() => {
            return before_call(event, call, is_recording);
        }
        EventKind::AfterCall(call, result) => screen_output(call, result, event.agent, || {
            // If the analysis stalls, redact without it. Otherwise the agent would drop the hook, and the model would
            // see the raw output.
            watchdog::attempt(TIMEOUT_AFTER_CALL, || {
                GuardSetup::for_event(event).0.guard().secret_printing(&call.operations)
            })
            .unwrap_or(SecretPrinting::AmongOtherOutput)
        }),
        EventKind::Prompt(prompt) => {
            screen_prompt(&[prompt.content.as_str().unwrap_or_default(), &prompt.attached].join("\n"))
        }
        _ => None,
    };
    let Some(Screened { reply, summary }) = screened else { return Answer::default() };
    Answer { entry: Some(verdict_draft(event, &reply, &[], &summary)), reply }
}

fn question_or_denial(event: &Event, reason: String) -> Reply {
    if event.agent.capabilities().can_ask && !environment::is_unattended() {
        Reply { ask: Some(reason), ..Reply::default() }
    } else {
        Reply { block: Some(reason), ..Reply::default() }
    }
}

fn before_call(event: &'static Event, call: &ToolCall, is_recording: bool) -> Answer {
    let out_of_time = || question_or_denial(event, OUT_OF_TIME.to_owned());
    let record_fallback = move || {
        if is_recording {
            let entry = verdict_draft(event, &out_of_time(), &["too-complex"], OUT_OF_TIME);
            trail_setup::record(vec![entry], Some(event));
        }
    };
    let judge = || judge_call(event, call);
    let (mut verdict, mut reply) =
        watchdog::within_or_record(TIMEOUT, &out_of_time(), event, record_fallback, judge);
    match verdict.response() {
        Response::Deny => {}
        Response::Off => checkpoints::before_call(event, call, &mut verdict, &mut reply),
        // An agent drops a hook that stalls, and this verdict must not be lost with it.
        Response::Warn | Response::Ask => {
            let fallback = question_or_denial(event, format!("{}\n{NOT_SAVED_IN_TIME}", verdict.reason()));
            watchdog::within(checkpoints::TIMEOUT, &fallback, event, || {
                checkpoints::before_call(event, call, &mut verdict, &mut reply);
            });
        }
    }
    if environment::is_unattended() {
        verdict.deny_because_unattended();
    } else if !event.agent.capabilities().can_ask {
        verdict.deny_instead_of_asking();
    }
    if verdict.response() == Response::Off {
        return Answer { reply, entry: None };
    }
    let reply = Reply { notice: reply.notice, ..verdict_reply(&verdict) };
    Answer { entry: Some(verdict_draft(event, &reply, &verdict.rules(), &verdict.reason())), reply }
}

/// Returns the verdict, and a reply that holds any notice about the settings. Inside a judge, the reply holds the
/// refusal.
fn judge_call(event: &Event, call: &ToolCall) -> (Verdict, Reply) {
    let (setup, cwd) = GuardSetup::for_event(event);
    if environment::is_inside_judge() {
        let block =
            setup.guard().refusal_for_judge(&call.operations).or_else(|| refusal_under_policy(&setup, call));
        return (Verdict::default(), Reply { block, ..Reply::default() });
    }
    let mut reply = Reply::default();
    let mistakes = problems::render(setup.problems.iter(), &cwd, Paint::NONE);
    if !mistakes.is_empty()
        && event
            .session_id
            .as_ref()
            .is_none_or(|session| state::is_first_time(&format!("{session}{mistakes}")))
    {
        reply.add_notice(format!(
            "ccaudit: the settings need attention. The guard's built-in rules are on.\n{}",
            mistakes.trim_end()
        ));
    }
    (setup.guard().judge(&call.operations), reply)
}

/// Anyone can set the variable that marks a judge, so under company policy the normal rules apply to a judge too.
fn refusal_under_policy(setup: &GuardSetup, call: &ToolCall) -> Option<String> {
    if !company_file::has_folder() {
        return None;
    }
    let verdict = setup.guard().judge(&call.operations);
    if verdict.response() >= Response::Ask {
        return Some(verdict.reason());
    }
    let changes_files = !verdict.changes.paths.is_empty() || verdict.changes.has_unknown_paths;
    changes_files.then(|| "A judge may not change files.".to_owned())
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
