//! An audit as a hook: the verdict is JSON on stdout, and the exit status is 0.

use std::process::ExitCode;
use std::time::Duration;

use ccaudit_agent::borrowing::Source;
use ccaudit_agent::{Event, EventKind, Reply};
use ccaudit_audit::gate::{Ending, StopResult};
use ccaudit_audit::{Deadline, Hook};
use ccaudit_checkpoint::Moment;
use ccaudit_trail::entry::gate_name;

use super::commit_gate::{self, GatedCall};
use super::{hook_project, hook_reply, options, session_start, stop, trail_entry};
use crate::audit_setup;
use crate::cli::RunArguments;
use crate::commands::answer;
use crate::hook_support::borrowed_entries::BorrowedHook;
use crate::hook_support::last_fired;
use crate::output::text::printable_line;
use crate::review::turn_end::TurnRecorder;
use crate::{checkpoint_setup, environment, watchdog};

/// Covers our start, which the agent's clock has already counted.
const TIMEOUT_MARGIN: Duration = Duration::from_secs(1);

pub(super) fn execute(arguments: &RunArguments, hook: Option<&Hook>) -> anyhow::Result<ExitCode> {
    let no_event = Event::unknown(arguments.agent.get());
    let event = hook.map_or(&no_event, |hook| &hook.event);
    // Some agents report a turn that was cut off at their usual stop.
    let is_cut_off = matches!(event.kind, EventKind::CutOff(_)) && event.can_run_audit();
    if environment::is_inside_judge() || is_cut_off || matches!(event.kind, EventKind::InternalStop) {
        return Ok(ExitCode::SUCCESS);
    }
    let gated = arguments.before.and_then(|handover| GatedCall::detect(arguments, handover, event));
    if arguments.before.is_some() && gated.is_none() {
        if matches!(event.kind, EventKind::BeforeCall(_)) {
            return Ok(ExitCode::SUCCESS);
        }
        let name = printable_line(&arguments.audit);
        let notice =
            format!("ccaudit: audit `{name}` did not run: `--before` needs the event before a tool call.");
        return answer(&Reply::notice(notice), event);
    }
    last_fired::record_audit(&arguments.audit, event);
    let borrowed = hook
        .filter(|_| !environment::is_inside_check())
        .and_then(|hook| BorrowedHook::detect(event, &hook.payload, arguments.agent.get(), Source::Settings));
    let mut reply = match &borrowed {
        Some(borrowed) if borrowed.is_audit_run_elsewhere(arguments) => Reply::default(),
        _ => reply_in_time(arguments, hook, event, gated.as_ref()),
    };
    if let Some(borrowed) = borrowed {
        borrowed.finish(&mut reply);
    }
    answer(&reply, event)
}

fn reply_in_time(
    arguments: &RunArguments,
    hook: Option<&Hook>,
    event: &Event,
    gated: Option<&GatedCall>,
) -> Reply {
    let name = printable_line(&arguments.audit);
    let length = arguments.deadline.unwrap_or(event.default_timeout - TIMEOUT_MARGIN);
    let deadline = Deadline::starting_now(length);
    ccaudit_git::set_deadline(deadline.reply_by());
    let cause = format!(
        "it reached its deadline of {deadline} outside its checks, perhaps on a disk that does not answer."
    );
    let out_of_time = match gated {
        Some(_) => commit_gate::denial(&name, &cause),
        None => Reply::notice(format!("ccaudit: audit `{name}` could not be completed: {cause}")),
    };
    let began = Moment::now();
    let turns = hook.and_then(|_| TurnRecorder::for_event(event, trail_entry::is_recording(), false));
    let (mut running, mut gate_answer) = (None, None);
    let mut reply = watchdog::within(deadline.time_to_reply(), &out_of_time, event, || match hook {
        Some(hook) if let Some(gated) = gated => gated.reply(arguments, hook, deadline),
        Some(hook) if event.start_cause().is_some() => session_start::reply(&arguments.audit, hook),
        Some(hook) if event.stop().is_some() => {
            running =
                turns.as_ref().and_then(|it| it.begin_gate(gate_name(&arguments.audit, &arguments.check)));
            let reply;
            (reply, gate_answer) = stop::reply(arguments, hook, deadline);
            reply
        }
        _ if !event.can_run_audit() => {
            let mut events = event.agent.audit_events().to_vec();
            events.sort_unstable();
            Reply::notice(format!(
                "ccaudit: audit `{name}` did not run, because it is hooked to {}. Audits run on these events: {}.",
                printable_line(event.name.as_deref().unwrap_or_default()),
                events.join(", ")
            ))
        }
        _ => reply_to_call_or_prompt(arguments, hook, event, deadline),
    });
    if hook.is_some() && event.can_run_audit() && !environment::is_inside_check() {
        let verdict = reply.clone();
        watchdog::within(deadline.time_to_reply(), &verdict, event, || {
            checkpoint_setup::after_checks(event, &arguments.audit, began, &mut reply);
            match (turns, gate_answer) {
                (Some(turns), Some(gate_answer)) => turns.on_gate_result(gate_answer, &mut reply),
                (Some(turns), None) if reply.block.is_some() => turns.on_refused_prompt(&mut reply),
                _ => {}
            }
        });
    }
    drop(running);
    reply
}

/// Around a tool call or a prompt, every failure blocks, however often.
fn reply_to_call_or_prompt(
    arguments: &RunArguments,
    hook: Option<&Hook>,
    event: &Event,
    deadline: Deadline,
) -> Reply {
    let mut audit = audit_setup::load(hook_project::project(&arguments.audit, hook), &arguments.audit);
    let mut options = options::prepare(arguments, &mut audit, hook);
    options.deadline = Some(deadline);
    let audit_changes = options::audit_changes_notice(&audit, &options);
    let report = audit_setup::run_quietly(&audit, &options);
    let result = StopResult::without_memory(audit, report);
    let run = &result.runs[0];
    let trail_error = trail_entry::record(
        &arguments.audit,
        &run.audit,
        run.report.as_ref().map_err(String::as_str),
        hook.map(|hook| &hook.event),
        result.decision.ending == Ending::Blocked,
    );
    let mut reply = hook_reply::build(&arguments.audit, &result, event, trail_error);
    if let Some(notice) = audit_changes {
        reply.add_notice(notice);
    }
    reply
}

pub(super) fn report_bad_input(arguments: &RunArguments, error: &anyhow::Error) -> anyhow::Result<ExitCode> {
    let notice = printable_line(&format!("ccaudit: audit `{}` did not run: {error:#}", arguments.audit));
    answer(&Reply::notice(notice), &Event::unknown(arguments.agent.get()))
}
