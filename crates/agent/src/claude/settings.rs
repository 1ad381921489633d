//! Reads the parts of the user's Claude Code settings that a judge inherits.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use crate::files::{read_text, read_text_if_exists};

pub(super) const PROJECT_FILE: &str = ".claude/settings.json";
pub(super) const LOCAL_PROJECT_FILE: &str = ".claude/settings.local.json";

/// Keys that say how to reach the model.
const LOGIN_KEYS: [&str; 5] =
    ["apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "forceLoginOrgUUID"];

/// Where the settings of one session live.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scopes {
    /// `~/.claude`, or what `CLAUDE_CONFIG_DIR` names.
    pub(crate) config_dir: Option<PathBuf>,
    /// Folders that may hold a `.claude` folder; later ones win.
    pub(crate) projects: Vec<PathBuf>,
}

/// The login, environment and deny rules. Nothing that grants a permission or runs a hook is inherited.
#[derive(Debug, Default)]
pub(crate) struct InheritedSettings {
    pub(crate) login: Map<String, Value>,
    pub(crate) env: Map<String, Value>,
    pub(crate) deny: Vec<String>,
    /// The last file's `customHeadersHelper`. Only the user's own counts.
    pub(crate) headers_helper: Option<String>,
}

impl InheritedSettings {
    /// A file that cannot be read is an error, since it may hold a rule that we must keep.
    pub(crate) fn read(scopes: &Scopes, command: &[String]) -> io::Result<Self> {
        let mut inherited = Self::default();
        if let Some(folder) = &scopes.config_dir {
            inherited.add(&folder.join("settings.json"), std::slice::from_ref(folder), &scopes.projects)?;
        }
        for project in &scopes.projects {
            for name in [PROJECT_FILE, LOCAL_PROJECT_FILE] {
                inherited.add(&project.join(name), &scopes.projects, &scopes.projects)?;
            }
        }
        // Claude Code uses only the last `--settings`, which is ours, so the user's are merged in here.
        let mut words = command.iter();
        while let Some(word) = words.next() {
            let value = if word == "--settings" {
                words.next().map(String::as_str)
            } else {
                word.strip_prefix("--settings=")
            };
            match value {
                Some(json) if json.starts_with('{') => {
                    inherited.merge(json, "--settings", &scopes.projects, &scopes.projects)?;
                }
                Some(file) => {
                    let file = scopes.projects.first().map_or(file.into(), |project| project.join(file));
                    inherited.merge(&read_text(&file)?, "--settings", &scopes.projects, &scopes.projects)?;
                }
                None => {}
            }
        }
        Ok(inherited)
    }

    /// The settings that could change a judge's answer: the model behind an alias, and the files that it may not
    /// read.
    pub(crate) fn cache_key(&self) -> String {
        let models: Vec<_> = self.env.iter().filter(|(name, _)| name.contains("MODEL")).collect();
        format!("{models:?} {:?} {:?}", self.login.get("modelOverrides"), self.deny)
    }

    /// The user's rule that takes away the tools of this MCP server, if there is one.
    pub(crate) fn rule_blocking_server(&self, server: &str) -> Option<&str> {
        let prefix = format!("mcp__{server}__");
        let hides = |rule: &&String| match rule.strip_suffix('*') {
            Some(start) => prefix.starts_with(start) || start.starts_with(&prefix),
            None => format!("{rule}__").starts_with(&prefix),
        };
        self.deny.iter().find(hides).map(String::as_str)
    }

    fn add(&mut self, file: &Path, roots: &[PathBuf], projects: &[PathBuf]) -> io::Result<()> {
        let Some(text) = read_text_if_exists(file)? else { return Ok(()) };
        self.merge(&text, &file.to_string_lossy(), roots, projects)
    }

    fn merge(&mut self, text: &str, name: &str, roots: &[PathBuf], projects: &[PathBuf]) -> io::Result<()> {
        let settings = crate::files::parse_settings(text, name)?;

        // Claude Code ignores a whole file for one value of the wrong type, so only valid values are passed on.
        for key in LOGIN_KEYS {
            if settings[key].is_string() {
                self.login.insert(key.to_owned(), settings[key].clone());
            }
        }
        if let Some(helper) =
            settings["customHeadersHelper"].as_str().filter(|helper| !helper.trim().is_empty())
        {
            self.headers_helper = Some(helper.to_owned());
        }
        if settings["modelOverrides"].as_object().is_some_and(|ids| ids.values().all(Value::is_string)) {
            self.login.insert("modelOverrides".to_owned(), settings["modelOverrides"].clone());
        }
        for (name, value) in settings["env"].as_object().into_iter().flatten() {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            self.env.insert(name.clone(), text.into());
        }
        // Nobody can answer a judge's permission prompt, so an `ask` rule becomes a `deny` rule.
        let lists = ["deny", "ask"].map(|list| settings["permissions"][list].as_array());
        for rule in lists.into_iter().flatten().flatten().filter_map(Value::as_str) {
            self.deny.extend(with_absolute_paths(rule, roots, projects));
            self.deny.push(rule.to_owned());
        }
        Ok(())
    }
}

/// Rewrites a `Read` rule with absolute paths. Its path is relative to its settings file (`/x`) or to the session's
/// folder (`x`, `./x`), and both differ for a judge.
fn with_absolute_paths(rule: &str, roots: &[PathBuf], projects: &[PathBuf]) -> Vec<String> {
    let Some(path) = rule.strip_prefix("Read(").and_then(|rest| rest.strip_suffix(')')) else {
        return Vec::new();
    };
    if path.starts_with("//") || path.starts_with(['~', '!']) {
        return Vec::new();
    }
    let (folders, path) = match path.strip_prefix('/') {
        Some(path) => (roots, path),
        None => (projects, path.trim_start_matches("./")),
    };
    // As in .gitignore, a bare name matches at any depth.
    let depth =
        if rule.starts_with("Read(/") || path.trim_end_matches('/').contains('/') { "" } else { "**/" };
    folders.iter().map(|folder| read_rule(folder, &format!("{depth}{path}"))).collect()
}

/// A rule about `pattern` below `folder`, whose own name is taken literally.
pub(crate) fn read_rule(folder: &Path, pattern: &str) -> String {
    // `?` stands for any one character, and needs none of the two layers of escapes that a rule has.
    let folder = ccaudit_sys::files::posix_form(&folder.to_string_lossy())
        .replace(['[', ']', '(', ')', '*', '\\'], "?");
    format!("Read(/{}/{pattern})", folder.trim_end_matches('/'))
}
