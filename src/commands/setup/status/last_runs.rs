//! Reports when the agent last ran each hook. The settings alone cannot prove that it does.

use std::path::Path;

use ccaudit_agent::wiring::{HookEntry, HookFile, Jobs, Wiring};

use super::report::{LastRun, Report};
use crate::hook_support::last_fired;

/// `files` are those that a session in `here` loads.
pub(super) fn check(wiring: &'static dyn Wiring, files: &[HookFile], here: &Path, report: &mut Report) {
    let agent = wiring.agent();
    let entries: Vec<HookEntry> =
        files.iter().flat_map(|file| file.entries_where(|entry| !entry.is_misplaced())).collect();
    let mut hooks: Vec<(String, Option<String>)> = Vec::new();
    if files.iter().any(HookFile::has_plugin) {
        hooks.extend(Jobs::BOTH.events(wiring).into_iter().map(|event| (event.to_owned(), None)));
    }
    for entry in entries.iter().filter(|entry| entry.jobs().is_some() || entry.audit().is_some()) {
        let hook = (entry.event.clone(), entry.audit());
        if !hooks.contains(&hook) {
            hooks.push(hook);
        }
    }

    let mut unseen = Vec::new();
    for (event, audit) in hooks {
        let (name, time) = match &audit {
            Some(audit) => {
                (format!("audit `{audit}` on {event}"), last_fired::audit_time(agent, &event, audit, here))
            }
            None => (event.clone(), last_fired::hook_time(agent, &event)),
        };
        let time =
            time.and_then(|time| jiff::Timestamp::try_from(time).ok()).map(|time| format!("{time:.0}"));
        match &time {
            Some(time) => report.add_ok(&format!("{name} last fired at {time}")),
            None => unseen.push(name),
        }
        report.last_fired.push(LastRun { agent: agent.name(), event, audit, time });
    }
    if !unseen.is_empty() {
        report.add_note(&format!("not yet seen to fire: {}", unseen.join(", ")));
    }
}
