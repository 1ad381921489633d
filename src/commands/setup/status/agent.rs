//! Asks the agent's own program for its version, and for errors in its settings.

use std::io;
use std::path::Path;
use std::time::Duration;

use ccaudit_agent::wiring::{Doctor, Feature, HookEntry, HookFile, Release, SettingsError, Wiring};
use ccaudit_sys::files::real_path;

use super::report::Report;
use crate::commands::setup::agent_release::{self, AgentRelease};
use crate::commands::setup::run_program;

const TIMEOUT: Duration = Duration::from_mins(1);

#[derive(Default)]
pub(super) struct AgentDiagnostics {
    pub(super) release: Option<AgentRelease>,
    complaints: Vec<SettingsError>,
}

impl AgentDiagnostics {
    /// `has_entries` says whether the guard or the trail is set up with entries of its own.
    pub(super) fn ask(
        wiring: &'static dyn Wiring,
        here: &Path,
        has_entries: bool,
        report: &mut Report,
    ) -> Self {
        let (title, program) = (wiring.agent().title(), wiring.program());
        let release = match AgentRelease::ask(wiring) {
            None => return Self::default(),
            Some(Ok(release)) => release,
            Some(Err(error)) => {
                report.add_note(&format!(
                    "`{program}` could not be asked for its version or for mistakes in its settings ({error}), so \
                     either may keep hooks from running"
                ));
                return Self::default();
            }
        };
        let missing_features = release.missing_features();
        if missing_features.is_empty() {
            report.add_ok(&format!("{title} {} has all that ccaudit needs", release.release));
        }
        for (feature, shortfall) in missing_features {
            if feature == Feature::Entries && has_entries {
                report.add_fault(&shortfall, &release.how_to_update());
            } else {
                report.add_note(&format!("{shortfall}; {}", release.how_to_update()));
            }
        }
        let mut answers = Self { release: Some(release), complaints: Vec::new() };
        if let Some(doctor) = wiring.doctor() {
            let command = format!("`{program} {}`", doctor.arguments.join(" "));
            match ask_doctor(wiring, doctor, release.release, here) {
                Ok(found) if found.is_empty() => report.add_ok(&format!("{command} finds no invalid setting")),
                Ok(found) => answers.complaints = found,
                Err(error) => report.add_note(&format!(
                    "{command} could not be asked ({error}), so an invalid setting may keep hooks from running"
                )),
            }
        }
        answers
    }

    fn about<'a>(&'a self, file: &Path) -> impl Iterator<Item = &'a SettingsError> + use<'a> {
        let file = real_path(file);
        self.complaints.iter().filter(move |complaint| real_path(&complaint.file) == file)
    }

    pub(super) fn voids(&self, file: &Path) -> bool {
        self.about(file).any(|complaint| complaint.voids_file)
    }

    /// Reports the agent's complaints about one file. A complaint is a fault if it disables one of our hooks, and
    /// otherwise a note.
    pub(super) fn report_on(&self, settings: &HookFile, report: &mut Report) {
        let (file, title) = (settings.path().display(), settings.wiring.agent().title());
        let ours = settings.entries_where(HookEntry::is_ours);
        for SettingsError { key, cause, voids_file, .. } in self.about(settings.path()) {
            let (fact, is_fault) = if *voids_file {
                let key = if key.is_empty() { String::new() } else { format!("`{key}`: ") };
                (
                    format!("{title} ignores all of {file}: {key}{cause}"),
                    !ours.is_empty() || settings.has_plugin(),
                )
            } else {
                let is_lost = ours.iter().any(|entry| is_about(key, entry) && !is_newer_event(entry));
                (format!("{title} leaves out `{key}` in {file}: {cause}"), is_lost)
            };
            if is_fault {
                report.add_fault(&fact, "correct that value");
            } else {
                report.add_note(&fact);
            }
        }
    }
}

fn ask_doctor(
    wiring: &dyn Wiring,
    doctor: &Doctor,
    release: Release,
    here: &Path,
) -> io::Result<Vec<SettingsError>> {
    if release <= doctor.last_interactive {
        return Err(io::Error::other("in this release it needs a terminal; run it yourself"));
    }
    let mut command = agent_release::command(wiring)?;
    command.args(doctor.arguments).envs(doctor.variables.iter().copied()).current_dir(here);
    let output = run_program::output(&mut command, TIMEOUT)?;
    (doctor.read)(&output).ok_or_else(|| io::Error::other("its answer was not understood"))
}

/// Whether a key such as `hooks.Stop.0` contains the entry or is part of it.
fn is_about(key: &str, entry: &HookEntry) -> bool {
    let own = format!("hooks.{}.{}.hooks.{}", entry.event, entry.position.group, entry.position.hook);
    key.split('.').zip(own.split('.')).all(|(theirs, ours)| theirs == ours)
}

/// Whether older versions of the agent lack this entry's event. The version check already reports that.
fn is_newer_event(entry: &HookEntry) -> bool {
    entry
        .wiring
        .requirements()
        .iter()
        .any(|need| matches!(need.feature, Feature::Event(name) if name == entry.event))
}
