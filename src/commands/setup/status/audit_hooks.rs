//! Checks that the audit hooks in one settings file can run, and that their timeouts are long enough.

use std::path::Path;

use ccaudit_agent::wiring::{HookEntry, HookFile, timeouts};
use ccaudit_audit::Project;
use ccaudit_config::Problems;
use ccaudit_git::Handover;

use super::report::Report;
use crate::settings;

/// How a settings file relates to the folder in which `status` runs.
pub(super) struct Place<'a> {
    pub(super) here: &'a Path,
    /// The folder whose settings `install --audit` edits.
    pub(super) project_dir: &'a Path,
    /// The user's own settings serve every project, so they may name an audit that this one lacks.
    pub(super) is_users: bool,
    /// Whether the agent loads the file for a session that starts here.
    pub(super) is_loaded: bool,
}

pub(super) fn check(settings: &HookFile, place: &Place, report: &mut Report) {
    let file = &settings.document.path;
    for entry in settings.entries() {
        if entry.is_misplaced() {
            report_flat_entry(&entry, file, place, report);
        } else if let Some(audit) = entry.audit() {
            check_entry(&entry, &audit, file, place, report);
        }
    }
}

fn report_flat_entry(entry: &HookEntry, file: &Path, place: &Place, report: &mut Report) {
    let event = &entry.event;
    let harm = if entry.voids_file() {
        &format!("makes {} ignore the whole file", entry.wiring.agent().title())
    } else {
        "never runs"
    };
    let by_hand = r#"wrap it as {"hooks": [{"type": "command", "command": "…"}]}"#.to_owned();
    let fix = entry.audit().and_then(|audit| reinstall(entry, &audit, file, place));
    report
        .add_fault(&format!("a flat entry on {event} in {} {harm}", file.display()), &fix.unwrap_or(by_hand));
}

fn check_entry(entry: &HookEntry, audit: &str, file: &Path, place: &Place, report: &mut Report) {
    let event = &entry.event;
    let session_dir = if place.is_loaded { place.here } else { place.project_dir };
    let project = Project::find_for_hook(session_dir, session_dir, audit).ok();
    let names = project.as_ref().and_then(|project| project.audit_names().ok());
    if !place.is_users && names.is_some_and(|names| !names.iter().any(|name| name == audit)) {
        return report.add_fault(
            &format!("a hook in {} runs audit `{audit}`, which does not exist", file.display()),
            &format!("run `ccaudit uninstall --audit {audit}{}`", entry.wiring.agent_flag()),
        );
    }
    let before = entry.before();
    if let Some(value) = &before
        && (Handover::named(value).is_none() || event != entry.wiring.events().before_call)
    {
        return report.add_fault(
            &format!("the hook for audit `{audit}` on {event} in {} never runs it", file.display()),
            &format!(
                "`--before` takes `commit` or `push`, and belongs on {}",
                entry.wiring.events().before_call
            ),
        );
    }
    if entry.words().iter().any(|word| word == "ccaudit") && which::which("ccaudit").is_err() {
        return report.add_fault(
            &format!("audit `{audit}` cannot run on {event}: `ccaudit` is not on PATH"),
            "add its folder to PATH",
        );
    }
    if let Some(project) = project.filter(|_| entry.wiring.events().can_run_audit(event)) {
        // Mistakes in the audit and the settings are reported in their own section.
        let problems = &mut Problems::default();
        let mut plan = ccaudit_audit::load(&project, audit, problems);
        let chosen = entry.chosen_checks();
        if !chosen.is_empty()
            && !problems.has_errors()
            && let Err(name) = plan.keep_only(&chosen)
        {
            return report.add_fault(
                &format!("a hook in {} runs check `{name}`, which audit `{audit}` lacks", file.display()),
                "correct its `--check`; `ccaudit list` shows the checks",
            );
        }
        let longest_run = ccaudit_audit::longest_run(&plan, &settings::load(Some(&project.dir), problems));
        if let Some(fault) = timeouts::problem(entry, longest_run) {
            let seconds = timeouts::to_install(longest_run, [entry]);
            let format = entry.wiring.format();
            let (key, number) = (format.timeout_keys[0], format.timeout_unit.number_for(seconds));
            let by_hand = format!("set its `{key}` to {number}, and pass `--deadline {seconds}`");
            return report.add_fault(
                &format!("the hook for audit `{audit}` on {event} in {} {fault}", file.display()),
                &reinstall(entry, audit, file, place).unwrap_or(by_hand),
            );
        }
    }
    if place.is_loaded {
        report.add_ok(&match before {
            Some(action) => format!("audit `{audit}` runs before each {action}"),
            None if entry.matcher.is_empty() => format!("audit `{audit}` is hooked to {event}"),
            None => format!("audit `{audit}` is hooked to {event} for `{}`", entry.matcher),
        });
    }
}

/// The `install` command that would fix this entry, if there is one.
fn reinstall(entry: &HookEntry, audit: &str, file: &Path, place: &Place) -> Option<String> {
    let (wiring, event) = (entry.wiring, &entry.event);
    let is_rewritten = !place.is_users
        && entry.runs_only_audit(audit)
        && wiring.events().can_run_audit(event)
        && wiring.project_paths(place.project_dir).iter().any(|path| path == file)
        && Project::find(place.project_dir).is_ok();
    let local = if place.project_dir.join(wiring.project_file()) == file { "" } else { " --local" };
    let when = entry.before().map_or_else(|| format!("--on {event}"), |action| format!("--before {action}"));
    is_rewritten
        .then(|| format!("run `ccaudit install --audit {audit} {when}{local}{}`", wiring.agent_flag()))
}
