//! The variables that start Claude Code in a mode which runs only a company's hooks.

use std::path::{Path, PathBuf};

use ccaudit_config::Document;
use serde_json::Value;

use super::Claude;
use super::managed::ManagedSettings;
use crate::{Agent, Environment};

/// The variables that `--bare` and `--safe-mode` set. They also work under `env` in any settings but a project's.
pub(super) const NO_HOOKS_VARIABLES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];
/// The variable that `--restricted` sets. Claude Code reads it before any settings.
const RESTRICTED_VARIABLE: &str = "CLAUDE_CODE_RESTRICTED";

pub(super) struct Mode {
    pub(super) variable: &'static str,
    /// The settings file that sets the variable, or `None` if it comes from the environment.
    pub(super) file: Option<PathBuf>,
}

/// The modes that a session started from this environment would be in.
pub(super) fn active(managed: &ManagedSettings, environment: &dyn Environment) -> Vec<Mode> {
    let settings_file = Claude.config_dir(environment).map(|folder| folder.join("settings.json"));
    let state_folder = environment.path("CLAUDE_CONFIG_DIR").or_else(|| environment.home());
    let state_file = state_folder.map(|folder| folder.join(".claude.json"));
    let read = |file: PathBuf| Some((Document::open(&file).ok()?.value(), file));
    let users: Vec<_> = [settings_file, state_file].into_iter().flatten().filter_map(read).collect();
    let in_shell =
        |name| environment.variable(name).is_some_and(|value| is_on(&value.to_string_lossy().into()));

    let mut modes = Vec::new();
    for variable in NO_HOOKS_VARIABLES {
        let pointer = format!("/env/{variable}");
        let in_users =
            || users.iter().find_map(|(settings, file)| Some((settings.pointer(&pointer)?, file.as_path())));
        let setting: Option<(&Value, &Path)> = managed.value(&pointer).or_else(in_users);
        if setting.map_or_else(|| in_shell(variable), |(value, _)| is_on(value)) {
            modes.push(Mode { variable, file: setting.map(|(_, file)| file.to_owned()) });
        }
    }
    if in_shell(RESTRICTED_VARIABLE) {
        modes.push(Mode { variable: RESTRICTED_VARIABLE, file: None });
    }
    modes
}

/// Whether Claude Code treats this value of a variable as true.
pub(super) fn is_on(value: &Value) -> bool {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_lowercase);
    ["1", "true", "yes", "on"].contains(&text.trim())
}
