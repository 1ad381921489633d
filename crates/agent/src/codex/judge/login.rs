//! The part of a user's Codex settings that says which model to ask, and how to reach it.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::arguments::Arguments;
use crate::codex::config::{CONFIG_FILE, ConfigFile};
use crate::judge::MODEL_ALIASES;

/// The settings that a judge inherits. None grants a permission; `windows` only chooses the kind of sandbox on
/// Windows.
const INHERITED_KEYS: &[&str] = &[
    "model",
    "model_provider",
    "model_reasoning_effort",
    "model_context_window",
    "model_catalog_json",
    "service_tier",
    "oss_provider",
    "openai_base_url",
    "chatgpt_base_url",
    "cli_auth_credentials_store",
    "forced_login_method",
    "forced_chatgpt_workspace_id",
    "analytics",
    "windows",
];

pub(super) struct Login {
    settings: Map<String, Value>,
    /// The provider's secrets, passed as variables because other users of the machine can read the command line.
    pub(super) variables: BTreeMap<String, String>,
}

impl Login {
    /// A file that cannot be read is an error, since the code would otherwise go to another provider.
    pub(super) fn read(config_dir: Option<&Path>, arguments: &Arguments) -> io::Result<Self> {
        let mut all = json!({});
        if let Some(folder) = config_dir {
            merge(&mut all, ConfigFile::read(folder.join(CONFIG_FILE))?.settings);
            if let Some(name) = arguments.profile {
                let profile = ConfigFile::read(folder.join(format!("{name}.{CONFIG_FILE}")))?;
                if profile.settings.is_null() {
                    let file = profile.path.display();
                    return Err(io::Error::other(format!(
                        "`codexCommand` names a profile, but {file} is missing"
                    )));
                }
                merge(&mut all, profile.settings);
            }
        }
        for (key, value) in arguments.overrides.iter().filter_map(|setting| setting.split_once('=')) {
            // As in Codex, a value that is not TOML is a string.
            let parsed = toml::from_str::<Value>(&format!("value = {value}"));
            let value = parsed.map_or_else(|_| value.into(), |mut table| table["value"].take());
            merge(&mut all, key.trim().rsplit('.').fold(value, |inner, name| json!({ name: inner })));
        }
        merge(&mut all, json!({ "model": arguments.model }));

        let carried =
            INHERITED_KEYS.iter().copied().filter_map(|key| Some((key.to_owned(), all.get(key)?.clone())));
        let mut login = Self { settings: carried.collect(), variables: BTreeMap::new() };
        if let Some(name) = all["model_provider"].as_str()
            && let Some(provider) = all["model_providers"][name].as_object()
        {
            let provider = login.without_secrets(provider.clone());
            login.settings.insert("model_providers".to_owned(), json!({ name: provider }));
        }
        // In a file this path is relative to the file's folder. On the command line it would not be, so make it
        // absolute.
        if let (Some(folder), Some(Value::String(file))) =
            (config_dir, login.settings.get_mut("model_catalog_json"))
            && !file.starts_with('~')
        {
            *file = folder.join(&*file).to_string_lossy().into_owned();
        }
        Ok(login)
    }

    /// A check that was written for Claude's models gets the user's own model, or else Codex's default.
    pub(super) fn settings(&self, model: &str) -> Map<String, Value> {
        let mut settings = self.settings.clone();
        if !MODEL_ALIASES.contains(&model) && !model.starts_with("claude-") {
            settings.insert("model".to_owned(), model.into());
        }
        settings
    }

    fn without_secrets(&mut self, mut provider: Map<String, Value>) -> Value {
        let mut variable_for = |secret: String| {
            let name = format!("CCAUDIT_JUDGE_SECRET_{}", self.variables.len());
            self.variables.insert(name.clone(), secret);
            Value::from(name)
        };
        if let Some(Value::String(token)) = provider.remove("experimental_bearer_token") {
            provider.entry("env_key").or_insert_with(|| variable_for(token));
        }
        let headers = provider.remove("http_headers").unwrap_or_default();
        let mut provider = Value::Object(provider);
        for (name, value) in headers.as_object().into_iter().flatten() {
            if let Some(value) = value.as_str().filter(|_| provider["env_http_headers"][name].is_null()) {
                merge(&mut provider, json!({ "env_http_headers": { name: variable_for(value.to_owned()) } }));
            }
        }
        provider
    }
}

fn merge(base: &mut Value, layer: Value) {
    match (base, layer) {
        (_, Value::Null) => {}
        (Value::Object(base), Value::Object(layer)) => {
            for (key, value) in layer.into_iter().filter(|(_, value)| !value.is_null()) {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, layer) => *base = layer,
    }
}
