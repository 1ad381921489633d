//! `ccaudit uninstall`: removes our hooks and skills, and keeps all data.

use std::process::ExitCode;

use anyhow::bail;
use ccaudit_agent::Agent;
use ccaudit_agent::wiring::{HookFile, Jobs, Wiring};
use ccaudit_git::Handover;

use super::changes::{Changes, backup_beside};
use super::skill::Skill;
use super::{agents, audit_hook, hook_files, recording};
use crate::environment::Process;
use crate::hook_support::{managed_hooks, stable_copy};
use crate::settings::{self, company_file};
use crate::{folders, trail_setup};

/// With no agent named, the hooks are removed from all agents.
pub(crate) fn execute(
    audit: Option<&str>,
    before: Option<Handover>,
    named: Option<&'static dyn Agent>,
) -> anyhow::Result<ExitCode> {
    let first = agents::wiring_of(named)?;
    let (leaving, staying): (Vec<_>, Vec<_>) = <dyn Wiring>::all()
        .partition(|wiring| named.is_none_or(|agent| agent.name() == wiring.agent().name()));
    let scope = named.map(|agent| format!(" in {}", agent.title())).unwrap_or_default();
    if let Some(audit) = audit {
        return audit_hook::remove(audit, before, &leaving, &scope);
    }
    // A user may remove their own hooks if the managed ones do the same work.
    let is_only_copy = |wiring: &&'static dyn Wiring| {
        agents::is_set_up(*wiring) && managed_hooks::entries(*wiring).is_empty()
    };
    let required = settings::required_jobs();
    if required != Jobs::NONE && leaving.iter().any(is_only_copy) {
        bail!(
            "company policy in {} requires {}, so nothing was changed; ask your administrator",
            company_file::path().display(),
            required.description()
        );
    }
    let mut changes = Changes::default();
    for &wiring in &leaving {
        // A broken file of an agent that never had our hooks is no reason to stop.
        if wiring.agent().name() == first.agent().name() || agents::is_set_up(wiring) {
            let file = agents::user_file(wiring)?;
            let settings = hook_files::open(&file, wiring)?;
            hook_files::remove_entries(
                &settings,
                |entry| entry.jobs().is_some(),
                backup_beside(&file),
                &mut changes,
            );
        }
        for skill in Skill::ALL {
            skill.remove(wiring, &mut changes);
        }
    }
    recording::stop_unless_used_by(&staying, &mut changes);
    if !staying.iter().any(|wiring| stable_copy::may_be_run_by(*wiring)) {
        changes.remove_file(stable_copy::path());
    }

    let managed: Vec<_> = leaving.iter().filter_map(|wiring| managed_hooks::entries(*wiring).pop()).collect();
    if managed.is_empty() {
        changes.add_message(format!("The guard and the trail are off{scope}."));
    }
    for entry in managed {
        changes.add_message(format!(
            "Your company's hooks in {} keep the guard and the trail on.",
            entry.file.display()
        ));
    }
    for wiring in staying.into_iter().filter(|wiring| agents::is_set_up(*wiring)) {
        changes.add_message(format!("ccaudit stays set up in {}.", wiring.agent().title()));
    }
    if let Ok(Some(trail)) = trail_setup::configured() {
        changes.add_message(format!("The trail's entries stay in {}.", trail.dir.display()));
    }
    let project = folders::project()?;
    for wiring in leaving {
        for file in wiring.project_paths(&project) {
            if Some(&file) != wiring.user_path(&Process).as_ref()
                && let Ok(settings) = HookFile::open(&file, wiring, &Process)
            {
                report_remaining_hooks(&settings, &mut changes);
            }
        }
    }
    changes.finish(false, Vec::new)
}

fn report_remaining_hooks(settings: &HookFile, changes: &mut Changes) {
    for entry in settings.entries() {
        let left = format!("Left in {}: a hook on {} that runs", settings.path().display(), entry.event);
        if let Some(name) = entry.audit() {
            let command = format!("ccaudit uninstall --audit {name}{}", settings.wiring.agent_flag());
            changes.add_message(format!("{left} audit `{name}`. `{command}` removes it."));
        }
        if let Some(jobs) = entry.jobs() {
            changes.add_message(format!("{left} {}.", jobs.description()));
        }
    }
}
