//! Claude Code's settings files, and the hooks in them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::settings::{LOCAL_PROJECT_FILE, PROJECT_FILE};
use super::{Claude, doctor, events, managed, obstacles, replies};
use crate::wiring::{
    CommandForm, Doctor, Feature, HookEntry, HookEvents, HookFormat, Obstacle, Release, Requirement,
    SessionPlace, Wiring,
};
use crate::{Agent, Environment};

pub(super) const HOOK_ARGS: Requirement = Requirement {
    feature: Feature::Entries,
    last_without: Release(2, 1, 138),
    first_with: Release(2, 1, 139),
    consequence: "a hook's `args` are not known, so the guard, the trail and any judge that reads files cannot run",
};

const REQUIREMENTS: [Requirement; 4] = [
    HOOK_ARGS,
    Requirement {
        feature: Feature::Event("PreSkillShellCommand"),
        last_without: Release(2, 1, 287),
        first_with: Release(2, 1, 333),
        consequence: "a skill's inline shell commands are neither guarded nor recorded",
    },
    Requirement {
        feature: Feature::FailingClosed,
        last_without: Release(2, 1, 287),
        first_with: Release(2, 1, 333),
        consequence: "`--fail-closed` has no effect",
    },
    Requirement {
        feature: Feature::Behaviour,
        last_without: Release(2, 1, 333),
        first_with: Release(2, 1, 355),
        consequence: "files that were read reach the model unredacted after `/compact`",
    },
];

/// A malformed hook on one of these makes Claude Code ignore the whole file.
const GATE_EVENTS: [&str; 2] = ["PreToolUse", "PermissionRequest"];

const FORMAT: HookFormat = HookFormat {
    command_form: CommandForm::ProgramAndArguments,
    flat_entry_voids_file_on: &GATE_EVENTS,
    fail_closed_field: Some(("onFailure", "block")),
    ..HookFormat::COMMON
};

const EVENTS: HookEvents = HookEvents {
    guard: &["PreToolUse", "PreSkillShellCommand", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit"],
    trail: &[
        "PreSkillShellCommand",
        "PostToolUse",
        "PostToolUseFailure",
        "UserPromptSubmit",
        "PostToolBatch",
        "SessionStart",
        "Stop",
    ],
    stop: "Stop",
    cut_offs: &["StopFailure", "SessionEnd"],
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

pub(super) struct ClaudeWiring;

impl Wiring for ClaudeWiring {
    fn agent(&self) -> &'static dyn Agent {
        &Claude
    }

    fn program(&self) -> &'static str {
        "claude"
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

    fn local_project_file(&self) -> Option<&'static str> {
        Some(LOCAL_PROJECT_FILE)
    }

    fn other_files(&self, _: &dyn Environment) -> Vec<PathBuf> {
        let folder = Path::new(managed::FOLDER);
        managed::paths_in(folder).unwrap_or_else(|_| vec![folder.join(managed::MAIN_FILE)])
    }

    fn managed_file(&self) -> Option<PathBuf> {
        Some(Path::new(managed::FOLDER).join(managed::DROP_IN_FOLDER).join("ccaudit.json"))
    }

    fn has_managed_drop_in(&self) -> bool {
        true
    }

    /// The main checkout's local settings apply in all of its subfolders and linked worktrees.
    fn loaded_project_files(&self, place: &SessionPlace) -> Vec<PathBuf> {
        let mut files = vec![place.dir.join(PROJECT_FILE), place.dir.join(LOCAL_PROJECT_FILE)];
        files.extend(place.main_checkout.as_ref().map(|top| top.join(LOCAL_PROJECT_FILE)));
        files
    }

    fn default_timeout(&self, event: &str) -> Duration {
        events::default_timeout(event == "UserPromptSubmit")
    }

    fn off_switch(&self, settings: &Value) -> Option<&'static str> {
        (settings["disableAllHooks"] == true).then_some("disableAllHooks")
    }

    fn sets_variable(&self, settings: &Value, name: &str) -> bool {
        let value = &settings["env"][name];
        !value.is_null() && *value != ""
    }

    fn is_company_file(&self, file: &Path) -> bool {
        file.starts_with(managed::FOLDER)
    }

    fn requirements(&self) -> &'static [Requirement] {
        &REQUIREMENTS
    }

    fn doctor(&self) -> Option<&'static Doctor> {
        Some(&doctor::DOCTOR)
    }

    fn obstacles(
        &self,
        ours: &[HookEntry],
        place: &SessionPlace,
        environment: &dyn Environment,
    ) -> Vec<Obstacle> {
        obstacles::find(&Self, ours, place, environment)
    }

    /// Finds only the most common errors, for when `claude doctor` cannot be run.
    fn fatal_errors(&self, settings: &Value) -> Vec<String> {
        let mut mistakes = Vec::new();
        let mut expect = |value: &Value, is_right: fn(&Value) -> bool, name: &str, shape: &str| {
            if !value.is_null() && !is_right(value) {
                mistakes.push(format!("`{name}` is not {shape}"));
            }
        };
        expect(&settings["model"], Value::is_string, "model", "text");
        for key in ["env", "permissions", "hooks"] {
            expect(&settings[key], Value::is_object, key, "an object");
        }
        for list in ["allow", "deny", "ask"] {
            expect(&settings["permissions"][list], Value::is_array, &format!("permissions.{list}"), "a list");
        }
        for event in GATE_EVENTS {
            let groups = &settings["hooks"][event];
            expect(groups, Value::is_array, event, "a list");
            for group in groups.as_array().into_iter().flatten() {
                expect(&group["matcher"], Value::is_string, "matcher", &format!("text, on {event}"));
                for hook in group["hooks"].as_array().into_iter().flatten() {
                    expect(&hook["timeout"], Value::is_number, "timeout", &format!("a number, on {event}"));
                    expect(hook, |hook| hook["type"].is_string(), "type", &format!("given, on {event}"));
                }
            }
        }
        mistakes
    }

    fn sample_event(&self, command: &str, cwd: &Path) -> String {
        events::sample_event(command, cwd)
    }

    fn is_objection(&self, stdout: &str) -> bool {
        replies::is_objection(stdout)
    }

    fn short_title(&self) -> &'static str {
        "Claude"
    }

    fn skills_folder(&self) -> Option<&'static str> {
        Some("skills")
    }

    fn has_plugin(&self, settings: &Value) -> bool {
        let mut plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
        plugins.any(|plugin| obstacles::is_our_plugin(&plugin))
    }
}
