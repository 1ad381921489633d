//! One audit in a project's own settings, in a form that can be committed.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::bail;
use ccaudit_agent::claude::hooks::{HookEntry, HookFile, PROJECT_SETTINGS};
use ccaudit_agent::{DEFAULT_AGENT, Event, Reply, claude::AUDIT_EVENTS};
use ccaudit_audit::Project;
use ccaudit_config::Problems;

use super::changes::{Changes, backup_beside};
use super::{open, project_dir, recognise, timeouts, uninstall};
use crate::cli::InstallArguments;
use crate::output::problems;
use crate::{settings, state};

const IF_INSTALLED: &str = "if command -v ccaudit >/dev/null; then exec ccaudit";

pub(super) fn add(audit: &str, arguments: &InstallArguments) -> anyhow::Result<ExitCode> {
    let here = crate::commands::current_dir()?;
    let (project, mut mistakes) = (Project::find(&here).map_err(problems::as_error)?, Problems::default());
    let plan = ccaudit_audit::load(&project, audit, &mut mistakes);
    problems::print(mistakes.iter(), &here);
    if mistakes.has_errors() {
        return Ok(ExitCode::FAILURE);
    }
    let longest_run =
        ccaudit_audit::longest_run(&plan, &settings::for_audits(&project.dir, &mut Problems::default()));
    let event = arguments.on.as_deref().unwrap_or("Stop");
    let event = AUDIT_EVENTS.into_iter().find(|known| known.eq_ignore_ascii_case(event)).unwrap_or(event);

    let [shared, local] = PROJECT_SETTINGS;
    let (name, other_name) = if arguments.local { (local, shared) } else { (shared, local) };
    let folder = project_dir()?;
    let settings = open(&folder.join(name))?;
    if super::is_users_file(&settings.document.path) {
        bail!("these would be your own settings, for every project; run this in a project's folder");
    }
    // Claude Code runs a command that is in both files only once, but only if the two are the same.
    let other = HookFile::open(&folder.join(other_name)).ok();
    let files: Vec<&HookFile> = [&settings].into_iter().chain(&other).collect();

    let advice = if arguments.local {
        format!("Keep {name} out of git.")
    } else {
        format!("Commit {name} to share it.")
    };
    let mut outcome = vec![format!("Audit `{audit}` runs on {event}. {advice}")];
    let mut events = vec![event];
    if ["Stop", "SubagentStop"].contains(&event) {
        events.push("SessionStart");
    }
    for event in events {
        let is_ours = |entry: &HookEntry| entry.event == event && is_only(entry, audit);
        let is_theirs = |entry: &HookEntry| entry.event == event && runs(entry, audit) && !is_ours(entry);
        if settings.entries().iter().any(is_theirs) {
            outcome.push(format!("Your own command on {event} already runs it, and was left as it is."));
            continue;
        }
        let present: Vec<HookEntry> = files.iter().flat_map(|file| file.entries()).filter(is_ours).collect();
        let time_for_checks = if event == "SessionStart" { Duration::ZERO } else { longest_run };
        let timeout = timeouts::to_install(time_for_checks, &present);
        if timeout > timeouts::MIN_SECONDS {
            outcome.push(format!("On {event} it may take {timeout} s."));
        }
        for file in &files {
            for present in file.entries().iter().filter(|entry| is_ours(entry) && !entry.is_flat) {
                file.update(present, &entry(event, audit, &other_options(present), timeout)?);
            }
        }
        if !settings.entries().iter().any(|entry| is_ours(entry) && !entry.is_flat) {
            let options = present.first().map(other_options).unwrap_or_default();
            settings.add(&entry(event, audit, &options, timeout)?).map_err(problems::as_error)?;
        }
        settings.remove(|entry| is_ours(entry) && entry.is_flat);
    }

    let mut changes = Changes::default();
    for document in files.iter().map(|file| &file.document) {
        if document.path == settings.document.path || document.path.exists() {
            changes.edit("set the audit's hook in", document, document.text(), Some(backup(&document.path)));
        }
    }
    if which::which("ccaudit").is_err() {
        outcome.push("It will not run for you until `ccaudit` is on your PATH.".to_owned());
    }
    changes.finish(arguments.dry_run, &outcome)
}

