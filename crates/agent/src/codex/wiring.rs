//! Codex's `hooks.json` files.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::config::{self, SYSTEM_FOLDER};
use super::{Codex, events, tools, trust};
use crate::wiring::{HookEntry, HookEvents, HookFormat, Obstacle, SAMPLE_SESSION, SessionPlace, Wiring};
use crate::{Agent, Environment};

const HOOKS_FILE: &str = "hooks.json";
const PROJECT_FILE: &str = ".codex/hooks.json";

const FORMAT: HookFormat = HookFormat {
    fail_closed_field: Some(("onFailure", "block")),
    trusts_by_position: true,
    ..HookFormat::COMMON
};

const EVENTS: HookEvents = HookEvents {
    guard: &["PreToolUse", "PostToolUse", "UserPromptSubmit"],
    trail: &["PostToolUse", "UserPromptSubmit", "SessionStart", "Stop"],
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

/// Codex ignores hooks under any other event name, even malformed ones.
const KNOWN_EVENTS: [&str; 12] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PermissionRequest",
    "PostToolUse",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "SessionEnd",
    "PreCompact",
    "PostCompact",
    "Interrupt",
];

pub(super) struct CodexWiring;

impl Wiring for CodexWiring {
    fn agent(&self) -> &'static dyn Agent {
        &Codex
    }

    fn program(&self) -> &'static str {
        "codex"
    }

    fn format(&self) -> &'static HookFormat {
        &FORMAT
    }

    fn events(&self) -> &'static HookEvents {
        &EVENTS
    }

    fn user_file(&self) -> &'static str {
        HOOKS_FILE
    }

    fn project_file(&self) -> &'static str {
        PROJECT_FILE
    }

    fn other_files(&self, _: &dyn Environment) -> Vec<PathBuf> {
        vec![Path::new(SYSTEM_FOLDER).join(HOOKS_FILE)]
    }

    fn managed_file(&self) -> Option<PathBuf> {
        Some(Path::new(SYSTEM_FOLDER).join(HOOKS_FILE))
    }

    fn managed_steps_left(&self) -> Vec<String> {
        let file = Path::new(SYSTEM_FOLDER).join("requirements.toml");
        vec![format!(
            "Make sure that {} has `hooks = true` under `[features]`, or a project can turn all hooks off.",
            file.display()
        )]
    }

    fn loaded_project_files(&self, place: &SessionPlace) -> Vec<PathBuf> {
        let files = config::project_folders(place).into_iter().map(|folder| folder.join(PROJECT_FILE));
        files.map(|file| config::in_main_checkout(&file, place)).collect()
    }

    fn default_timeout(&self, event: &str) -> Duration {
        if event == "SessionEnd" { Duration::from_secs(1) } else { events::DEFAULT_TIMEOUT }
    }

    fn fatal_errors(&self, settings: &Value) -> Vec<String> {
        let mut mistakes = Vec::new();
        for key in settings.as_object().into_iter().flat_map(|fields| fields.keys()) {
            if key != "hooks" && key != "description" {
                mistakes.push(format!("`{key}` is a key that Codex does not know"));
            }
        }
        let mut expect = |value: &Value, is_right: fn(&Value) -> bool, name: &str, shape: &str| {
            if !value.is_null() && !is_right(value) {
                mistakes.push(format!("`{name}` is not {shape}"));
            }
        };
        expect(&settings["description"], Value::is_string, "description", "text");
        expect(&settings["hooks"], Value::is_object, "hooks", "an object");
        for event in KNOWN_EVENTS {
            let groups = &settings["hooks"][event];
            expect(groups, Value::is_array, event, "a list");
            let on_event = |shape| format!("{shape}, on {event}");
            for group in groups.as_array().into_iter().flatten() {
                expect(&group["matcher"], Value::is_string, "matcher", &on_event("text"));
                expect(&group["hooks"], Value::is_array, "hooks", &on_event("a list"));
                for hook in group["hooks"].as_array().into_iter().flatten() {
                    expect(hook, has_known_type, "type", &on_event("one that Codex knows"));
                    expect(hook, has_command_if_needed, "command", &on_event("text"));
                    expect(&hook["timeout"], Value::is_u64, "timeout", &on_event("a whole number"));
                    expect(&hook["async"], Value::is_boolean, "async", &on_event("true or false"));
                    let is_policy = |value: &Value| value == "block" || value == "continue";
                    expect(&hook["onFailure"], is_policy, "onFailure", &on_event("`block` or `continue`"));
                }
            }
        }
        mistakes
    }

    fn obstacles(
        &self,
        ours: &[HookEntry],
        place: &SessionPlace,
        environment: &dyn Environment,
    ) -> Vec<Obstacle> {
        trust::obstacles(ours, place, environment)
    }

    fn sample_event(&self, command: &str, cwd: &Path) -> String {
        let event = json!({
            "session_id": SAMPLE_SESSION,
            "turn_id": "ccaudit-status",
            "model": "none",
            "cwd": cwd.to_string_lossy(),
            "hook_event_name": "PreToolUse",
            "tool_name": tools::SHELL,
            "tool_input": { "command": command },
        });
        event.to_string()
    }

    fn is_objection(&self, stdout: &str) -> bool {
        let reply: Value = serde_json::from_str(stdout).unwrap_or_default();
        reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    }
}

fn has_known_type(hook: &Value) -> bool {
    ["command", "mcp_tool", "prompt", "agent"].iter().any(|kind| hook["type"] == *kind)
}

fn has_command_if_needed(hook: &Value) -> bool {
    hook["type"] != "command" || hook["command"].is_string()
}
