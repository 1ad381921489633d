//! One audit in a project's own settings, in a form that can be committed.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::bail;
use ccaudit_audit::Project;
use ccaudit_claude::hooks::{HookEntry, PROJECT_SETTINGS};
use ccaudit_claude::{AUDIT_EVENTS, HookEvent, Reply};
use ccaudit_config::Problems;

use super::changes::{Changes, backup_beside};
use super::{install, open, project_dir, recognise, uninstall};
use crate::output::problems;
use crate::state;

const TIMEOUT_SECONDS: u64 = 600;
const IF_INSTALLED: &str = "if command -v ccaudit >/dev/null; then exec ccaudit";

pub(super) fn add(audit: &str, event: &str, dry_run: bool) -> anyhow::Result<ExitCode> {
    let here = crate::commands::current_dir()?;
    let (project, mut mistakes) = (Project::find(&here).map_err(problems::as_error)?, Problems::default());
    ccaudit_audit::load(&project, audit, &mut mistakes);
    problems::print(mistakes.iter(), &here);
    if mistakes.has_errors() {
        return Ok(ExitCode::FAILURE);
    }
    let event = AUDIT_EVENTS.into_iter().find(|known| known.eq_ignore_ascii_case(event)).unwrap_or(event);
    let settings = open(&project_dir()?.join(PROJECT_SETTINGS[0]))?;
    if super::is_users_file(&settings.document.path) {
        bail!("these would be your own settings, for every project; run this in a project's folder");
    }
    let line = command(audit)?;
    let mut wanted = vec![HookEntry::shell(event, &line, TIMEOUT_SECONDS)];
    if ["Stop", "SubagentStop"].contains(&event) {
        wanted.push(HookEntry::shell("SessionStart", &quiet_command(audit)?, TIMEOUT_SECONDS));
    }
    let mut outcome =
        vec![format!("Audit `{audit}` runs on {event}. Commit {} to share it.", PROJECT_SETTINGS[0])];
    for theirs in settings.entries().iter().filter(|entry| runs(entry, audit) && !is_only(entry, audit)) {
        wanted.retain(|entry| entry.event != theirs.event);
        outcome.push(format!("Your own command on {} already runs it, and was left as it is.", theirs.event));
    }
    let is_replaced =
        |entry: &HookEntry| wanted.iter().any(|it| it.event == entry.event) && is_only(entry, audit);
    install::wire(&settings, &wanted, is_replaced)?;

    let (mut changes, document) = (Changes::default(), &settings.document);
    changes.edit("set the audit's hook in", document, document.text(), Some(backup(&document.path)));
    if which::which("ccaudit").is_err() {
        outcome.push("It will not run for you until `ccaudit` is on your PATH.".to_owned());
    }
    changes.finish(dry_run, &outcome)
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
fn is_only(entry: &HookEntry, audit: &str) -> bool {
    let opening = shlex::split(IF_INSTALLED).unwrap_or_default();
    runs(entry, audit) && (!entry.is_compound() || entry.words().starts_with(&opening))
}

fn runs(entry: &HookEntry, audit: &str) -> bool {
    recognise::audit(entry).is_some_and(|name| name == audit)
}

/// A teammate who lacks ccaudit is told so, and is not blocked.
fn command(audit: &str) -> anyhow::Result<String> {
    let notice = Reply::notice(format!(
        "This project checks the work of Claude with ccaudit, which is not on your PATH, so audit {audit} did not run. \
         To install it, run `cargo install --locked --path .` in a checkout of ccaudit."
    ));
    let notice = notice.to_json(&HookEvent::default()).unwrap_or_default();
    let (audit, notice) = (shlex::try_quote(audit)?, notice.replace('\'', r"'\''"));
    Ok(format!("{IF_INSTALLED} run {audit} --deadline {TIMEOUT_SECONDS}; else printf %s '{notice}'; fi"))
}

/// Whatever a hook prints at SessionStart goes to the model.
fn quiet_command(audit: &str) -> anyhow::Result<String> {
    Ok(format!("{IF_INSTALLED} run {}; fi", shlex::try_quote(audit)?))
}

/// Outside the project, where it could be committed by mistake.
fn backup(file: &Path) -> PathBuf {
    state::file("backups", &file.to_string_lossy(), "json").unwrap_or_else(|_| backup_beside(file))
}
