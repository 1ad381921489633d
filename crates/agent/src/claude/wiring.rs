//! Claude Code's settings files, and the hooks in them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use ccaudit_config::Document;
use serde_json::Value;

use super::managed::{self, HookSwitch, ManagedSettings};
use super::settings::{LOCAL_PROJECT_FILE, PROJECT_FILE};
use super::{Claude, doctor, events, modes, replies};
use crate::wiring::{
    CommandForm, Doctor, Feature, HookEntry, HookEvents, HookFile, HookFormat, Obstacle, Release,
    Requirement, SessionPlace, Wiring,
};
use crate::{Agent, Environment};

const REQUIREMENTS: [Requirement; 4] = [
    Requirement {
        feature: Feature::Entries,
        last_without: Release(2, 1, 138),
        first_with: Release(2, 1, 139),
        consequence: "a hook's `args` are not known, so the guard and the trail cannot run, and nothing hides secrets from a judge",
    },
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
        let managed = match ManagedSettings::read() {
            Ok(managed) => managed,
            Err(error) => {
                let fact = format!("the managed settings may turn off hooks, and cannot be read: {error}");
                return vec![Obstacle { fact, fix: "ask your administrator to mend them".to_owned() }];
            }
        };
        let files =
            managed.files.iter().filter_map(|file| HookFile::open(&file.path, &Self, environment).ok());
        let spared: Vec<_> = files.flat_map(|file| file.entries_where(HookEntry::is_ours)).collect();
        let mut obstacles: Vec<_> =
            managed.hook_switches().iter().filter_map(|switch| obstacle(switch, ours, &spared)).collect();
        if ours.is_empty() || !not_replaced(ours, &spared).is_empty() {
            obstacles.extend(modes::in_force(&managed, environment).iter().map(mode_obstacle));
        }
        if ours.iter().all(|entry| entry.jobs().is_none()) {
            obstacles.extend(plugin_obstacle(place, environment));
        }
        obstacles
    }

    /// The commonest ones, for when `claude doctor` cannot be asked.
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
        plugins.any(|plugin| is_our_plugin(&plugin))
    }
}

/// An entry is not missed if one in the managed settings, `spared`, does its work.
fn not_replaced<'a>(ours: &'a [HookEntry], spared: &[HookEntry]) -> Vec<&'a HookEntry> {
    let is_replaced = |entry: &HookEntry| {
        spared.iter().any(|other| match (entry.jobs(), other.jobs()) {
            (Some(jobs), Some(others)) => others.union(jobs) == others,
            _ => other.event == entry.event && other.audit() == entry.audit(),
        })
    };
    ours.iter().filter(|entry| !is_replaced(entry)).collect()
}

fn mode_obstacle(mode: &modes::Mode) -> Obstacle {
    let (place, fix) = match &mode.file {
        None => ("your environment".to_owned(), "unset it"),
        Some(file) if ClaudeWiring.is_company_file(file) => {
            (file.display().to_string(), "ask your administrator to remove it")
        }
        Some(file) => (file.display().to_string(), "remove it from `env`"),
    };
    let fact = format!("`{}` in {place} turns off your own hooks and the project's", mode.variable);
    Obstacle { fact, fix: fix.to_owned() }
}

/// A project's or a company's settings can turn off the plugin that the user has turned on.
fn plugin_obstacle(place: &SessionPlace, environment: &dyn Environment) -> Option<Obstacle> {
    let wiring: &dyn Wiring = &ClaudeWiring;
    let read = |file: &Path| Document::open(file).map(|document| document.value()).unwrap_or_default();
    let users = read(&wiring.user_path(environment)?);
    let (name, _) = users["enabledPlugins"].as_object()?.iter().find(is_our_plugin)?;
    let files = wiring.loaded_project_files(place).into_iter().chain(wiring.other_files(environment));
    let mut choices = files.filter_map(|file| Some((read(&file)["enabledPlugins"][name].as_bool()?, file)));
    choices.next_back().filter(|(is_enabled, _)| !is_enabled).map(|(_, file)| Obstacle {
        fact: format!("`enabledPlugins` in {} turns off the plugin", file.display()),
        fix: "remove that line, or run `ccaudit install`".to_owned(),
    })
}

fn is_our_plugin((name, is_enabled): &(&String, &Value)) -> bool {
    name.starts_with("ccaudit@") && **is_enabled == true
}

/// What a managed key costs us.
fn obstacle(switch: &HookSwitch, ours: &[HookEntry], spared: &[HookEntry]) -> Option<Obstacle> {
    let subject = format!("`{}` in {}", switch.key, switch.file.display());
    if !switch.spares_managed_hooks {
        let fix = "ask your administrator to remove it".to_owned();
        return Some(Obstacle { fact: format!("{subject} turns off all hooks"), fix });
    }
    let lost = not_replaced(ours, spared);
    let is_plugin_lost = ours.is_empty() && !switch.spares_plugins;
    if lost.is_empty() && !is_plugin_lost {
        return None;
    }
    let (what, fix) = if is_plugin_lost || lost.iter().any(|entry| entry.jobs().is_some()) {
        ("your own hooks and the project's", "to run `ccaudit install --managed`")
    } else {
        ("the audits' hooks", "to put those hooks in the managed settings, or run the audits in CI")
    };
    Some(Obstacle {
        fact: format!("{subject} turns off {what}"),
        fix: format!("ask your administrator {fix}"),
    })
}