pub(super) fn remove(audit: &str) -> anyhow::Result<ExitCode> {
    let (project, mut changes) = (project_dir()?, Changes::default());
    let mut outcome = Vec::new();
    for file in PROJECT_SETTINGS.map(|name| project.join(name)) {
        let settings = open(&file)?;
        uninstall::unwire(&settings, |entry| is_only(entry, audit), backup(&file), &mut changes);
        let theirs = settings.entries().into_iter().filter(|entry| runs(entry, audit));
        outcome.extend(theirs.map(|entry| {
            format!(
                "A command on {} in {} does more than run the audit; edit it by hand.",
                entry.event,
                file.display()
            )
        }));
    }
    if outcome.is_empty() {
        outcome.push(format!("No hook in {} runs audit `{audit}` now.", project.display()));
    }
    changes.finish(false, &outcome)
}

/// Whether the entry runs the audit and nothing else of the user's.
pub(super) fn is_only(entry: &HookEntry, audit: &str) -> bool {
    runs(entry, audit) && (!entry.is_compound() || is_our_command(entry))
}

/// Whether `install` wrote this entry's command.
pub(super) fn is_our_command(entry: &HookEntry) -> bool {
    entry.words().starts_with(&shlex::split(IF_INSTALLED).unwrap_or_default())
}

fn runs(entry: &HookEntry, audit: &str) -> bool {
    recognise::audit(entry).is_some_and(|name| name == audit)
}

/// The options that the user has added to `ccaudit run`, such as `--no-cache`. `--deadline` is left out.
fn other_options(entry: &HookEntry) -> Vec<String> {
    let mut options: Vec<String> = Vec::new();
    let mut previous = String::new();
    for word in entry.words().into_iter().skip_while(|word| word != "run").skip(1) {
        let is_last = word.ends_with(';');
        let word = word.trim_end_matches(';').to_owned();
        let is_value = recognise::OPTIONS_WITH_VALUES.contains(&previous.as_str());
        let is_deadline = previous == "--deadline" || word.split('=').next() == Some("--deadline");
        if !is_deadline && (is_value || word.starts_with('-')) {
            options.push(word.clone());
        }
        if is_last {
            break;
        }
        previous = word;
    }
    options
}

fn entry(event: &str, audit: &str, options: &[String], timeout: u64) -> anyhow::Result<HookEntry> {
    let arguments = shlex::try_join([audit].into_iter().chain(options.iter().map(String::as_str)))?;
    // Whatever a hook prints at SessionStart goes to the model.
    if event == "SessionStart" {
        return Ok(HookEntry::shell(event, &format!("{IF_INSTALLED} run {arguments}; fi"), timeout));
    }
    // A teammate who lacks ccaudit is told so, and is not blocked.
    let notice = Reply::notice(format!(
        "This project checks the work of Claude with ccaudit, which is not on your PATH, so audit {audit} did not run. \
         To install it, run `cargo install --locked --path .` in a checkout of ccaudit."
    ));
    let notice = notice.render(&Event::unknown(DEFAULT_AGENT)).unwrap_or_default().replace('\'', r"'\''");
    let line = format!("{IF_INSTALLED} run {arguments} --deadline {timeout}; else printf %s '{notice}'; fi");
    Ok(HookEntry::shell(event, &line, timeout))
}

/// Outside the project, where it could be committed by mistake.
fn backup(file: &Path) -> PathBuf {
    state::file("backups", &file.to_string_lossy(), "json").unwrap_or_else(|_| backup_beside(file))
}
