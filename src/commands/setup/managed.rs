//! `install --managed` and `uninstall --managed`: our hooks for every user of a machine. Neither touches a home folder.

use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use ccaudit_agent::Agent;
use ccaudit_agent::wiring::{HookEntry, Jobs, Wiring};
use ccaudit_config::Problems;
use ccaudit_sys::files;

use super::agent_release::AgentRelease;
use super::changes::{Changes, as_text, backup_beside};
use super::{agents, hook_files};
use crate::cli::InstallArguments;
use crate::environment;
use crate::hook_support::{managed_hooks, stable_copy};
use crate::output::problems;
use crate::settings::company_file;

const WORLD_READABLE: u32 = 0o644;
const WORLD_EXECUTABLE: u32 = 0o755;

pub(crate) fn install(arguments: &InstallArguments) -> anyhow::Result<ExitCode> {
    let wiring = agents::wiring_of(arguments.agent)?;
    let (title, file) = (wiring.agent().title(), managed_file(wiring)?);
    if arguments.fail_closed && !wiring.format().can_fail_closed() {
        bail!("{title} has no setting for what happens when a hook cannot run; leave out `--fail-closed`");
    }
    // A dry run's file is for other machines, whose release may not be this one's.
    let release = if arguments.dry_run { None } else { AgentRelease::ask(wiring) };
    let is_release_unknown = matches!(release, Some(Err(_)));
    let release = release.and_then(Result::ok);
    if let Some(release) = release {
        release.require_features(arguments.fail_closed)?;
    }
    let mut changes = Changes::default();
    let (own, program) =
        (std::env::current_exe().context("cannot tell where this program is")?, shared_program());
    if !stable_copy::is_same(&own, &program) || arguments.dry_run {
        let copy = program.clone();
        changes.add(format!("copy ccaudit to {}, where every user can run it", copy.display()), move || {
            create_public_parent(&copy)?;
            files::copy_program(&own, &copy)?;
            // Both the program and its folder.
            for path in copy.ancestors().take(2) {
                files::set_mode(path, WORLD_EXECUTABLE)?;
            }
            Ok(())
        });
    }

    let settings = hook_files::open(&file, wiring)?;
    let fails_closed = arguments.fail_closed
        || settings.entries_where(HookEntry::is_managed).iter().any(HookEntry::fails_closed);
    let mut wanted = Jobs::managed_entries(wiring, as_text(&program)?, fails_closed)
        .with_context(|| format!("a shell command cannot name {}", program.display()))?;
    wanted.retain(|entry| release.is_none_or(|release| release.can_run(entry)));
    settings.set_entries(&wanted, |entry| entry.jobs().is_some()).map_err(problems::as_error)?;
    // A dry run prints the whole file for a device manager, even on a machine that has it.
    if settings.document.is_changed() || arguments.dry_run {
        let (text, path) = (settings.document.text(), file.clone());
        let backup = (file.exists() && !wiring.has_managed_drop_in()).then(|| backup_beside(&file));
        changes.add_showing(format!("write {}", file.display()), text.clone(), move || {
            if let Some(backup) = backup.filter(|backup| !backup.exists()) {
                fs_err::copy(&path, backup)?;
            }
            let is_new = !path.exists();
            create_public_parent(&path)?;
            files::rewrite(&path, text.as_bytes())?;
            if is_new { files::set_mode(&path, WORLD_READABLE) } else { Ok(()) }
        });
    }
    let checkpoints = crate::settings::load_policy(&mut Problems::default());
    let jobs = super::install::describe(Jobs { guard: true, trail: true }, &checkpoints);
    changes.add_message(format!("ccaudit is installed in {title} for every user: {jobs}."));
    changes.add_message(format!(
        "To set rules that users cannot loosen, write {}.",
        company_file::path().display()
    ));
    changes.add_messages(wiring.managed_steps_left());
    changes
        .add_messages(release.into_iter().flat_map(|release| release.warnings("ccaudit install --managed")));
    if is_release_unknown && let Some(enough) = wiring.requirements().iter().map(|need| need.first_with).max()
    {
        let program = wiring.program();
        changes.add_message(format!(
            "`{program}` could not be asked for its version; users need {enough} or later."
        ));
    }
    changes.finish(arguments.dry_run, || hook_files::managed_steps_left(wiring, &file))
}

/// With no agent named, the hooks are removed from all agents.
pub(crate) fn uninstall(named: Option<&'static dyn Agent>) -> anyhow::Result<ExitCode> {
    if named.is_some() {
        managed_file(agents::wiring_of(named)?)?;
    }
    let (leaving, staying): (Vec<_>, Vec<_>) = <dyn Wiring>::all()
        .partition(|wiring| named.is_none_or(|agent| agent.name() == wiring.agent().name()));
    let mut changes = Changes::default();
    for wiring in leaving {
        let Some(file) = wiring.managed_file() else { continue };
        if wiring.has_managed_drop_in() {
            changes.remove_file(Some(file));
        } else if wiring.may_run_ccaudit_from(&file, &environment::Process) {
            let settings = hook_files::open(&file, wiring)?;
            hook_files::remove_entries(&settings, HookEntry::is_managed, backup_beside(&file), &mut changes);
        }
    }
    if staying.into_iter().all(|wiring| managed_hooks::entries(wiring).is_empty()) {
        changes.remove_file(Some(shared_program()));
    }
    changes.add_message("The managed hooks are off. Each user's own hooks and trail stay.");
    if company_file::path().exists() {
        changes
            .add_message(format!("The policy in {} still holds for them.", company_file::path().display()));
    }
    changes.finish(false, Vec::new)
}

fn managed_file(wiring: &'static dyn Wiring) -> anyhow::Result<PathBuf> {
    wiring.managed_file().with_context(|| {
        format!(
            "{} has no managed settings from which hooks are known to run; have each user run `ccaudit install{}`",
            wiring.agent().title(),
            wiring.agent_flag()
        )
    })
}

/// Where the managed hooks' copy of ccaudit goes. The running binary may be unreadable to other users, or writable by
/// one of them.
fn shared_program() -> PathBuf {
    company_file::folder().join("bin").join(format!("ccaudit{}", std::env::consts::EXE_SUFFIX))
}

/// Creates the missing parent folders as world-readable, whatever the administrator's umask is.
fn create_public_parent(path: &Path) -> io::Result<()> {
    let missing: Vec<&Path> = path.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
    for folder in missing.into_iter().rev() {
        fs_err::create_dir(folder)?;
        files::set_mode(folder, WORLD_EXECUTABLE)?;
    }
    Ok(())
}
