//! The settings that a company gives Claude Code: `managed-settings.json`, then the drop-ins beside it.
//!
//! No variable moves these files, or a user could step out from under them. Settings that come from a server, a
//! macOS profile or the Windows registry are not read.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::files::{is_not_found, read_text_if_exists};

/// The folder that holds the managed settings.
pub const FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};
pub const MAIN_FILE: &str = "managed-settings.json";
pub const DROP_IN_FOLDER: &str = "managed-settings.d";

#[derive(Clone, Debug)]
pub struct ManagedFile {
    pub path: PathBuf,
    pub settings: Value,
}

/// The managed files that exist, in the order in which Claude Code merges them.
#[derive(Clone, Debug, Default)]
pub struct ManagedSettings {
    pub files: Vec<ManagedFile>,
}

/// A managed key that turns off hooks.
#[derive(Debug, PartialEq, Eq)]
pub struct HookSwitch<'a> {
    pub key: &'static str,
    pub file: &'a Path,
    /// Whether the hooks in the managed settings still run.
    pub spares_managed_hooks: bool,
    pub spares_plugins: bool,
}

impl ManagedSettings {
    /// A file that cannot be read is an error that names it, since it may hold anything.
    pub fn read() -> io::Result<Self> {
        Self::read_in(Path::new(FOLDER))
    }

    pub fn read_in(folder: &Path) -> io::Result<Self> {
        let mut files = Vec::new();
        for path in paths_in(folder)? {
            let Some(text) = read_text_if_exists(&path)? else { continue };
            let settings = crate::files::parse_settings(&text, &path.to_string_lossy())?;
            files.push(ManagedFile { path, settings });
        }
        Ok(Self { files })
    }

    /// The effective value at a JSON pointer such as `/permissions/defaultMode`, and its file. The last file wins.
    pub fn value(&self, pointer: &str) -> Option<(&Value, &Path)> {
        self.files.iter().rev().find_map(|file| Some((file.settings.pointer(pointer)?, file.path.as_path())))
    }

    /// The items of the lists at a JSON pointer, each with its file: the lists of all files add up.
    pub fn items(&self, pointer: &str) -> Vec<(&Value, &Path)> {
        let mut items = Vec::new();
        for file in &self.files {
            let list = file.settings.pointer(pointer).and_then(Value::as_array);
            items.extend(list.into_iter().flatten().map(|item| (item, file.path.as_path())));
        }
        items
    }

    /// The file that turns on a top-level restriction, if one does. Claude Code takes an invalid value for `true`.
    pub fn turned_on_in(&self, key: &str) -> Option<&Path> {
        let is_off = |value: &Value| value.is_null() || *value == false || *value == "false";
        self.value(&format!("/{key}")).filter(|(value, _)| !is_off(value)).map(|(_, file)| file)
    }

    /// Every key that turns off the hooks of users and projects.
    pub fn hook_switches(&self) -> Vec<HookSwitch<'_>> {
        const PLUGINS_ONLY: &str = "strictPluginOnlyCustomization";
        let listed = self.items(&format!("/{PLUGINS_ONLY}")).into_iter().find(|(item, _)| **item == "hooks");
        // Claude Code treats an invalid value as `true`.
        let is_for_all =
            |(value, _): &(&Value, &Path)| **value != false && !value.is_array() && !value.is_null();
        let plugins_only = self.value(&format!("/{PLUGINS_ONLY}")).filter(is_for_all).or(listed);
        // For `disableAllHooks` alone, Claude Code ignores an invalid value, so an earlier file's value applies.
        let all_off = self.files.iter().rfind(|file| file.settings["disableAllHooks"].is_boolean());
        let all_off = all_off.filter(|file| file.settings["disableAllHooks"] == true);
        [
            ("disableAllHooks", all_off.map(|file| file.path.as_path()), false),
            ("allowManagedHooksOnly", self.turned_on_in("allowManagedHooksOnly"), true),
            (PLUGINS_ONLY, plugins_only.map(|(_, file)| file), true),
        ]
        .into_iter()
        .filter_map(|(key, file, spares_managed_hooks)| {
            Some(HookSwitch { key, file: file?, spares_managed_hooks, spares_plugins: key == PLUGINS_ONLY })
        })
        .collect()
    }
}

/// The main file, whether or not it exists, then the drop-ins by name. Hidden files are not drop-ins.
pub fn paths_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    match fs_err::read_dir(folder.join(DROP_IN_FOLDER)) {
        Err(error) if is_not_found(&error) => {}
        entries => {
            for entry in entries? {
                let path = entry?.path();
                let is_hidden =
                    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
                if !is_hidden && path.extension().is_some_and(|ending| ending == "json") && !path.is_dir() {
                    paths.push(path);
                }
            }
        }
    }
    paths.sort();
    paths.insert(0, folder.join(MAIN_FILE));
    Ok(paths)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn later_files_win_and_lists_add_up() {
        let folder = ccaudit_sys::files::private_temp_dir(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap();
        let (folder, drop_ins) = (folder.path(), folder.path().join(DROP_IN_FOLDER));
        assert!(ManagedSettings::read_in(folder).unwrap().files.is_empty());

        fs_err::create_dir(&drop_ins).unwrap();
        let write = |name: &str, text: &str| fs_err::write(drop_ins.join(name), text).unwrap();
        let main = r#"{"disableAllHooks": true, "strictPluginOnlyCustomization": ["hooks"]}"#;
        fs_err::write(folder.join(MAIN_FILE), main).unwrap();
        write("20.json", r#"{"allowManagedHooksOnly": true, "strictPluginOnlyCustomization": ["mcp"]}"#);
        write("10.json", r#"{"allowManagedHooksOnly": false, "disableAllHooks": false}"#);
        write(".hidden.json", "{");
        write("30.json.bak", "{");
        let managed = ManagedSettings::read_in(folder).unwrap();
        let switches: Vec<_> =
            managed.hook_switches().iter().map(|switch| (switch.key, switch.file.to_owned())).collect();
        assert_eq!(
            switches,
            [
                ("allowManagedHooksOnly", drop_ins.join("20.json")),
                ("strictPluginOnlyCustomization", folder.join(MAIN_FILE))
            ]
        );

        write("40.json", "{");
        assert!(ManagedSettings::read_in(folder).unwrap_err().to_string().contains("40.json"));
    }
}
