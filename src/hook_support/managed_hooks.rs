//! The hooks that `install --managed` sets up for every user, and how a user's own hooks avoid repeating their work.
//!
//! The managed hook always does its work. Its settings file does not prove that it runs, because an agent may get its
//! managed settings from elsewhere. So it writes a marker file for each session, and a user's hook does nothing only
//! if that marker exists.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use ccaudit_agent::Event;
use ccaudit_agent::wiring::{HookEntry, HookFile, Wiring};
use ccaudit_sys::files;

use crate::environment::{self, Process};
use crate::settings::company_file;
use crate::state;

/// How long to wait for the marker. An agent starts all hooks of an event together, so it may not exist yet.
const TIMEOUT: Duration = Duration::from_secs(3);
const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// Our entries in the agent's managed settings.
pub(crate) fn entries(wiring: &'static dyn Wiring) -> Vec<HookEntry> {
    let file = wiring.managed_file().filter(|_| company_file::has_folder());
    let settings = file.and_then(|file| HookFile::open(&file, wiring, &Process).ok());
    settings.map(|settings| settings.entries_where(HookEntry::is_managed)).unwrap_or_default()
}

pub(crate) fn are_installed() -> bool {
    <dyn Wiring>::all().any(|wiring| !entries(wiring).is_empty())
}

pub(crate) fn mark_session(event: &Event) {
    if let Some(mark) = session_file(event, "mark").filter(|mark| !mark.exists()) {
        // Without the mark, work is done twice, which is better than not at all.
        let _ = files::replace_private(&mark, b"");
    }
}

/// Whether the managed hook answers and records this event.
pub(crate) fn will_handle(event: &Event) -> bool {
    // `status` starts a single hook, and a judge may run with only its own hook, so neither can rely on the managed
    // one.
    if !company_file::has_folder() || environment::is_probe(event) || environment::is_inside_judge() {
        return false;
    }
    let runs_now = |entry: &HookEntry| event.name.as_deref() == Some(&entry.event) && entry.can_run();
    if !event.agent.wiring().is_some_and(|wiring| entries(wiring).iter().any(runs_now)) {
        return false;
    }
    let (Some(mark), Some(waited)) = (session_file(event, "mark"), session_file(event, "waited")) else {
        return false;
    };
    let start = Instant::now();
    while !mark.exists() {
        if waited.exists() || start.elapsed() > TIMEOUT {
            let _ = files::replace_private(&waited, b"");
            return false;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    true
}

fn session_file(event: &Event, extension: &str) -> Option<PathBuf> {
    let key = format!("{} {}", event.agent.name(), event.session_id.as_deref()?);
    state::file("managed-sessions", &key, extension).ok()
}
