//! Warns at the start of a session about audit hooks that the agent has not loaded, such as those in a subfolder's
//! settings.

use std::io::ErrorKind;
use std::path::Path;

use ccaudit_agent::{Event, StartCause};
use ccaudit_audit::unloaded_gates::find;
use ccaudit_sys::files;

use crate::output::text::printable_line;
use crate::{environment, state};

/// The most folders to search, so that a huge tree does not delay the session's start.
const FOLDERS_AT_SESSION_START: usize = 2000;
const MAX_GATES_IN_NOTICE: usize = 5;

/// The warning, if any. Only the first of our hooks in a session gets it, so it is shown once.
pub(crate) fn notice(event: &Event) -> Option<String> {
    if event.start_cause().is_none_or(|cause| cause == StartCause::Compaction)
        || environment::is_inside_judge()
    {
        return None;
    }
    let session_dir = event.session_dir.clone().or_else(|| event.cwd.clone())?;
    let gates = find(event.agent.wiring()?, &session_dir, FOLDERS_AT_SESSION_START, &environment::Process);
    if gates.is_empty() || !is_first_to_notify(event, &session_dir) {
        return None;
    }
    let mut lines = Vec::new();
    for gate in gates.iter().take(MAX_GATES_IN_NOTICE) {
        lines.push(printable_line(&format!("ccaudit: {}. To fix it, {}.", gate.describe(), gate.fix)));
    }
    if gates.len() > MAX_GATES_IN_NOTICE {
        lines.push(format!("`ccaudit status` lists {} more.", gates.len() - MAX_GATES_IN_NOTICE));
    }
    Some(lines.join("\n"))
}

/// Hooks run in parallel, so the one that creates the marker file wins. If it cannot be created, every hook warns.
fn is_first_to_notify(event: &Event, session_dir: &Path) -> bool {
    let Some(session) = event.session_id.as_deref() else { return true };
    let key = format!("unloaded gates {session} {}", session_dir.display());
    let Ok(mark) = state::file("told", &key, "mark") else { return true };
    if mark.parent().is_none_or(|folder| files::create_private_dir(folder).is_err()) {
        return true;
    }
    !matches!(std::fs::File::create_new(mark), Err(error) if error.kind() == ErrorKind::AlreadyExists)
}
