//! Records when an agent last ran each of our hooks, for `status`. The time is the modification time of an empty
//! file.
//!
//! Once the file exists, an update costs one system call. Errors are ignored, since only `status` reads the result.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ccaudit_agent::{Agent, Event};
use ccaudit_sys::files::{self, real_path};

use crate::environment::{self, Process};
use crate::state;

/// Records that the guard's or the trail's hook has run.
pub(crate) fn record(event: &Event) {
    if let Some(file) = event_name(event).and_then(|name| hook_file(event.agent, name)) {
        let _ = files::touch(&file);
    }
}

pub(crate) fn record_audit(audit: &str, event: &Event) {
    if let Some(name) = event_name(event)
        && let Some(folder) = event.session_dir.as_ref().or(event.cwd.as_ref())
        && let Some(file) = audit_file(event.agent, name, audit, folder)
    {
        let _ = files::touch(&file);
    }
}

pub(crate) fn hook_time(agent: &dyn Agent, event: &str) -> Option<SystemTime> {
    hook_file(agent, event)?.metadata().ok()?.modified().ok()
}

/// When the audit's hook last ran for a session that began in `folder`.
pub(crate) fn audit_time(agent: &dyn Agent, event: &str, audit: &str, folder: &Path) -> Option<SystemTime> {
    audit_file(agent, event, audit, folder)?.metadata().ok()?.modified().ok()
}

/// The event's name from our own table, so that a payload cannot choose a file name. `None` for events that ccaudit
/// itself caused.
fn event_name(event: &Event) -> Option<&'static str> {
    if environment::is_probe(event) || environment::is_inside_judge() || environment::is_inside_check() {
        return None;
    }
    let (name, events) = (event.name.as_deref()?, event.agent.wiring()?.events());
    let for_audits = events.audits.iter().map(|(_, own)| own);
    let mut known = events.guard.iter().chain(events.trail).chain(events.cut_offs).chain(for_audits);
    known.find(|known| known.eq_ignore_ascii_case(name)).copied()
}

/// The name includes a hash of the agent's config folder, because each such folder has its own hooks.
fn hook_file(agent: &dyn Agent, event: &str) -> Option<PathBuf> {
    let folder: PathBuf = agent.config_dir(&Process)?.components().collect();
    let profile = ccaudit_sys::hash::of(folder.as_os_str().as_encoded_bytes());
    state::path(&format!("last-fired/{}-{profile:.8}-{event}", agent.name()))
}

fn audit_file(agent: &dyn Agent, event: &str, audit: &str, folder: &Path) -> Option<PathBuf> {
    let key = format!("{} {event} {audit} {:?}", agent.name(), real_path(folder));
    state::file("audits-last-fired", &key, "mark").ok()
}
