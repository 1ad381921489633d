//! The hooks in one of Claude Code's settings files.

use std::path::Path;
use std::time::Duration;

use ccaudit_config::{Document, Problem, set, to_input};
use serde_json::{Value, json};

pub const USER_SETTINGS: &str = "settings.json";
pub const PROJECT_SETTINGS: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];
pub const MANAGED_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode\managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

/// The events that tell of a call, its output or a prompt; and those that tell what was done.
pub const GUARD_EVENTS: [&str; 5] =
    ["PreToolUse", "PreSkillShellCommand", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit"];
pub const TRAIL_EVENTS: [&str; 7] = [
    "PreSkillShellCommand",
    "PostToolUse",
    "PostToolUseFailure",
    "UserPromptSubmit",
    "PostToolBatch",
    "SessionStart",
    "Stop",
];

/// A malformed hook on one of these makes Claude Code ignore the whole file.
pub const GATE_EVENTS: [&str; 2] = ["PreToolUse", "PermissionRequest"];

#[derive(Clone, Debug, PartialEq)]
pub struct HookEntry {
    pub event: String,
    /// Empty for every tool.
    pub matcher: String,
    /// It stands outside a `hooks` list, where Claude Code never runs it.
    pub is_flat: bool,
    fields: Value,
}

impl HookEntry {
    /// A program that is started without a shell.
    pub fn program(event: &str, program: &str, arguments: &[&str]) -> Self {
        Self::new(event, json!({ "type": "command", "command": program, "args": arguments }))
    }

    pub fn shell(event: &str, line: &str, timeout_seconds: u64) -> Self {
        Self::new(event, json!({ "type": "command", "command": line, "timeout": timeout_seconds }))
    }

    fn new(event: &str, fields: Value) -> Self {
        Self { event: event.to_owned(), matcher: String::new(), is_flat: false, fields }
    }

    /// If the hook crashes or is missing, the action is refused.
    #[must_use]
    pub fn failing_closed(mut self) -> Self {
        self.fields["onFailure"] = "block".into();
        self
    }

    /// The command, split as a shell would split it.
    pub fn words(&self) -> Vec<String> {
        let command = self.fields["command"].as_str().unwrap_or_default();
        match self.fields["args"].as_array() {
            Some(arguments) => [command]
                .into_iter()
                .chain(arguments.iter().filter_map(Value::as_str))
                .map(str::to_owned)
                .collect(),
            None => shlex::split(command).unwrap_or_default(),
        }
    }

    /// Whether a shell would run more than one command for it.
    pub fn is_compound(&self) -> bool {
        let line = self.fields["command"].as_str().filter(|_| self.fields["args"].is_null());
        line.is_some_and(|line| line.trim().contains([';', '&', '|', '\n']))
    }

    /// After this long Claude Code ends the hook, and drops its answer.
    pub fn timeout(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(self.fields["timeout"].as_f64()?).ok()
    }

    /// What applies if the entry has no `timeout`.
    pub fn default_timeout(&self) -> Duration {
        let is_prompt = self.event == "UserPromptSubmit";
        super::events::default_timeout(is_prompt)
    }

    pub fn fails_closed(&self) -> bool {
        self.fields["onFailure"] == "block"
    }

    pub fn status_message(&self) -> &str {
        self.fields["statusMessage"].as_str().unwrap_or_default()
    }

    /// Why this hook does not see, or cannot answer, every event of its kind.
    pub fn restriction(&self) -> Option<&'static str> {
        match () {
            () if self.fields["type"] != "command" => Some("has no `\"type\": \"command\"`"),
            () if !["", "*", ".*"].contains(&&*self.matcher) => Some("has a `matcher`"),
            () if self.fields["if"].is_string() => Some("has an `if`"),
            () if self.fields["async"] == true => Some("is `async`"),
            () => None,
        }
    }
}

pub struct HookFile {
    pub document: Document,
}

impl HookFile {
    /// Claude Code ignores a whole file that is not strict JSON, so that is an error here too.
    pub fn open(path: &Path) -> Result<Self, Problem> {
        Document::open_strict(path, "Claude Code", false).map(|document| Self { document })
    }

