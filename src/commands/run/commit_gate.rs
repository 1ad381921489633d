//! `run --before`: audits what a tool call would commit or push. The guard finds the call's git steps, and the gate
//! simulates and audits them.

use std::time::Duration;

use ccaudit_agent::{AUDIT_REPLY_PREFIX, Event, EventKind, Reply};
use ccaudit_audit::gate::{self, Ending, HandoverError, HandoverRequest, HandoverResult};
use ccaudit_audit::{Deadline, Hook, LoadedAudit, RunOptions};
use ccaudit_git::{Handover, Step, Unpredictable};

use super::{hook_project, hook_reply, options, trail_entry};
use crate::cli::RunArguments;
use crate::guard_setup::GuardSetup;
use crate::output::text::printable_line;
use crate::{audit_setup, environment, watchdog};

/// The time allowed for analysing the call. The guard's own hook allows the same.
const TIMEOUT: Duration = Duration::from_secs(20);

/// A call that commits or pushes, or may.
pub(super) struct GatedCall {
    handover: Handover,
    /// The call's git steps. `None` if the guard could not analyse the whole call.
    steps: Option<Vec<Step>>,
}

impl GatedCall {
    /// Returns `None` unless the call may commit or push. This runs before every call, so it must be as fast as the
    /// guard.
    pub(super) fn detect(arguments: &RunArguments, event: &Event) -> Option<Self> {
        let handover = arguments.before?;
        let EventKind::BeforeCall(call) = &event.kind else { return None };
        // Only a command can start git, and an MCP tool may hold one.
        let may_start_git = |operation: &_| {
            use ccaudit_agent::Operation::{External, PowerShell, Shell};
            matches!(operation, Shell(_) | PowerShell(_) | External { .. })
        };
        if !call.operations.iter().any(may_start_git) {
            return None;
        }
        let timeout = arguments.deadline.map_or(TIMEOUT, |deadline| TIMEOUT.min(deadline / 2));
        let stalled = denial(&arguments.audit, "the call could not be read in time. Try it again.");
        let steps = watchdog::within(timeout, &stalled, event, || {
            GuardSetup::for_event(event).0.guard().git_steps(&call.operations)
        });
        let is_gated = |steps: &Vec<Step>| steps.iter().any(|step| step.handover() == Some(handover));
        steps.as_ref().is_none_or(is_gated).then_some(Self { handover, steps })
    }

    pub(super) fn reply(&self, arguments: &RunArguments, hook: &Hook, deadline: Deadline) -> Reply {
        let (name, event) = (&*arguments.audit, &hook.event);
        let result = self.judge(arguments, hook, deadline);
        if let Some(interrupt) = result.interrupt() {
            drop(result);
            interrupt.resume();
            return denial(name, "it was interrupted.");
        }
        let mut reply = Reply::default();
        for audited in &result.audits {
            let (run, is_blocked) = (&audited.runs[0], audited.decision.ending == Ending::Blocked);
            let report = run.report.as_ref().map_err(String::as_str);
            let trail_error = trail_entry::record(name, &run.audit, report, Some(event), is_blocked);
            let Reply { block, notice, .. } = hook_reply::build(name, audited, event, trail_error);
            reply.block = block.map(|text| format!("{}\n\n{}", text.trim_end(), self.advice()));
            if let Some(notice) = notice {
                reply.add_notice(notice);
            }
        }
        // The checks ran in temporary copies, which are deleted before anyone reads the reply. Show the original
        // paths.
        for text in [&mut reply.block, &mut reply.notice].into_iter().flatten() {
            for (copy, original) in &result.copies {
                *text = text.replace(&*copy.to_string_lossy(), &original.to_string_lossy());
            }
        }
        if let Some(error) = &result.error {
            let cause = self.explain(error);
            reply.block = denial(name, &cause).block;
            if let Some(error) = trail_entry::record_denial(name, &cause, event) {
                reply.add_notice(error);
            }
        }
        for top in &result.inner_repositories {
            reply.add_notice(printable_line(&format!(
                "{AUDIT_REPLY_PREFIX}{name}` did not run before this {}, since {} is a repository of its own.",
                self.handover.name(),
                top.display()
            )));
        }
        reply
    }

    fn judge(&self, arguments: &RunArguments, hook: &Hook, deadline: Deadline) -> HandoverResult {
        let Some(steps) = &self.steps else { return HandoverResult::failed(HandoverError::UnreadCall) };
        let (session_dir, cache_dir) = (hook_project::session_dir(Some(hook)), environment::cache_dir());
        let prepare = |audit: &mut LoadedAudit| RunOptions {
            deadline: Some(deadline),
            ..options::prepare(arguments, audit, Some(hook))
        };
        let request = HandoverRequest {
            handover: self.handover,
            steps,
            temp_dir: &environment::temp_dir(),
            cache_dir: cache_dir.as_deref(),
            prepare: &prepare,
            run: audit_setup::run_deferring_signal,
        };
        gate::judge_handover(&audit_setup::gate_host(&arguments.audit, &session_dir), &request)
    }

    fn advice(&self) -> &'static str {
        match self.handover {
            Handover::Commit => {
                "No part of the call ran. The checks saw what would be committed, so stage any repair before you try again."
            }
            Handover::Push => {
                "No part of the call ran. The checks saw what would be pushed, so commit any repair before you try again."
            }
        }
    }

    fn explain(&self, error: &HandoverError) -> String {
        let verb = self.handover.name();
        match error {
            HandoverError::UnreadCall => format!(
                "ccaudit cannot tell whether this call would {verb}. Split it into smaller calls, write git's \
                 commands out, and {verb} in a call of its own."
            ),
            HandoverError::UnknownRepository(command) => format!(
                "ccaudit cannot tell which repository `{command}` works on. Go to its folder by name, and {verb} in \
                 a call of its own."
            ),
            HandoverError::Unpredictable(Unpredictable::ChangedBy(command)) => format!(
                "`{command}` may change what this call would {verb}. No check has failed. Send the same commands \
                 again in two parts: first all up to and including `{command}`, and then the rest in a call of its \
                 own."
            ),
            HandoverError::Unpredictable(Unpredictable::Unnamed(command)) => format!(
                "ccaudit cannot tell what `{command}` would {verb}. Write out the names of files and branches, and \
                 {verb} in a call of its own."
            ),
            HandoverError::Unpredictable(Unpredictable::Failed(command, error)) => format!(
                "a trial of `{command}` failed ({error}). Correct it or run the earlier commands first, and then \
                 {verb} in a call of its own, with the names of files and branches written out."
            ),
            HandoverError::Failed(error) => {
                format!(
                    "ccaudit cannot tell what this call would {verb} ({error}). If this keeps happening, tell the user."
                )
            }
        }
    }
}

/// Denies a call that could not be audited.
pub(super) fn denial(audit: &str, cause: &str) -> Reply {
    let reason =
        format!("{AUDIT_REPLY_PREFIX}{audit}` could not be completed, so no part of the call ran: {cause}");
    Reply { block: Some(printable_line(&reason)), ..Reply::default() }
}
