//! An audit's hook at a stop: runs the gate, records the result in the trail, and builds the reply.

use ccaudit_agent::Reply;
use ccaudit_audit::gate::{self, StopRequest};
use ccaudit_audit::{Deadline, Hook};
use ccaudit_trail::entry::AuditResult;

use super::{hook_project, hook_reply, options, trail_entry};
use crate::cli::RunArguments;
use crate::{audit_setup, environment};

/// Returns the reply, and the result as recorded in the trail. The result is `None` if the agent is only waiting for
/// a subagent.
pub(super) fn reply(
    arguments: &RunArguments,
    hook: &Hook,
    deadline: Deadline,
) -> (Reply, Option<AuditResult>) {
    let (name, event) = (&*arguments.audit, &hook.event);
    let session_dir = hook_project::session_dir(Some(hook));
    let mut audit = audit_setup::load(hook_project::project(name, Some(hook)), name);
    let options = options::prepare(arguments, &mut audit, Some(hook));
    // With `--changed`, or inside a check, the caller has already chosen which changes to audit.
    let has_fixed_scope = options.changes.is_some() || environment::is_inside_check();
    let audit_changes = options::audit_changes_notice(&audit, &options);
    let request =
        StopRequest { hook, deadline, audit, options, has_fixed_scope, run: audit_setup::run_quietly };

    let result = gate::judge_stop(&audit_setup::gate_host(name, &session_dir), request);
    let (summary, answer) = trail_entry::of_stop(arguments, result.as_ref(), event);
    let trail_error = trail_entry::record_stop(summary, &answer, event);
    match result {
        Some(result) => {
            let mut reply = hook_reply::build(name, &result, event, trail_error);
            if let Some(notice) = audit_changes {
                reply.add_notice(notice);
            }
            (reply, Some(answer))
        }
        None => (Reply { notice: trail_error, ..Reply::default() }, None),
    }
}
