//! `install --audit` and `uninstall --audit`: an audit's hooks in a project's settings, written so that they can be
//! committed.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, bail};
use ccaudit_agent::wiring::{HookEntry, HookEvents, HookFile, Wiring, timeouts};
use ccaudit_audit::{Kind, Project};
use ccaudit_config::Problems;
use ccaudit_git::Handover;

use super::agent_release::AgentRelease;
use super::changes::{Changes, backup_beside};
use super::{agents, hook_files};
use crate::cli::InstallArguments;
use crate::environment::Process;
use crate::output::problems;
use crate::{folders, settings, state};

/// When an audit's hook runs. One audit may have a hook for each event, and for each value of `--before`.
#[derive(Clone, Copy)]
struct Trigger<'a> {
    event: &'a str,
    before: Option<Handover>,
    /// `None` leaves an entry's matcher as it is.
    matcher: Option<&'a str>,
}

impl<'a> Trigger<'a> {
    fn on(event: &'a str) -> Self {
        Self { event, before: None, matcher: None }
    }

    fn chosen(wiring: &dyn Wiring, arguments: &'a InstallArguments) -> anyhow::Result<Self> {
        let (before, matcher) = (arguments.before, arguments.matcher.as_deref());
        let event = match before {
            Some(_) => wiring.events().before_call,
            None => chosen_event(wiring, arguments.on.as_deref())?,
        };
        if matcher.is_some() && !wiring.events().is_about_tool(event) {
            bail!("`--matcher` chooses tools, so it needs `--on PreToolUse` or `--on PostToolUse`");
        }
        if let Some(fault) = matcher.and_then(HookEntry::matcher_problem) {
            bail!("the value of `--matcher` {fault}; name the tools as in `--matcher 'Edit|Write'`");
        }
        Ok(Self { event, before, matcher })
    }

    fn is_of(self, entry: &HookEntry) -> bool {
        entry.event == self.event && entry.before().as_deref() == self.before.map(Handover::name)
    }

    fn description(self) -> String {
        match (self.before, self.matcher) {
            (Some(handover), _) => format!("before each {}", handover.name()),
            (None, Some(matcher)) => format!("on {} for `{matcher}`", self.event),
            (None, None) => format!("on {}", self.event),
        }
    }
}

pub(super) fn add(
    audit: &str,
    wiring: &'static dyn Wiring,
    arguments: &InstallArguments,
) -> anyhow::Result<ExitCode> {
    let trigger = Trigger::chosen(wiring, arguments)?;
    let name = chosen_file(wiring, arguments.local)?;
    let here = folders::current()?;
    let (project, mut found_problems) =
        (Project::find(&here).map_err(problems::as_error)?, Problems::default());
    let plan = ccaudit_audit::load(&project, audit, &mut found_problems);
    problems::print(found_problems.iter(), &here);
    if found_problems.has_errors() {
        return Ok(ExitCode::FAILURE);
    }
    let longest_run =
        ccaudit_audit::longest_run(&plan, &settings::load(Some(&project.dir), &mut Problems::default()));

    let folder = folders::project()?;
    let path = folder.join(name);
    let mut files = vec![hook_files::open(&path, wiring)?];
    if agents::is_users_file(wiring, &path) {
        bail!("these would be your own settings, for every project; run this in a project's folder");
    }
    // An agent runs a command that is in both files only once, but only if the two are the same.
    for other in wiring.project_paths(&folder).iter().filter(|other| **other != path && other.exists()) {
        files.extend(HookFile::open(other, wiring, &Process));
    }
    // The backup from before the audit's first hook is the one worth keeping.
    let backups: Vec<Option<PathBuf>> = files.iter().map(|file| new_backup(file, audit)).collect();

    let mut changes = Changes::default();
    let advice = if arguments.local {
        format!("Keep {name} out of git.")
    } else {
        format!("Commit {name} to share it.")
    };
    changes.add_message(format!("Audit `{audit}` runs {}. {advice}", trigger.description()));
    set_hook(&files, audit, trigger, longest_run, &mut changes)?;
    if wiring.events().is_stop(trigger.event) {
        set_hook(&files, audit, Trigger::on(wiring.events().session_start), Duration::ZERO, &mut changes)?;
    }
    for (file, backup) in files.iter().zip(backups) {
        changes.edit("set the audit's hook in", &file.document, file.document.text(), backup);
        changes.add_messages(hook_files::lost_trust_warning(file));
    }
    if which::which("ccaudit").is_err() {
        changes.add_message("It will not run for you until `ccaudit` is on your PATH.");
    }
    if plan.checks.iter().any(|check| matches!(check.kind, Kind::Agent { .. })) {
        changes.add_messages(AgentRelease::ask(wiring).and_then(|release| release.ok()?.warning_for_judge()));
    }
    changes.finish(arguments.dry_run, || hook_files::remaining_steps(wiring, &path, &folder))
}

