//! Finds the installed version of an agent, and which features that ccaudit needs are missing from it.

use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::bail;
use ccaudit_agent::wiring::{Feature, HookEntry, Release, Requirement, Wiring};

use super::run_program;
use crate::environment;

/// A release that runs on Node can take over ten seconds on a busy machine.
const TIMEOUT: Duration = Duration::from_mins(1);

#[derive(Clone, Copy)]
pub(super) struct AgentRelease {
    wiring: &'static dyn Wiring,
    pub(super) release: Release,
}

impl AgentRelease {
    /// Runs the agent's `--version`. `None` if ccaudit works with every version of this agent.
    pub(super) fn ask(wiring: &'static dyn Wiring) -> Option<io::Result<Self>> {
        if wiring.requirements().is_empty() {
            return None;
        }
        Some(version_of(wiring).map(|release| Self { wiring, release }))
    }

    pub(super) fn lacks(self, feature: Feature) -> bool {
        self.wiring
            .requirements()
            .iter()
            .any(|need| need.feature == feature && need.is_missing_in(self.release))
    }

    pub(super) fn lacks_event(self, event: &str) -> bool {
        let is_event = |need: &Requirement| matches!(need.feature, Feature::Event(name) if name == event);
        self.wiring.requirements().iter().any(|need| is_event(need) && need.is_missing_in(self.release))
    }

    /// Each feature that this version lacks or may lack, with a clause that describes it.
    pub(super) fn missing_features(self) -> Vec<(Feature, String)> {
        let title = self.wiring.agent().title();
        let shortfall = |need: &Requirement| Some((need.feature, need.warning_for(title, self.release)?));
        self.wiring.requirements().iter().filter_map(shortfall).collect()
    }

    pub(super) fn how_to_update(self) -> String {
        let enough =
            self.wiring.requirements().iter().map(|need| need.first_with).max().unwrap_or(self.release);
        format!("update {} to {enough} or later", self.wiring.agent().title())
    }

    /// Fails if this release cannot do what `install` was asked for.
    pub(super) fn require_features(self, fails_closed: bool) -> anyhow::Result<()> {
        for (feature, shortfall) in self.missing_features() {
            let is_needed = feature == Feature::Entries || fails_closed && feature == Feature::FailingClosed;
            if is_needed && self.lacks(feature) {
                bail!("nothing was changed: {shortfall}; {}", self.how_to_update());
            }
        }
        Ok(())
    }

    /// The warning for `install --audit`. An audit's hook works in every version, so only its judge is affected.
    pub(super) fn warning_for_judge(self) -> Option<String> {
        let (_, text) =
            self.missing_features().into_iter().find(|(feature, _)| *feature == Feature::Entries)?;
        Some(format!("Note: {text}; {}.", self.how_to_update()))
    }

    pub(super) fn can_run(self, entry: &HookEntry) -> bool {
        !self.lacks_event(&entry.event)
    }

    /// The warnings that `install` prints about this version. `command` is what the user should run again after
    /// updating.
    pub(super) fn warnings(self, command: &str) -> Vec<String> {
        let mut lines: Vec<_> =
            self.missing_features().into_iter().map(|(_, text)| format!("Note: {text}.")).collect();
        if !lines.is_empty() {
            lines.push(format!("To get every feature, {}, and run `{command}` again.", self.how_to_update()));
        }
        lines
    }
}

pub(super) fn command(wiring: &dyn Wiring) -> io::Result<Command> {
    let program = which::which(wiring.program()).map_err(|_| io::Error::other("it is not on PATH"))?;
    let mut command = Command::new(program);
    command.stdin(Stdio::null());
    Ok(command)
}

fn version_of(wiring: &dyn Wiring) -> io::Result<Release> {
    let folder = ccaudit_sys::files::private_temp_dir(&environment::temp_dir())?;
    let text = run_program::output(command(wiring)?.arg("--version").current_dir(folder.path()), TIMEOUT)?;
    Release::find_in(&text).ok_or_else(|| io::Error::other("it printed no version"))
}
