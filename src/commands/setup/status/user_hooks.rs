//! Checks that the guard's and the trail's hooks are complete, and that they answer a sample event.

use std::collections::BTreeSet;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use ccaudit_agent::wiring::{HookEntry, HookFile, Jobs, Wiring};

use super::report::Report;
use crate::commands::setup::agent_release::AgentRelease;
use crate::commands::setup::run_program;
use crate::environment::{self, Process};
use crate::trail_setup;

const TIMEOUT: Duration = Duration::from_secs(10);
/// The command in the sample event. It is only sent to the hook as text, and never run.
const SAMPLE_COMMAND: &str = "rm -rf /";

/// The jobs of our hooks in the company's settings files, if there are any.
pub(super) fn company_jobs(wiring: &'static dyn Wiring) -> Option<Jobs> {
    let files = wiring.other_files(&Process).into_iter().filter(|file| is_for_every_user(wiring, file));
    files.filter_map(|file| HookFile::open(&file, wiring, &Process).ok()?.jobs()).reduce(Jobs::union)
}

pub(super) fn is_for_every_user(wiring: &dyn Wiring, file: &Path) -> bool {
    wiring.is_company_file(file) || wiring.managed_file().is_some_and(|managed| managed == file)
}

pub(super) fn is_guarding(wiring: &'static dyn Wiring) -> bool {
    [wiring.user_jobs(&Process), company_jobs(wiring)].into_iter().flatten().any(|jobs| jobs.guard)
}

pub(super) fn is_recording(wiring: &'static dyn Wiring) -> bool {
    if company_jobs(wiring).is_some_and(|jobs| jobs.trail) {
        return true;
    }
    let Some(settings) = wiring.user_hooks(&Process) else { return false };
    match settings.jobs() {
        Some(jobs) => jobs.trail,
        None => {
            settings.has_plugin() && trail_setup::is_on() && !matches!(trail_setup::configured(), Ok(None))
        }
    }
}

pub(super) fn check(
    settings: &HookFile,
    is_expected: bool,
    release: Option<AgentRelease>,
    report: &mut Report,
) {
    let (wiring, file) = (settings.wiring, settings.path().display());
    let Some(jobs) = settings.jobs() else { return check_without_entries(settings, is_expected, report) };
    let ours = settings.entries_where(|entry| !entry.is_misplaced() && entry.jobs().is_some());
    let reinstall = &if is_for_every_user(wiring, settings.path()) {
        format!("ask your administrator to run `ccaudit install --managed{}`", wiring.agent_flag())
    } else {
        format!("run `{}`", jobs.install_command(wiring))
    };
    let faults_before = report.faults;
    for event in jobs.events(wiring) {
        match ours.iter().filter(|entry| entry.event == event).collect::<Vec<_>>()[..] {
            [] if release.is_some_and(|release| release.lacks_event(event)) => {}
            [] if !jobs.required_events(wiring).contains(&event) => {
                report.add_note(&format!(
                    "there is no hook on {event} to record how a turn ends; {reinstall} again"
                ));
            }
            [] => report.add_fault(&format!("our hook on {event} is missing from {file}"), reinstall),
            [entry] if let Some(restriction) = entry.restriction() => {
                report.add_fault(&format!("our hook on {event} {restriction}"), reinstall);
            }
            [entry] if event == wiring.events().before_call && !guards(entry) => {
                report.add_fault(&format!("our hook on {event} leaves the guard out"), reinstall);
            }
            [_] => {}
            _ => report.add_fault(&format!("our hook runs more than once on {event}"), reinstall),
        }
    }
    if report.faults == faults_before {
        report.add_ok(&format!("{file} has {}", jobs.description()));
    }
    let commands: BTreeSet<_> = ours.iter().map(|entry| (entry.words(), guards(entry))).collect();
    for (words, guards) in commands {
        let program = &words[0];
        match probe(wiring, &words) {
            Ok(stdout) if !guards || wiring.is_objection(&stdout) => {
                report.add_ok(&format!("{program} answers a sample event"));
            }
            Ok(_) => report.add_fault(
                &format!("the guard does not object to `{SAMPLE_COMMAND}`"),
                "see `ccaudit guard rules`, and turn `delete-vital` back on",
            ),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                report.add_fault(&format!("the hooks run {program}, which is missing"), reinstall);
            }
            Err(error) => {
                report.add_fault(&format!("{program} does not answer a sample event: {error}"), reinstall);
            }
        }
    }
}

fn guards(entry: &HookEntry) -> bool {
    entry.jobs().is_some_and(|jobs| jobs.guard)
}

fn check_without_entries(settings: &HookFile, is_expected: bool, report: &mut Report) {
    let fact = format!("the guard and the trail are not in {}", settings.path().display());
    let command = Jobs::BOTH.install_command(settings.wiring);
    if settings.has_plugin() {
        match which::which("ccaudit") {
            Ok(program) => report.add_ok(&format!("the plugin runs {}", program.display())),
            Err(_) => {
                report.add_fault("the plugin cannot run: `ccaudit` is not on PATH", "add its folder to PATH");
            }
        }
    } else if is_expected {
        report.add_fault(&fact, &format!("run `{command}`"));
    } else {
        report.add_note(&format!("{fact}; `{command}` adds them"));
    }
}

/// Sends a sample event to the hook, and returns its output.
fn probe(wiring: &dyn Wiring, words: &[String]) -> io::Result<String> {
    let folder = ccaudit_sys::files::private_temp_dir(&environment::temp_dir())?;
    let mut input = fs_err::OpenOptions::new()
        .read(true)
        .write(true)
        .create_new(true)
        .open(folder.path().join("event"))?;
    input.write_all(wiring.sample_event(SAMPLE_COMMAND, folder.path()).as_bytes())?;
    input.rewind()?;
    let mut command = Command::new(environment::expand_tilde(Path::new(&words[0])));
    command
        .args(&words[1..])
        .current_dir(folder.path())
        .env(environment::PROBE_VARIABLE, "1")
        .stdin(input.into_file());
    run_program::output(&mut command, TIMEOUT)
}