fn chosen_event(wiring: &dyn Wiring, typed: Option<&str>) -> anyhow::Result<&'static str> {
    let typed = typed.unwrap_or(HookEvents::USUAL_AUDIT_EVENT);
    wiring.events().audit_event(typed).with_context(|| {
        let known: Vec<&str> = wiring.events().audits.iter().map(|(familiar, _)| *familiar).collect();
        format!(
            "{} cannot run an audit on {typed}; `--on` takes {}",
            wiring.agent().title(),
            known.join(", ")
        )
    })
}

fn chosen_file(wiring: &dyn Wiring, is_local: bool) -> anyhow::Result<&'static str> {
    if !is_local {
        return Ok(wiring.project_file());
    }
    wiring.local_project_file().with_context(|| {
        format!("{} has no personal project settings; leave out `--local`", wiring.agent().title())
    })
}

/// Adds the hook to the first of `files`, and updates it in every file that already has it.
fn set_hook(
    files: &[HookFile],
    audit: &str,
    trigger: Trigger,
    time_for_checks: Duration,
    changes: &mut Changes,
) -> anyhow::Result<()> {
    let (settings, event) = (&files[0], trigger.event);
    let is_ours = |entry: &HookEntry| trigger.is_of(entry) && entry.runs_only_audit(audit);
    let is_theirs = |entry: &HookEntry| trigger.is_of(entry) && entry.runs_audit(audit) && !is_ours(entry);
    if settings.entries().iter().any(is_theirs) {
        changes.add_message(format!("Your own command on {event} already runs it, and was left as it is."));
        return Ok(());
    }
    let present: Vec<HookEntry> = files.iter().flat_map(|file| file.entries_where(is_ours)).collect();
    let timeout = timeouts::to_install(time_for_checks, &present);
    if timeout > timeouts::MIN_SECONDS {
        changes.add_message(format!("The hook's time limit on {event} is {timeout} s."));
    }
    let wanted = |added: &[String]| {
        let before =
            trigger.before.iter().flat_map(|moment| ["--before".to_owned(), moment.name().to_owned()]);
        let options: Vec<String> = before.chain(added.iter().cloned()).collect();
        let mut entry = HookEntry::for_audit(settings.wiring, event, audit, &options, timeout)?;
        entry.matcher = trigger.matcher.unwrap_or_default().to_owned();
        anyhow::Ok(entry)
    };
    // A matcher belongs to a group, which may hold other hooks too. So an entry with the wrong one is replaced.
    let is_working = |entry: &HookEntry| {
        is_ours(entry)
            && !entry.is_misplaced()
            && trigger.matcher.is_none_or(|matcher| matcher == entry.matcher)
    };
    for file in files {
        for entry in file.entries_where(is_working) {
            file.update(&entry, &wanted(&entry.added_options())?);
        }
    }
    if !settings.entries().iter().any(is_working) {
        let options = present.first().map(HookEntry::added_options).unwrap_or_default();
        settings.add(&wanted(&options)?).map_err(problems::as_error)?;
    }
    settings.remove(|entry| is_ours(entry) && !is_working(entry));
    Ok(())
}

/// Removes the audit's hooks. `scope` ends the final message: it is empty, or names one agent, as in " in Codex".
pub(super) fn remove(
    audit: &str,
    before: Option<Handover>,
    wirings: &[&'static dyn Wiring],
    scope: &str,
) -> anyhow::Result<ExitCode> {
    let (project, mut changes) = (folders::project()?, Changes::default());
    let is_meant =
        |entry: &HookEntry| before.is_none_or(|moment| entry.before().as_deref() == Some(moment.name()));
    let mut is_left = false;
    for &wiring in wirings {
        for file in wiring.project_paths(&project) {
            // A broken file of an agent that never had our hooks is no reason to stop.
            if wirings.len() > 1 && !wiring.is_default() && !wiring.may_run_ccaudit_from(&file, &Process) {
                continue;
            }
            let settings = hook_files::open(&file, wiring)?;
            hook_files::remove_entries(
                &settings,
                |entry| entry.runs_only_audit(audit) && is_meant(entry),
                backup(&file),
                &mut changes,
            );
            for entry in settings.entries_where(|entry| entry.runs_audit(audit) && is_meant(entry)) {
                is_left = true;
                changes.add_message(format!(
                    "A command on {} in {} does more than run the audit; edit it by hand.",
                    entry.event,
                    file.display()
                ));
            }
        }
    }
    if !is_left {
        let when = before.map(|moment| format!(" before a {}", moment.name())).unwrap_or_default();
        changes
            .add_message(format!("No hook in {} runs audit `{audit}`{when}{scope} now.", project.display()));
    }
    changes.finish(false, Vec::new)
}

/// Where to write a backup. `None` if the existing one is still good, because the file differs from it only by this
/// audit's hooks.
fn new_backup(settings: &HookFile, audit: &str) -> Option<PathBuf> {
    let present = settings.entries_where(|entry| entry.runs_only_audit(audit));
    Some(backup(settings.path()))
        .filter(|backup| present.is_empty() || hook_files::text_before(settings, &present, backup).is_none())
}

/// The backup's path. It is outside the project, so that it is not committed by mistake.
fn backup(file: &Path) -> PathBuf {
    state::file("backups", &file.to_string_lossy(), "json").unwrap_or_else(|_| backup_beside(file))
}
