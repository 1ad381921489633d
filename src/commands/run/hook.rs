//! Runs an audit as a hook. `hook_action` decides what to do, this module does it, and `hook_reply` and
//! `hook_notices` write the reply.

use std::process::ExitCode;
use std::time::Duration;

use ccaudit_agent::borrowing::Source;
use ccaudit_agent::{Event, Reply};
use ccaudit_audit::gate::{Ending, StopResult};
use ccaudit_audit::{Deadline, Hook};
use ccaudit_checkpoint::Moment;
use ccaudit_trail::entry::{Outcome, gate_name};

use super::commit_gate::GatedCall;
use super::hook_action::{self, Action, Invocation};
use super::{hook_notices, hook_project, hook_reply, options, session_start, stop, trail_entry};
use crate::audit_setup;
use crate::cli::RunArguments;
use crate::commands::answer;
use crate::hook_support::borrowed_entries::BorrowedHook;
use crate::hook_support::last_fired;

use crate::review::turn_end::TurnRecorder;
use crate::{checkpoint_setup, environment, watchdog};

/// Subtracted from the agent's timeout, because its clock started before our process did.
const TIMEOUT_MARGIN: Duration = Duration::from_secs(1);

pub(super) fn execute(arguments: &RunArguments, hook: Option<&Hook>) -> anyhow::Result<ExitCode> {
    let no_event = Event::unknown(arguments.agent.get());
    let event = hook.map_or(&no_event, |hook| &hook.event);
    let invocation = Invocation {
        is_inside_judge: environment::is_inside_judge(),
        has_before_flag: arguments.before.is_some(),
        has_payload: hook.is_some(),
    };
    let action = hook_action::decide(event, invocation);
    let gated = match action {
        Action::Ignore => return Ok(ExitCode::SUCCESS),
        Action::ReportMisplacedBeforeFlag => {
            return answer(&hook_notices::misplaced_before_flag(&arguments.audit), event);
        }
        Action::GateCommit => match GatedCall::detect(arguments, event) {
            Some(call) => Some(call),
            None => return Ok(ExitCode::SUCCESS),
        },
        _ => None,
    };
    last_fired::record_audit(&arguments.audit, event);
    let borrowed = hook
        .filter(|_| !environment::is_inside_check())
        .and_then(|hook| BorrowedHook::detect(event, &hook.payload, arguments.agent.get(), Source::Settings));
    let mut reply = match &borrowed {
        Some(borrowed) if borrowed.is_audit_run_elsewhere(arguments) => Reply::default(),
        _ => run_before_deadline(action, arguments, hook, event, gated.as_ref()),
    };
    if let Some(borrowed) = borrowed {
        borrowed.finish(&mut reply);
    }
    answer(&reply, event)
}

/// Carries out the action under a watchdog, and then updates the checkpoints and the record of the turn.
fn run_before_deadline(
    action: Action,
    arguments: &RunArguments,
    hook: Option<&Hook>,
    event: &Event,
    gated: Option<&GatedCall>,
) -> Reply {
    let length = arguments.deadline.unwrap_or(event.default_timeout - TIMEOUT_MARGIN);
    let deadline = Deadline::starting_now(length);
    ccaudit_git::set_deadline(deadline.reply_by());
    let out_of_time = hook_notices::out_of_time(&arguments.audit, action, deadline);
    let began = Moment::now();
    let turns = hook.and_then(|_| TurnRecorder::for_event(event, trail_entry::is_recording(), false));
    let (mut gate_lock, mut gate_result) = (None, None);
    let mut reply =
        watchdog::within(deadline.time_to_reply(), &out_of_time, event, || match (action, hook, gated) {
            (Action::GateCommit, Some(hook), Some(call)) => call.reply(arguments, hook, deadline),
            (Action::RecordSessionStart, Some(hook), _) => session_start::reply(&arguments.audit, hook),
            (Action::GateStop, Some(hook), _) => {
                if let Some(turns) = &turns {
                    gate_lock = turns.begin_gate(gate_name(&arguments.audit, &arguments.check));
                }
                let (reply, result) = stop::reply(arguments, hook, deadline);
                gate_result = result;
                reply
            }
            (Action::ReportUnsupportedEvent, ..) => hook_notices::unsupported_event(&arguments.audit, event),
            _ => reply_to_call_or_prompt(arguments, hook, event, deadline),
        });
    if hook.is_some() && event.can_run_audit() && !environment::is_inside_check() {
        let verdict = reply.clone();
        let is_all_skipped = gate_result
            .as_ref()
            .is_some_and(|result| result.checks.iter().all(|check| check.outcome == Outcome::Skip));
        let checks_began = (!is_all_skipped).then_some(began);
        watchdog::within(deadline.time_to_reply(), &verdict, event, || {
            checkpoint_setup::after_checks(event, &arguments.audit, checks_began, &mut reply);
            match (turns, gate_result) {
                (Some(turns), Some(gate_result)) => turns.on_gate_result(gate_result, &mut reply),
                (Some(turns), None) if reply.block.is_some() => turns.on_refused_prompt(&mut reply),
                _ => {}
            }
        });
    }
    drop(gate_lock);
    reply
}

/// Runs the audit for a tool call or a prompt. Unlike at a stop, every failure blocks, however often it repeats.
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
    answer(&hook_notices::bad_input(&arguments.audit, error), &Event::unknown(arguments.agent.get()))
}
