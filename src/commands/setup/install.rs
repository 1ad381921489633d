//! `ccaudit install`: sets up the guard and the trail in a user's settings for one agent.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use ccaudit_agent::wiring::{HookEntry, HookFile, Jobs, Wiring};
use ccaudit_config::Problems;
use ccaudit_sys::files;

use super::agent_release::AgentRelease;
use super::changes::{Changes, as_text, backup_beside};
use super::skill::Skill;
use super::{agents, audit_hook, hook_files, recording};
use crate::cli::InstallArguments;
use crate::environment::Process;
use crate::folders;
use crate::hook_support::stable_copy;
use crate::output::problems;
use crate::settings::company_file;

pub(crate) fn execute(arguments: &InstallArguments) -> anyhow::Result<ExitCode> {
    let wiring = agents::wiring_of(arguments.agent)?;
    if let Some(audit) = &arguments.audit {
        return audit_hook::add(audit, wiring, arguments);
    }
    let title = wiring.agent().title();
    if arguments.fail_closed && !wiring.format().can_fail_closed() {
        bail!("{title} has no setting for what happens when a hook cannot run; leave out `--fail-closed`");
    }
    let jobs = Jobs { guard: !arguments.no_guard, trail: !arguments.no_trail };
    let required = crate::settings::required_jobs();
    if jobs.union(required) != jobs {
        let (job, flag) = if jobs.guard { ("trail", "--no-trail") } else { ("guard", "--no-guard") };
        bail!(
            "company policy in {} requires the {job}, or has a mistake, so nothing was changed; leave out `{flag}`",
            company_file::path().display()
        );
    }
    let settings = hook_files::open(&agents::user_file(wiring)?, wiring)?;
    let release = AgentRelease::ask(wiring).and_then(Result::ok);
    if let Some(release) = release {
        release.require_features(arguments.fail_closed)?;
    }
    let others: Vec<_> = agents::others(wiring).collect();
    let mut changes = Changes::default();
    let (program, unused_copy) = place_program(&mut changes)?;
    let scope = if wiring.is_default() { String::new() } else { format!(" in {title}") };
    changes.add_message(format!(
        "ccaudit is installed{scope}: {}. `ccaudit status` checks it.",
        describe(jobs, &users_checkpoints())
    ));

    if jobs.trail {
        recording::start(arguments.dest.as_deref(), &mut changes)?;
        for skill in Skill::ALL {
            skill.write(wiring, &program, &mut changes);
        }
        settings.remove(HookEntry::is_old_trail);
    } else {
        for skill in Skill::ALL {
            skill.remove(wiring, &mut changes);
        }
        recording::stop_unless_used_by(&others, &mut changes);
    }
    set_hooks(&settings, jobs, &program, arguments.fail_closed, release, &mut changes)?;
    if jobs.trail {
        remove_bypassed_old_trail(wiring, &mut changes);
    }
    if !others.iter().any(|other| stable_copy::may_be_run_by(*other)) {
        changes.remove_file(unused_copy);
    }
    if settings.entries().iter().any(HookEntry::is_old_guard) {
        changes.add_message(
            "Remove cc-audit's hook from the same file: its \"allow\" skips your permission prompts.",
        );
    }
    changes.finish(arguments.dry_run, || {
        let here = folders::current().unwrap_or_default();
        let mut lines = hook_files::remaining_steps(wiring, settings.path(), &here);
        lines.extend(release.into_iter().flat_map(|release| release.warnings("ccaudit install")));
        if arguments.agent.is_none() {
            lines.extend(others.into_iter().filter_map(|other| suggestion(other, jobs)));
        }
        lines
    })
}

/// What the hooks do, as a phrase. Checkpoints come with the guard, unless a setting turns them off.
pub(super) fn describe(jobs: Jobs, checkpoints: &ccaudit_checkpoint::Settings) -> &'static str {
    match (jobs.guard && checkpoints.is_enabled, jobs.trail) {
        (true, true) => "the guard, checkpoints and the trail",
        (true, false) => "the guard and checkpoints",
        (false, _) => jobs.description(),
    }
}

