//! The replies of an audit's hook that could not run its audit.

use ccaudit_agent::{Event, Reply};
use ccaudit_audit::Deadline;

use super::commit_gate;
use super::hook_action::Action;
use crate::output::text::printable_line;

pub(super) fn misplaced_before_flag(audit: &str) -> Reply {
    let name = printable_line(audit);
    Reply::notice(format!(
        "ccaudit: audit `{name}` did not run: `--before` needs the event before a tool call."
    ))
}

pub(super) fn unsupported_event(audit: &str, event: &Event) -> Reply {
    let mut supported = event.agent.audit_events().to_vec();
    supported.sort_unstable();
    Reply::notice(format!(
        "ccaudit: audit `{}` did not run, because it is hooked to {}. Audits run on these events: {}.",
        printable_line(audit),
        printable_line(event.name.as_deref().unwrap_or_default()),
        supported.join(", ")
    ))
}

/// The watchdog's reply if the hook stalls. A commit or push is denied, since it has not been audited.
pub(super) fn out_of_time(audit: &str, action: Action, deadline: Deadline) -> Reply {
    let name = printable_line(audit);
    let cause = format!(
        "it reached its deadline of {deadline} outside its checks, perhaps because a disk is not responding."
    );
    if action == Action::GateCommit {
        commit_gate::denial(&name, &cause)
    } else {
        Reply::notice(format!("ccaudit: audit `{name}` could not be completed: {cause}"))
    }
}

pub(super) fn bad_input(audit: &str, error: &anyhow::Error) -> Reply {
    Reply::notice(printable_line(&format!("ccaudit: audit `{audit}` did not run: {error:#}")))
}
