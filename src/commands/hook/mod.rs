//! `ccaudit hook`, which runs on every event. One process does the work of the guard, the checkpoints and the trail.

mod checkpoints;
mod guard;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use ccaudit_agent::borrowing::Source;
use ccaudit_agent::wiring::{HookEntry, Jobs};
use ccaudit_agent::{Agent, DEFAULT_AGENT, Event, EventKind, Reply};
use ccaudit_trail::Draft;

use super::answer;
use crate::hook_support::borrowed_entries::BorrowedHook;
use crate::hook_support::{hook_input, managed_hooks, unloaded_gates};
use crate::review::turn_end::TurnRecorder;
use crate::{environment, settings, trail_setup, watchdog};

const TRAIL_TIMEOUT: Duration = Duration::from_secs(10);

/// The plugin's hook. An agent runs it in addition to the hooks from `install`, so it does nothing if those exist.
pub(crate) fn for_plugin() -> anyhow::Result<ExitCode> {
    let (event, payload) = read_event(DEFAULT_AGENT)?;
    let wanted = || Jobs { guard: true, trail: trail_setup::is_on() };
    let jobs = match BorrowedHook::detect(&event, &payload, DEFAULT_AGENT, Source::Plugin) {
        Some(borrowed) => borrowed.jobs_left_for_plugin(wanted()),
        None if managed_hooks::will_handle(&event) => Jobs::NONE,
        None if DEFAULT_AGENT.wiring().is_some_and(|wiring| wiring.is_wired(&environment::Process)) => {
            Jobs::NONE
        }
        None => wanted(),
    };
    drop(payload);
    do_jobs(jobs, event, None)
}

/// The hook in an agent's managed settings. It always does both jobs.
pub(crate) fn for_company(agent: &'static dyn Agent) -> anyhow::Result<ExitCode> {
    let (event, payload) = read_event(agent)?;
    drop(payload);
    if !environment::is_inside_judge() && !environment::is_probe(&event) {
        managed_hooks::mark_session(&event);
    }
    do_jobs(Jobs::BOTH, event, None)
}

/// The hook that `install` writes in a user's settings.
pub(crate) fn execute(jobs: Jobs, agent: &'static dyn Agent) -> anyhow::Result<ExitCode> {
    let (event, payload) = read_event(agent)?;
    let borrowed = BorrowedHook::detect(&event, &payload, agent, Source::Settings);
    // The payload can be 64 MiB, a quarter of the memory that a hook may use.
    drop(payload);
    let jobs = match &borrowed {
        Some(borrowed) => borrowed.jobs_left(with_required(jobs, agent)),
        None if managed_hooks::will_handle(&event) => Jobs::NONE,
        None => with_required(jobs, agent),
    };
    do_jobs(jobs, event, borrowed.as_ref())
}

/// Adds a job that the company requires and this entry leaves out, unless the user has an entry for just that job.
fn with_required(jobs: Jobs, agent: &'static dyn Agent) -> Jobs {
    if jobs == Jobs::BOTH || jobs.union(settings::required_jobs()) == jobs {
        return jobs;
    }
    let left_out = Jobs { guard: !jobs.guard, trail: !jobs.trail };
    let does_the_rest = |entry: &HookEntry| entry.jobs() == Some(left_out) && entry.can_run();
    let own_hooks = agent.wiring().and_then(|wiring| wiring.user_hooks(&environment::Process));
    let has_both_kinds = own_hooks.is_some_and(|hooks| {
        let entries = hooks.entries();
        entries.iter().any(does_the_rest) && entries.iter().any(|entry| entry.jobs() == Some(jobs))
    });
    if has_both_kinds { jobs } else { Jobs::BOTH }
}

fn read_event(agent: &'static dyn Agent) -> anyhow::Result<(Event, Vec<u8>)> {
    hook_input::read(true, agent)?.filter(|(event, _)| event.name.is_some()).with_context(|| {
        format!(
            "expected a {} hook event on standard input: a JSON object with `hook_event_name`. \
             To try a command, use `ccaudit guard explain 'COMMAND'`",
            agent.title()
        )
    })
}

fn do_jobs(jobs: Jobs, event: Event, borrowed: Option<&BorrowedHook>) -> anyhow::Result<ExitCode> {
    // The watchdog's thread may need the event until the process ends.
    let event: &'static Event = Box::leak(Box::new(event));
    crate::hook_support::last_fired::record(event);
    // If this agent cannot be a judge, someone else set the judge's variable, for example in a project's `.env`.
    let is_judges = environment::is_inside_judge() && event.agent.judge().is_some();
    let is_recording = jobs.trail && !is_judges && !environment::is_probe(event);
    let guard::Answer { mut reply, entry } =
        if jobs.guard { guard::answer(event, is_recording) } else { guard::Answer::default() };
    let turns = TurnRecorder::for_event(event, is_recording, jobs.guard).filter(|_| jobs != Jobs::NONE);
    if let Some(turns) = &turns {
        turns.record_cut_off();
    }
    if jobs.guard {
        checkpoints::on_other_event(event, &mut reply);
    }
    // Record the turn's end first, because `record` below seals the trail at a stop.
    if let Some(turns) = turns {
        watchdog::within(TRAIL_TIMEOUT, &with_stall_notice(&reply), event, || {
            turns.on_hook_event(&mut reply);
        });
    }
    if is_recording {
        record(event, entry, &mut reply);
    }
    if (jobs.guard || jobs.trail)
        && let Some(notice) = unloaded_gates::notice(event)
    {
        reply.add_notice(notice);
    }
    if let Some(borrowed) = borrowed {
        borrowed.finish(&mut reply);
    }
    answer(&reply, event)
}

/// Writes the event to the trail. A failure adds a notice for the user, and never changes the verdict.
fn record(event: &Event, verdict: Option<Draft>, reply: &mut Reply) {
    let is_pause = event.start_cause().is_some() || event.stop().is_some_and(|stop| !stop.is_subagent);
    if matches!(&event.kind, EventKind::BeforeCall(call) if !call.has_no_result_event) && verdict.is_none() {
        return;
    }
    let fallback = with_stall_notice(reply);
    let notices = watchdog::within(TRAIL_TIMEOUT, &fallback, event, || {
        let mut drafts = ccaudit_trail::drafts_for(event, &fallback);
        drafts.extend(verdict);
        let mut notices = Vec::from_iter(trail_setup::record(drafts, Some(event)));
        if is_pause {
            notices.extend(trail_setup::run_maintenance());
        }
        notices
    });
    for notice in notices {
        reply.add_notice(notice);
    }
}

fn with_stall_notice(reply: &Reply) -> Reply {
    let mut fallback = reply.clone();
    fallback.add_notice(
        "ccaudit: the trail's folder is not responding, so this event may not be recorded.".to_owned(),
    );
    fallback
}
