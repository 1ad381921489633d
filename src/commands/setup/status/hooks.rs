use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use ccaudit_agent::claude::hooks::{HookEntry, HookFile, MANAGED_SETTINGS, PROJECT_SETTINGS, USER_SETTINGS};
use ccaudit_agent::claude::{is_objection, sample_event};
use ccaudit_sys::{Ending, Supervisor};

use super::{Report, audit_hooks};
use crate::commands::hook::Jobs;
use crate::commands::setup::{bypassed_claude_dir, recognise};
use crate::{environment, trail_setup, unloaded_gates};

const INSTALL: &str = "run `ccaudit install`";
const PATIENCE: Duration = Duration::from_secs(10);
/// Only ever text on the hook's standard input.
const SAMPLE_COMMAND: &str = "rm -rf /";

/// Returns what the user's hooks do, if there are any.
pub(super) fn check(claude_dir: &Path, here: &Path, project_dir: &Path, report: &mut Report) -> Option<Jobs> {
    let user_file = claude_dir.join(USER_SETTINGS);
    let mut loaded = vec![user_file.clone(), MANAGED_SETTINGS.into()];
    loaded.extend(unloaded_gates::loaded_project_settings(here));
    // In a subfolder, mistakes in the project's own files are worth knowing too.
    let mut files: Vec<PathBuf> = Vec::new();
    for file in loaded.iter().cloned().chain(PROJECT_SETTINGS.map(|name| project_dir.join(name))) {
        if !files.contains(&file) {
            files.push(file);
        }
    }
    let mut jobs = None;
    for file in files {
        match HookFile::open(&file) {
            Err(problem) => report.problem(&problem),
            Ok(settings) => {
                let is_users = file == user_file;
                if is_users {
                    jobs = check_ours(&settings, report);
                }
                check_file(&settings, report);
                let place =
                    audit_hooks::Place { here, project_dir, is_users, is_loaded: loaded.contains(&file) };
                audit_hooks::check(&settings, &place, report);
            }
        }
    }
    for gate in unloaded_gates::find(here, usize::MAX) {
        report.fault(&gate.describe(), &gate.fix);
    }
    let bypassed =
        bypassed_claude_dir(claude_dir).and_then(|folder| HookFile::open(&folder.join(USER_SETTINGS)).ok());
    if let Some(settings) = bypassed.filter(|settings| settings.entries().iter().any(recognise::is_old_trail))
    {
        report.fault(
            &format!("claude-code-audit-trail's hooks are still in {}", settings.document.path.display()),
            INSTALL,
        );
    }
    jobs
}

fn check_ours(settings: &HookFile, report: &mut Report) -> Option<Jobs> {
    let file = settings.document.path.display();
    let ours: Vec<HookEntry> =
        settings.entries().into_iter().filter(|it| !it.is_flat && recognise::jobs(it).is_some()).collect();
    let all_jobs = ours.iter().filter_map(recognise::jobs);
    let Some(jobs) = all_jobs
        .reduce(|one, other| Jobs { guard: one.guard || other.guard, trail: one.trail || other.trail })
    else {
        if !settings.enabled_plugins().iter().any(|name| name.starts_with("ccaudit@")) {
            report.fault(&format!("the guard and the trail are not in {file}"), INSTALL);
            return None;
        }
        match which::which("ccaudit") {
            Ok(program) => report.fine(&format!("the plugin runs {}", program.display())),
            Err(_) => {
                report.fault("the plugin cannot run: `ccaudit` is not on PATH", "add its folder to PATH");
            }
        }
        return Some(Jobs {
            guard: true,
            trail: trail_setup::is_on() && !matches!(trail_setup::configured(), Ok(None)),
        });
    };
    let reinstall = &format!("run `{}`", jobs.install_command());
    let faults_before = report.faults;
    for event in jobs.events() {
        match ours.iter().filter(|entry| entry.event == event).collect::<Vec<_>>()[..] {
            [] => report.fault(&format!("our hook on {event} is missing from {file}"), reinstall),
            [entry] if let Some(restriction) = entry.restriction() => {
                report.fault(&format!("our hook on {event} {restriction}"), reinstall);
            }
            [entry] if event == "PreToolUse" && recognise::jobs(entry).is_some_and(|it| !it.guard) => {
                report.fault("our hook on PreToolUse leaves the guard out", reinstall);
            }
            [_] => {}
            _ => report.fault(&format!("our hook runs more than once on {event}"), reinstall),
        }
    }
    if report.faults == faults_before {
        report.fine(&format!("{file} has {}", jobs.in_words()));
    }
    let commands: std::collections::BTreeSet<(Vec<String>, bool)> = ours
        .iter()
        .map(|entry| (entry.words(), recognise::jobs(entry).is_some_and(|jobs| jobs.guard)))
        .collect();
    for (words, guards) in commands {
        let program = &words[0];
        match probe(&words) {
            Ok(stdout) if !guards || is_objection(&stdout) => {
                report.fine(&format!("{program} answers a sample event"));
            }
            Ok(_) => report.fault(
                &format!("the guard does not object to `{SAMPLE_COMMAND}`"),
                "see `ccaudit guard rules`, and turn `delete-vital` back on",
            ),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                report.fault(&format!("the hooks run {program}, which is missing"), reinstall);
            }
            Err(error) => {
                report.fault(&format!("{program} does not answer a sample event: {error}"), reinstall);
            }
        }
    }
    Some(jobs)
}

fn check_file(settings: &HookFile, report: &mut Report) {
    let file = settings.document.path.display();
    if let Some(key) = settings.silencer() {
        report.fault(&format!("`{key}` in {file} turns off the hooks"), "remove that line");
    }
    for slip in settings.fatal_slips() {
        report.fault(&format!("Claude Code ignores all of {file}: {slip}"), "correct that value");
    }
    let entries = settings.entries();
    if entries.iter().any(recognise::is_old_trail) {
        report.fault(
            &format!("claude-code-audit-trail's hooks are still in {file}"),
            "run `ccaudit install`, which replaces those in your own settings",
        );
    }
    if entries.iter().any(recognise::is_old_guard) {
        report.fault(
            &format!("cc-audit's hook is still in {file}, and its \"allow\" skips your permission prompts"),
            "remove that entry",
        );
    }
}

/// What the hook prints for a sample call.
fn probe(words: &[String]) -> io::Result<String> {
    let folder = ccaudit_sys::files::private_temp_dir(&environment::temp_dir())?;
    let mut input = fs_err::OpenOptions::new()
        .read(true)
        .write(true)
        .create_new(true)
        .open(folder.path().join("event"))?;
    input.write_all(sample_event(SAMPLE_COMMAND, folder.path()).as_bytes())?;
    input.rewind()?;
    let mut command = Command::new(environment::with_home(Path::new(&words[0])));
    command
        .args(&words[1..])
        .current_dir(folder.path())
        .env(environment::PROBE_VARIABLE, "1")
        .stdin(input.into_file());
    let (mut supervisor, began) = (Supervisor::new()?, Instant::now());
    supervisor.start(0, &mut command, 4096)?;
    while let Some(patience) =
        PATIENCE.checked_sub(began.elapsed()).filter(|_| supervisor.interrupt().is_none())
    {
        if let Some(finished) = supervisor.wait(patience)?.pop() {
            let fault = || io::Error::other(format!("it failed: {}", finished.stderr.trim()));
            return if finished.ending == Ending::Exited(0) { Ok(finished.stdout) } else { Err(fault()) };
        }
    }
    Err(io::Error::other("it did not finish"))
}
