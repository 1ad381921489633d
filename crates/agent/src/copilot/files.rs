//! The files from which Copilot takes hooks and the settings that bear on them.

use std::path::{Path, PathBuf};

use ccaudit_config::{Document, Problem};
use ccaudit_sys::files::real_path;
use serde_json::Value;

use crate::Environment;
use crate::wiring::SessionPlace;

pub(super) const USER_HOOKS: &str = "hooks";
pub(super) const USER_SETTINGS: &str = "settings.json";
/// Copilot's own state file, which lists the trusted folders.
pub(super) const USER_STATE: &str = "config.json";
pub(super) const PROJECT_HOOKS: &str = ".github/hooks";
const CLAUDE_SETTINGS: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];
pub(super) const PROJECT_SETTINGS: [&str; 2] =
    [".github/copilot/settings.json", ".github/copilot/settings.local.json"];

/// The JSON files in and below a folder of hooks, in the order in which their hooks run.
pub(super) fn hook_files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for item in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = item.path();
        if item.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.extend(hook_files_in(&path));
        } else if path.extension().is_some_and(|ending| ending == "json") {
            files.push(path);
        }
    }
    files.sort();
    files
}

/// The settings for Claude Code that Copilot takes from a project. It takes none from the home folder, even in a
/// session that starts there.
pub(super) fn claude_settings(root: &Path, environment: &dyn Environment) -> Vec<PathBuf> {
    if environment.home().is_some_and(|home| real_path(&home) == real_path(root)) {
        return Vec::new();
    }
    CLAUDE_SETTINGS.map(|name| root.join(name)).into()
}

/// A project's settings files, Claude Code's included. A later one overrules an earlier one.
pub(super) fn project_settings(root: &Path, environment: &dyn Environment) -> Vec<PathBuf> {
    claude_settings(root, environment)
        .into_iter()
        .chain(PROJECT_SETTINGS.map(|name| root.join(name)))
        .collect()
}

/// Reads a settings file. Comments are allowed, and a missing file is empty.
pub(super) fn read(file: &Path) -> Result<Value, Problem> {
    Ok(Document::open(file)?.value())
}

/// The only folder from which a session takes a project's hooks and settings.
pub(super) fn project_root(place: &SessionPlace) -> &Path {
    place.work_tree.as_ref().unwrap_or(&place.dir)
}
