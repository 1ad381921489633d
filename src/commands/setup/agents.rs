//! Which agents a set-up command is about, and where their files are.

use std::path::{Path, PathBuf};

use anyhow::Context;
use ccaudit_agent::wiring::Wiring;
use ccaudit_agent::{Agent, DEFAULT_AGENT, Environment};
use ccaudit_sys::files::real_path;

use crate::environment::{self, Process};
use crate::trail_setup;

/// The wiring of the agent that was named, or else of the default one.
pub(super) fn wiring_of(named: Option<&'static dyn Agent>) -> anyhow::Result<&'static dyn Wiring> {
    let agent = named.unwrap_or(DEFAULT_AGENT);
    agent.wiring().with_context(|| {
        let names: Vec<&str> = <dyn Wiring>::all().map(|wiring| wiring.agent().name()).collect();
        format!(
            "ccaudit cannot set itself up in {}; `--agent` takes {} here",
            agent.title(),
            names.join(", ")
        )
    })
}

pub(super) fn others(wiring: &'static dyn Wiring) -> impl Iterator<Item = &'static dyn Wiring> {
    <dyn Wiring>::all().filter(move |other| other.agent().name() != wiring.agent().name())
}

pub(super) fn user_file(wiring: &'static dyn Wiring) -> anyhow::Result<PathBuf> {
    wiring.user_path(&Process).context("there is no home folder; set HOME")
}

/// Whether the user's own file for this agent has, or may have, entries of ours.
pub(super) fn is_set_up(wiring: &'static dyn Wiring) -> bool {
    wiring.user_path(&Process).is_some_and(|file| wiring.may_run_ccaudit_from(&file, &Process))
}

/// Whether the agent seems to be installed. A config folder that holds only our trail does not count.
pub(super) fn is_on_this_machine(wiring: &'static dyn Wiring) -> bool {
    let is_theirs = |item: std::fs::DirEntry| !Path::new(trail_setup::CONFIG).starts_with(item.file_name());
    let items = wiring.agent().config_dir(&Process).and_then(|folder| std::fs::read_dir(folder).ok());
    items.is_some_and(|items| items.flatten().any(is_theirs)) || which::which(wiring.program()).is_ok()
}

/// The settings file in the agent's default folder, if a variable has moved the config folder elsewhere.
/// claude-code-audit-trail ignores that variable, so its hooks may still be there.
pub(super) fn bypassed_user_file(wiring: &'static dyn Wiring) -> Option<PathBuf> {
    let usual = wiring.user_path(&HomeOnly)?;
    (real_path(&usual) != real_path(&wiring.user_path(&Process)?)).then_some(usual)
}

/// Whether a project's file lies in the folder of the user's own settings.
pub(super) fn is_users_file(wiring: &'static dyn Wiring, file: &Path) -> bool {
    let own_files = [wiring.user_path(&Process), wiring.user_path(&HomeOnly)];
    own_files.iter().flatten().any(|own| own.parent().map(real_path) == file.parent().map(real_path))
}

/// An environment with a home folder and no variables, for finding an agent's default paths.
pub(super) struct HomeOnly;

impl Environment for HomeOnly {
    fn variable(&self, _: &str) -> Option<std::ffi::OsString> {
        None
    }

    fn home(&self) -> Option<PathBuf> {
        environment::home()
    }

    fn current_dir(&self) -> Option<PathBuf> {
        None
    }
}