    /// The setting by which this file turns off hooks of other files too.
    pub fn silencer(&self) -> Option<&'static str> {
        let settings = self.document.value();
        ["disableAllHooks", "allowManagedHooksOnly"].into_iter().find(|key| settings[key] == true)
    }

    /// The slips that make Claude Code ignore this whole file. It knows of more settings than we check.
    pub fn fatal_slips(&self) -> Vec<String> {
        let (settings, mut slips) = (self.document.value(), Vec::new());
        let mut expect = |value: &Value, is_right: fn(&Value) -> bool, name: &str, shape: &str| {
            if !value.is_null() && !is_right(value) {
                slips.push(format!("`{name}` is not {shape}"));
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
        slips
    }

    pub fn enabled_plugins(&self) -> Vec<String> {
        let settings = self.document.value();
        let plugins = settings["enabledPlugins"].as_object().into_iter().flatten();
        plugins.filter(|(_, enabled)| **enabled == true).map(|(name, _)| name.clone()).collect()
    }

    pub fn entries(&self) -> Vec<HookEntry> {
        let settings = self.document.value();
        let events = settings["hooks"].as_object().into_iter().flatten();
        events
            .flat_map(|(event, groups)| {
                groups.as_array().into_iter().flatten().flat_map(move |group| in_group(event, group))
            })
            .collect()
    }

    pub fn add(&self, entry: &HookEntry) -> Result<(), Problem> {
        let hooks = self.document.root().object_value_or_create("hooks");
        let groups = hooks.and_then(|hooks| hooks.array_value_or_create(&entry.event)).ok_or_else(|| {
            let message = format!("`hooks` is not an object with a list under `{}`", entry.event);
            Problem::about(&self.document.path, message, "repair it, or remove it")
        })?;
        groups.append(to_input(&json!({ "hooks": [entry.fields] })));
        Ok(())
    }

    /// Gives an entry the command and the timeout of `wanted`. It keeps its place, its matcher and its other keys.
    pub fn update(&self, present: &HookEntry, wanted: &HookEntry) {
        let hooks = self.document.root().object_value("hooks");
        let Some(groups) = hooks.and_then(|hooks| hooks.array_value(&present.event)) else { return };
        let lists = groups.elements().into_iter().filter_map(|group| group.as_object()?.array_value("hooks"));
        for hook in lists.flat_map(|list| list.elements()) {
            let is_present = hook.to_serde_value().as_ref() == Some(&present.fields);
            let Some(hook) = hook.as_object().filter(|_| is_present) else { continue };
            for (key, value) in wanted.fields.as_object().into_iter().flatten() {
                if present.fields[key] != *value {
                    set(&hook, key, value);
                }
            }
            // With `args`, the command would be taken for the name of a program.
            if let Some(arguments) = hook.get("args").filter(|_| wanted.fields["args"].is_null()) {
                arguments.remove();
            }
        }
    }

    /// A group, an event or `hooks` itself goes too if this leaves it empty.
    pub fn remove(&self, is_unwanted: impl Fn(&HookEntry) -> bool) {
        if !self.entries().iter().any(&is_unwanted) {
            return;
        }
        let Some(hooks) = self.document.root().get("hooks") else { return };
        for event in hooks.object_value().map(|events| events.properties()).unwrap_or_default() {
            let (Some(name), Some(groups)) = (event.decoded_name(), event.array_value()) else { continue };
            let had_groups = !groups.elements().is_empty();
            for group in groups.elements() {
                let unwanted: Vec<bool> = in_group(&name, &group.to_serde_value().unwrap_or_default())
                    .iter()
                    .map(&is_unwanted)
                    .collect();
                if !unwanted.is_empty() && !unwanted.contains(&false) {
                    group.remove();
                } else if let Some(list) = group.as_object().and_then(|group| group.array_value("hooks")) {
                    list.elements()
                        .into_iter()
                        .zip(unwanted)
                        .filter(|(_, goes)| *goes)
                        .for_each(|(hook, _)| hook.remove());
                }
            }
            if had_groups && groups.elements().is_empty() {
                event.remove();
            }
        }
        if hooks.object_value().is_some_and(|events| events.properties().is_empty()) {
            hooks.remove();
        }
    }
}

fn in_group(event: &str, group: &Value) -> Vec<HookEntry> {
    let matcher = group["matcher"].as_str().unwrap_or_default();
    let entry = |fields: &Value, is_flat| HookEntry {
        matcher: matcher.to_owned(),
        is_flat,
        ..HookEntry::new(event, fields.clone())
    };
    match group["hooks"].as_array() {
        Some(hooks) => hooks.iter().map(|hook| entry(hook, false)).collect(),
        None => vec![entry(group, true)],
    }
}
