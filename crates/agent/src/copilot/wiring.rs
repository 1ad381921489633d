//! ccaudit in Copilot's hook files. We write the nested form with Claude Code's event names, which selects the
//! payload that names its event.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::{Copilot, events, files, obstacles, replies};
use crate::wiring::{HookEntry, HookEvents, HookFormat, Obstacle, SessionPlace, Wiring};
use crate::{Agent, Environment};

const FORMAT: HookFormat = HookFormat {
    command_keys: &["command", "bash"],
    timeout_keys: &["timeout", "timeoutSec"],
    guard_timeout: Some(Duration::from_secs(60)),
    runs_flat_entries: true,
    failure_denies_call: true,
    ..HookFormat::COMMON
};

const EVENTS: HookEvents = HookEvents {
    guard: &["PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit"],
    trail: &["PostToolUse", "PostToolUseFailure", "UserPromptSubmit", "SessionStart", "Stop"],
    stop: "Stop",
    cut_offs: &["SessionEnd"],
    before_call: "PreToolUse",
    session_start: "SessionStart",
    audits: &[
        ("Stop", "Stop"),
        ("SubagentStop", "SubagentStop"),
        ("PreToolUse", "PreToolUse"),
        ("PostToolUse", "PostToolUse"),
        ("UserPromptSubmit", "UserPromptSubmit"),
    ],
};

pub(super) struct CopilotWiring;

impl Wiring for CopilotWiring {
    fn agent(&self) -> &'static dyn Agent {
        &Copilot
    }

    fn program(&self) -> &'static str {
        "copilot"
    }

    fn format(&self) -> &'static HookFormat {
        &FORMAT
    }

    fn events(&self) -> &'static HookEvents {
        &EVENTS
    }

    fn user_file(&self) -> &'static str {
        "hooks/ccaudit.json"
    }

    fn project_file(&self) -> &'static str {
        ".github/hooks/ccaudit.json"
    }

    fn local_project_file(&self) -> Option<&'static str> {
        Some(files::PROJECT_SETTINGS[1])
    }

    /// The user's `settings.json` is left out: unlike a file of hooks, it may hold comments.
    fn other_files(&self, environment: &dyn Environment) -> Vec<PathBuf> {
        let folder = Copilot.config_dir(environment).map(|folder| folder.join(files::USER_HOOKS));
        folder.map(|folder| files::hook_files_in(&folder)).unwrap_or_default()
    }

    /// Claude Code's files are left out, since their entries are set up and checked as Claude Code's.
    fn loaded_project_files(&self, place: &SessionPlace) -> Vec<PathBuf> {
        let root = files::project_root(place);
        let mut loaded = vec![root.join(self.project_file())];
        loaded.extend(
            files::hook_files_in(&root.join(files::PROJECT_HOOKS))
                .into_iter()
                .filter(|file| !file.ends_with(self.project_file())),
        );
        loaded.extend(files::PROJECT_SETTINGS.map(|name| root.join(name)));
        loaded
    }

    fn default_timeout(&self, _: &str) -> Duration {
        events::DEFAULT_TIMEOUT
    }

    fn fatal_errors(&self, settings: &Value) -> Vec<String> {
        let mut mistakes = Vec::new();
        if !settings["version"].is_null() && settings["version"].as_f64() != Some(1.0) {
            mistakes.push("`version` is not 1".to_owned());
        }
        if !settings["hooks"].is_null() && !settings["hooks"].is_object() {
            mistakes.push("`hooks` is not an object".to_owned());
        }
        mistakes
    }

    fn obstacles(
        &self,
        ours: &[HookEntry],
        place: &SessionPlace,
        environment: &dyn Environment,
    ) -> Vec<Obstacle> {
        obstacles::find(&Self, ours, place, environment)
    }

    fn sample_event(&self, command: &str, cwd: &Path) -> String {
        events::sample(command, cwd)
    }

    fn is_objection(&self, stdout: &str) -> bool {
        replies::is_objection(stdout)
    }

    fn short_title(&self) -> &'static str {
        "Copilot"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_the_number_one_however_it_is_written() {
        for (version, is_valid) in [("1", true), ("1.0", true), (r#""1""#, false), ("2", false)] {
            let settings = serde_json::from_str(&format!(r#"{{"version": {version}}}"#)).unwrap();
            assert_eq!(CopilotWiring.fatal_errors(&settings).is_empty(), is_valid, "{version}");
        }
    }
}
