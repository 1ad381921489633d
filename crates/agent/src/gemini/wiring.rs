//! Gemini CLI's settings files, and the hooks in them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use ccaudit_config::Document;
use serde_json::{Value, json};

use super::{Gemini, events, trust};
use crate::wiring::{HookEntry, HookEvents, HookFormat, Obstacle, SessionPlace, TimeoutUnit, Wiring};
use crate::{Agent, Environment};

const PROJECT_FILE: &str = ".gemini/settings.json";
const SYSTEM_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli/settings.json"
} else if cfg!(windows) {
    r"C:\ProgramData\gemini-cli\settings.json"
} else {
    "/etc/gemini-cli/settings.json"
};

const FORMAT: HookFormat =
    HookFormat { timeout_unit: TimeoutUnit::Milliseconds, allows_comments: true, ..HookFormat::COMMON };

const EVENTS: HookEvents = HookEvents {
    guard: &["BeforeTool", "AfterTool", "BeforeAgent"],
    trail: &["AfterTool", "BeforeAgent", "SessionStart", "AfterAgent"],
    stop: "AfterAgent",
    cut_offs: &["SessionEnd"],
    before_call: "BeforeTool",
    session_start: "SessionStart",
    audits: &[
        ("Stop", "AfterAgent"),
        ("PreToolUse", "BeforeTool"),
        ("PostToolUse", "AfterTool"),
        ("UserPromptSubmit", "BeforeAgent"),
    ],
};

pub(super) struct GeminiWiring;

impl Wiring for GeminiWiring {
    fn agent(&self) -> &'static dyn Agent {
        &Gemini
    }

    fn program(&self) -> &'static str {
        "gemini"
    }

    fn format(&self) -> &'static HookFormat {
        &FORMAT
    }

    fn events(&self) -> &'static HookEvents {
        &EVENTS
    }

    fn user_file(&self) -> &'static str {
        "settings.json"
    }

    fn project_file(&self) -> &'static str {
        PROJECT_FILE
    }

    fn other_files(&self, environment: &dyn Environment) -> Vec<PathBuf> {
        vec![environment.path("GEMINI_CLI_SYSTEM_SETTINGS_PATH").unwrap_or(SYSTEM_SETTINGS.into())]
    }

    fn managed_file(&self) -> Option<PathBuf> {
        Some(SYSTEM_SETTINGS.into())
    }

    fn managed_steps_left(&self) -> Vec<String> {
        vec![format!(
            "Make sure that {SYSTEM_SETTINGS} sets `hooksConfig.enabled` to `true`, or a project can turn all hooks off."
        )]
    }

    /// The project's file is not found from a subfolder.
    fn loaded_project_files(&self, place: &SessionPlace) -> Vec<PathBuf> {
        vec![place.dir.join(PROJECT_FILE)]
    }

    fn default_timeout(&self, _: &str) -> Duration {
        events::DEFAULT_TIMEOUT
    }

    fn off_switch(&self, settings: &Value) -> Option<&'static str> {
        (settings["hooksConfig"]["enabled"] == false).then_some("hooksConfig.enabled")
    }

    fn overrules_off_switch(&self, managed_settings: &Value) -> bool {
        managed_settings["hooksConfig"]["enabled"] == true
    }

    fn obstacles(
        &self,
        ours: &[HookEntry],
        place: &SessionPlace,
        environment: &dyn Environment,
    ) -> Vec<Obstacle> {
        let mut obstacles = Vec::new();
        let mut uses_folder_trust = true;
        // A settings file that cannot be read is reported where its hooks are read.
        for file in (&Self as &dyn Wiring).loaded_files(place, environment) {
            let Ok(settings) = Document::open(&file).map(|document| document.value()) else { continue };
            if ours.iter().any(|entry| is_disabled(entry, &settings)) {
                obstacles.push(Obstacle {
                    fact: format!("`hooksConfig.disabled` in {} names a hook of ccaudit", file.display()),
                    fix: "take it off that list".to_owned(),
                });
            }
            // A project's own settings cannot turn off folder trust.
            if file != place.dir.join(PROJECT_FILE) || environment.home().as_ref() == Some(&place.dir) {
                let setting = settings["security"]["folderTrust"]["enabled"].as_bool();
                uses_folder_trust = setting.unwrap_or(uses_folder_trust);
            }
        }
        obstacles.extend(trust::obstacle(&place.dir, uses_folder_trust, environment));
        obstacles
    }

    fn sample_event(&self, command: &str, cwd: &Path) -> String {
        let event = json!({
            "hook_event_name": "BeforeTool",
            "cwd": cwd.to_string_lossy(),
            "tool_name": "run_shell_command",
            "tool_input": { "command": command },
        });
        event.to_string()
    }

    fn is_objection(&self, stdout: &str) -> bool {
        serde_json::from_str::<Value>(stdout).is_ok_and(|reply| reply["decision"] == "block")
    }
}

/// Gemini CLI knows a hook by its `name`, or else by its command.
fn is_disabled(entry: &HookEntry, settings: &Value) -> bool {
    let name = entry.fields.get("name").unwrap_or(&entry.fields["command"]);
    settings["hooksConfig"]["disabled"].as_array().is_some_and(|names| names.contains(name))
}
