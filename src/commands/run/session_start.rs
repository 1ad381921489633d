//! An audit's hook at the start of a session. It records the state of the files, and runs no check.

use ccaudit_agent::{Reply, StartCause};
use ccaudit_audit::{Hook, gate};

use super::hook_project;
use crate::audit_setup;
use crate::hook_support::unloaded_gates;
use crate::output::text::printable_line;

pub(super) fn reply(name: &str, hook: &Hook) -> Reply {
    let mut reply = Reply::default();
    // Problems in the audit are reported at the first stop, not here.
    if hook.event.start_cause() != Some(StartCause::Compaction)
        && hook.event.session_id.as_deref().is_some()
        && let Ok(project) = hook_project::project(name, Some(hook))
    {
        let session_dir = hook_project::session_dir(Some(hook));
        let host = audit_setup::gate_host(name, &session_dir);
        if let Err(error) =
            gate::record_session_start(&host, &hook.event, audit_setup::load(Ok(project), name))
        {
            reply.add_notice(printable_line(&format!(
                "ccaudit: audit `{name}` may miss what this session commits: {error}. Fix that, and start a new session."
            )));
        }
    }
    if let Some(notice) = unloaded_gates::notice(&hook.event) {
        reply.add_notice(notice);
    }
    reply
}
