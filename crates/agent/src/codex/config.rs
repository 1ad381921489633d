//! Codex's `config.toml` files, and the folders in which it looks for a project's settings.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::wiring::SessionPlace;

pub(super) const PROJECT_FOLDER: &str = ".codex";
pub(super) const CONFIG_FILE: &str = "config.toml";
/// Where a company keeps its settings. The hooks there need no trust.
pub(super) const SYSTEM_FOLDER: &str =
    if cfg!(windows) { r"C:\ProgramData\OpenAI\Codex" } else { "/etc/codex" };

pub(super) struct ConfigFile {
    pub(super) path: PathBuf,
    /// `null` if there is no such file.
    pub(super) settings: Value,
}

impl ConfigFile {
    pub(super) fn read(path: PathBuf) -> io::Result<Self> {
        let Some(text) = crate::files::read_text_if_exists(&path)? else {
            return Ok(Self { path, settings: Value::Null });
        };
        if let Err(cause) = ccaudit_config::check_toml_size(&text) {
            return Err(io::Error::other(format!("`{}` {cause}", path.display())));
        }
        match toml::from_str(&text) {
            Ok(settings) => Ok(Self { path, settings }),
            // The parser's own report quotes the line, which may hold a key.
            Err(error) => {
                let start = error.span().map_or(0, |span| span.start);
                let line = text.bytes().take(start).filter(|byte| *byte == b'\n').count() + 1;
                Err(io::Error::other(format!(
                    "{}:{line} is not valid TOML: {}",
                    path.display(),
                    error.message()
                )))
            }
        }
    }

    /// Whether this file turns hooks on or off, if it does either. `codex_hooks` is the feature's earlier name.
    pub(super) fn enables_hooks(&self) -> Option<bool> {
        ["hooks", "codex_hooks"].into_iter().find_map(|name| self.settings["features"][name].as_bool())
    }
}

/// The folders whose `.codex` a session loads, from the top of its work tree down to its own.
pub(super) fn project_folders(place: &SessionPlace) -> Vec<&Path> {
    let top = place.work_tree.as_deref().filter(|top| place.dir.starts_with(top)).unwrap_or(&place.dir);
    let mut folders: Vec<&Path> =
        place.dir.ancestors().take_while(|folder| folder.starts_with(top)).collect();
    folders.reverse();
    folders
}

/// In a linked worktree, Codex takes a project's hooks from the same place in the main checkout.
pub(super) fn in_main_checkout(path: &Path, place: &SessionPlace) -> PathBuf {
    match (&place.work_tree, &place.main_checkout) {
        (Some(top), Some(main)) if let Ok(rest) = path.strip_prefix(top) => main.join(rest),
        _ => path.to_owned(),
    }
}
