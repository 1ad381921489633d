//! Whether an agent is on this machine, and whether ccaudit is set up in it.

use std::path::Path;

use super::{HookEntry, HookFile, Jobs, Obstacle, SessionPlace, Wiring};
use crate::Environment;

impl dyn Wiring {
    /// The user's own hooks. `None` if they cannot be read.
    pub fn user_hooks(&'static self, environment: &dyn Environment) -> Option<HookFile> {
        HookFile::open(&self.user_path(environment)?, self, environment).ok()
    }

    /// The jobs of the user's own entries, or else of the plugin.
    pub fn user_jobs(&'static self, environment: &dyn Environment) -> Option<Jobs> {
        let settings = self.user_hooks(environment)?;
        settings.jobs().or(settings.has_plugin().then_some(Jobs::BOTH))
    }

    /// Whether the user's own entries really run our guard or trail.
    pub fn is_wired(&'static self, environment: &dyn Environment) -> bool {
        let works = |entry: &HookEntry| {
            !entry.is_misplaced() && entry.jobs().is_some() && !entry.is_program_missing()
        };
        let settings = self.user_hooks(environment);
        settings.is_some_and(|file| file.entries().iter().any(works) && file.fatal_errors().is_empty())
    }

    /// Whether the file has an entry of ours, or our plugin. One that cannot be parsed counts if it names ccaudit,
    /// and one that cannot be read always does.
    pub fn may_run_ccaudit_from(&'static self, file: &Path, environment: &dyn Environment) -> bool {
        match HookFile::open(file, self, environment) {
            Ok(settings) => settings.has_plugin() || settings.entries().iter().any(HookEntry::is_ours),
            Err(_) => match ccaudit_config::read_bytes(file) {
                Ok(bytes) => memchr::memmem::find(&bytes, b"ccaudit").is_some(),
                Err(error) => error.kind() != std::io::ErrorKind::NotADirectory,
            },
        }
    }

    /// The obstacles that keep our entries in these files from running in this place.
    pub fn obstacles_in(
        &'static self,
        files: &[impl AsRef<Path>],
        place: &SessionPlace,
        environment: &dyn Environment,
    ) -> Vec<Obstacle> {
        let files: Vec<_> =
            files.iter().filter_map(|file| HookFile::open(file.as_ref(), self, environment).ok()).collect();
        let is_ours = |entry: &HookEntry| entry.is_ours() && !entry.is_misplaced();
        let ours: Vec<HookEntry> = files.iter().flat_map(|file| file.entries_where(is_ours)).collect();
        let has_nothing = ours.is_empty() && !files.iter().any(HookFile::has_plugin);
        if has_nothing { Vec::new() } else { self.obstacles(&ours, place, environment) }
    }
}