fn users_checkpoints() -> ccaudit_checkpoint::Settings {
    // `status` reports mistakes in the settings.
    crate::settings::load(None, &mut Problems::default())
}

fn set_hooks(
    settings: &HookFile,
    jobs: Jobs,
    program: &str,
    fails_closed: bool,
    release: Option<AgentRelease>,
    changes: &mut Changes,
) -> anyhow::Result<()> {
    let is_ours = |entry: &HookEntry| entry.jobs().is_some();
    let present = settings.entries_where(is_ours);
    if let Some(earlier) = present.first().and_then(HookEntry::jobs).filter(|earlier| *earlier != jobs) {
        let command = earlier.install_command(settings.wiring);
        let earlier = describe(earlier, &users_checkpoints());
        changes.add_message(format!("Before, it was {earlier}; `{command}` goes back to that."));
    }
    // The backup from before the first install is the one worth keeping.
    let backup = Some(backup_beside(settings.path()))
        .filter(|backup| present.is_empty() || hook_files::text_before(settings, &present, backup).is_none());
    let fails_closed = fails_closed || present.iter().any(HookEntry::fails_closed);
    let mut wanted = jobs
        .entries(settings.wiring, program, fails_closed)
        .with_context(|| format!("a shell command cannot name {program}; move ccaudit to another place"))?;
    wanted.retain(|entry| release.is_none_or(|release| release.can_run(entry)));
    settings.set_entries(&wanted, is_ours).map_err(problems::as_error)?;
    changes.edit("set the hooks in", &settings.document, settings.document.text(), backup);
    changes.add_messages(hook_files::lost_trust_warning(settings));
    Ok(())
}

fn remove_bypassed_old_trail(wiring: &'static dyn Wiring, changes: &mut Changes) {
    let Some(file) = agents::bypassed_user_file(wiring) else { return };
    let Ok(old) = HookFile::open(&file, wiring, &Process) else { return };
    old.remove(HookEntry::is_old_trail);
    if old.document.is_changed() {
        let backup = Some(backup_beside(&file));
        changes.edit("remove the old trail's hooks from", &old.document, old.document.text(), backup);
        changes.add_message(format!(
            "To record the sessions that use {} too, run `ccaudit install` with their environment.",
            file.display()
        ));
    }
}

/// Suggests `install` for another agent that is on this machine and has no ccaudit hooks.
fn suggestion(wiring: &'static dyn Wiring, jobs: Jobs) -> Option<String> {
    (agents::is_on_this_machine(wiring) && wiring.user_jobs(&Process).is_none()).then(|| {
        let (title, command) = (wiring.agent().title(), jobs.install_command(wiring));
        format!("{title} is on this machine too. `{command}` sets it up.")
    })
}

/// Plans a copy of ccaudit if its folder is temporary. Returns the path for the hooks to run, and the path of a copy
/// that is no longer needed.
fn place_program(changes: &mut Changes) -> anyhow::Result<(String, Option<PathBuf>)> {
    let own = files::real_path(&std::env::current_exe().context("cannot tell where this program is")?);
    let copy = stable_copy::path().context("there is no home folder; set HOME")?;
    let uses_copy = stable_copy::is_needed(&own) || own == files::real_path(&copy);
    if uses_copy && !stable_copy::is_same(&own, &copy) {
        let (own, copy) = (own.clone(), copy.clone());
        changes.add(
            format!("copy ccaudit to {}, because its current folder may be temporary", copy.display()),
            move || files::copy_program(&own, &copy),
        );
    }
    let (program, unused) = if uses_copy { (copy, None) } else { (own, Some(copy)) };
    Ok((as_text(&program)?.to_owned(), unused))
}
