//! Works out how a company's managed settings affect a judge. No flag keeps them out, so a judge either goes
//! without the tools that they would make unsafe, or does not start.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde_json::Value;

use crate::Environment;
use crate::claude::managed::ManagedSettings;
use crate::claude::modes;
use crate::claude::wiring::ClaudeWiring;
use crate::judge::Request;
use crate::wiring::{HookEntry, HookFile};

/// An allow rule for one of these can let the shell write: `Edit` also covers a redirection's target.
const WRITING_TOOLS: [&str; 5] = ["Bash", "Edit", "Write", "MultiEdit", "NotebookEdit"];
/// A hook on one of these can approve a call.
const APPROVING_EVENTS: [&str; 2] = ["PreToolUse", "PermissionRequest"];
const GUARDED_EVENTS: [&str; 2] = ["PreToolUse", "PostToolUse"];

pub(super) struct ManagedLimits {
    managed: ManagedSettings,
    hooks: Vec<HookEntry>,
}

impl ManagedLimits {
    pub(super) fn read(environment: &dyn Environment) -> io::Result<Self> {
        let managed = ManagedSettings::read()?;
        let mut hooks = Vec::new();
        for file in managed.files.iter().filter(|file| !file.settings["hooks"].is_null()) {
            let settings = HookFile::open(&file.path, &ClaudeWiring, environment).map_err(|problem| {
                io::Error::other(format!("`{}`: {}", file.path.display(), problem.message))
            })?;
            // Claude Code may drop all hooks of a file that has an error, so we cannot rely on ours there.
            let is_valid = settings.fatal_errors().is_empty();
            hooks.extend(settings.entries_where(|entry| is_valid || entry.jobs().is_none()));
        }
        Ok(Self { managed, hooks })
    }

    /// The setting that could let a shell command write.
    pub(super) fn setting_that_lets_shell_write(&self) -> Option<String> {
        let may_write = |rule: &Value| {
            let tool = rule.as_str().unwrap_or_default().split('(').next().unwrap_or_default().trim();
            !tool.starts_with("mcp__") && (tool.contains('*') || WRITING_TOOLS.contains(&tool))
        };
        if let Some((_, file)) =
            self.managed.items("/permissions/allow").into_iter().find(|(rule, _)| may_write(rule))
        {
            return Some(setting("permissions.allow", file));
        }
        // With its sandbox on, Claude Code runs any command without asking.
        let is = |pointer, wanted: bool| self.managed.value(pointer).filter(|(value, _)| **value == wanted);
        if let Some((_, file)) = is("/sandbox/enabled", true)
            && is("/sandbox/autoAllowBashIfSandboxed", false).is_none()
        {
            return Some(setting("sandbox.enabled", file));
        }
        let may_approve =
            |entry: &&HookEntry| APPROVING_EVENTS.contains(&entry.event.as_str()) && !entry.is_ours();
        self.hooks
            .iter()
            .find(may_approve)
            .map(|entry| setting(&format!("hooks.{}", entry.event), &entry.file))
    }

    /// The setting that keeps our MCP server from the judge.
    pub(super) fn setting_that_blocks_server(&self) -> Option<String> {
        self.turned_on("disableSideloadFlags")
    }

    /// Whether the company sets `customHeadersHelper`. Claude Code then runs it in place of the user's.
    pub(super) fn has_headers_helper(&self) -> bool {
        self.managed.value("/customHeadersHelper").is_some_and(|(value, _)| value.is_string())
    }

    /// Fails, naming the setting, if the managed settings would make this run unsafe. `variables` are the
    /// environment variables that the run relies on.
    pub(super) fn ensure_safe(
        &self,
        request: &Request,
        variables: &BTreeMap<String, String>,
    ) -> io::Result<()> {
        let refuse = |setting: String, effect: &str, fix: &str| {
            Err(io::Error::other(format!("the judge was not started, since {setting} {effect}; {fix}")))
        };
        let other_judge = "ask your administrator, or choose another `judge`";
        for (name, wanted) in variables {
            if let Some((value, file)) = self.managed.value(&format!("/env/{name}"))
                && value.as_str().map_or_else(|| value.to_string(), str::to_owned) != *wanted
                && name != super::RETRIES_VARIABLE
                && (!modes::NO_HOOKS_VARIABLES.contains(&name.as_str())
                    || modes::is_on(value) && !self.has_our_guard())
            {
                return refuse(
                    setting(&format!("env.{name}"), file),
                    "undoes one of its limits",
                    other_judge,
                );
            }
        }
        if !request.reads_files && !request.runs_commands && request.server.is_none() {
            return Ok(());
        }
        if let Some(setting) = self.turned_on("allowManagedPermissionRulesOnly") {
            return refuse(setting, "drops the rules that keep it from reading credentials", other_judge);
        }
        for switch in self.managed.hook_switches() {
            if !switch.spares_managed_hooks || !self.has_our_guard() {
                let install = "ask your administrator to run `ccaudit install --managed`";
                let fix = if switch.spares_managed_hooks { install } else { other_judge };
                return refuse(
                    setting(switch.key, switch.file),
                    "turns off the hook that hides secrets from it",
                    fix,
                );
            }
        }
        match self.setting_that_lets_shell_write() {
            Some(setting) if request.runs_commands && !request.reads_files => {
                refuse(setting, "could let its shell write", "add `files` to the check's `tools`")
            }
            _ => Ok(()),
        }
    }

    /// Whether our managed hooks see each call and its output. They recognise a judge by its marker variable.
    fn has_our_guard(&self) -> bool {
        let guards = |entry: &HookEntry| entry.jobs().is_some_and(|jobs| jobs.guard) && entry.can_run();
        GUARDED_EVENTS
            .iter()
            .all(|event| self.hooks.iter().any(|entry| entry.event == *event && guards(entry)))
    }

    fn turned_on(&self, key: &str) -> Option<String> {
        self.managed.turned_on_in(key).map(|file| setting(key, file))
    }
}

fn setting(key: &str, file: &Path) -> String {
    format!("`{key}` in {}", file.display())
}
