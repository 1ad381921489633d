//! Connects the guard library to this process: the settings and folders for one project.

use std::path::{Path, PathBuf};

use ccaudit_agent::{AGENTS, Event};
use ccaudit_config::Problems;
use ccaudit_guard::{Guard, Machine, Settings, Surroundings, posix_path};

use crate::output::problems;
use crate::{environment, settings, trail_setup};

/// Owns the data that a [`Guard`] borrows, and the problems found in the settings.
pub(crate) struct GuardSetup {
    pub(crate) settings: Settings,
    pub(crate) surroundings: Surroundings,
    pub(crate) problems: Problems,
}

impl GuardSetup {
    pub(crate) fn new(project: &Path, cwd: &Path) -> Self {
        let surroundings = Surroundings {
            home: posix_path(&environment::home().unwrap_or_else(|| "/root".into())),
            project: posix_path(project),
            cwd: posix_path(&ccaudit_sys::files::real_path(cwd)),
            temp_dir: Some(posix_path(&environment::temp_dir())),
            agent_dirs: AGENTS
                .iter()
                .filter_map(|agent| {
                    Some((agent.name(), posix_path(&agent.config_dir(&environment::Process)?)))
                })
                .collect(),
            transcript: None,
            state_dir: environment::state_dir().map(|dir| posix_path(&dir)),
            trail_dir: trail_setup::configured()
                .ok()
                .flatten()
                .map(|trail| posix_path(&ccaudit_sys::files::real_path(&trail.dir))),
        };
        let mut problems = Problems::default();
        Self { settings: settings::load(Some(project), &mut problems), surroundings, problems }
    }

    /// The guard for the event's project, and the folder in which its call runs.
    pub(crate) fn for_event(event: &Event) -> (Self, PathBuf) {
        let cwd = event.cwd.clone().or_else(|| std::env::current_dir().ok()).or(event.session_dir.clone());
        let cwd = cwd.unwrap_or_else(|| "/".into());
        let mut setup = Self::new(event.session_dir.as_ref().unwrap_or(&cwd), &cwd);
        setup.surroundings.transcript.clone_from(&event.transcript);
        (setup, cwd)
    }

    /// The guard for the current folder. Prints any problems in the settings, so it is not for hooks.
    pub(crate) fn here() -> anyhow::Result<Self> {
        let here = crate::folders::current()?;
        let setup = Self::new(&here, &here);
        problems::print(setup.problems.iter(), &here);
        Ok(setup)
    }

    pub(crate) fn guard(&self) -> Guard<'_> {
        Guard { settings: &self.settings, surroundings: &self.surroundings, world: &Machine }
    }
}
