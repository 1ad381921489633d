//! Works out what a simple `sed` or `jq` makes of an agent's settings, so that the result can be judged.

use serde_json::Map;

use super::patterns::substitute;
use crate::analysis::Analysis;
use crate::places::{Role, Site};
use crate::value::Value;

impl Analysis<'_> {
    fn settings_text(&mut self, file: &Value) -> Option<String> {
        let place = self.place(&file.text, true);
        let is_settings = matches!(place.role, Some(Role::AgentSettings(_))) && place.site == Site::Local;
        if is_settings && !self.files.has_created_under(&place.path) {
            self.text_before_call(&place)
        } else {
            None
        }
    }

    pub(super) fn settings_after_sed(
        &mut self,
        file: &Value,
        script: &str,
        is_extended: bool,
    ) -> Option<Value> {
        let old = self.settings_text(file).filter(|_| self.spend(5_000))?;
        Some(Value::known(&substitute(script, is_extended, &old)?))
    }

    /// The settings after a `jq` filter. Only `.key = VALUE` and `del(.key)`, joined by `|`, are supported.
    pub(super) fn settings_after_jq(&mut self, file: &Value, filter: &str) -> Option<Value> {
        let mut settings: Map<String, serde_json::Value> =
            serde_json::from_str(&self.settings_text(file)?).ok()?;
        let key_of = |path: &str| {
            let key = path.trim().strip_prefix('.')?;
            (!key.is_empty()
                && key.chars().all(|character| character.is_ascii_alphanumeric() || character == '_'))
            .then(|| key.to_owned())
        };
        for step in filter.split('|').map(str::trim) {
            if let Some(path) = step.strip_prefix("del(").and_then(|rest| rest.strip_suffix(')')) {
                settings.remove(&key_of(path)?);
            } else {
                let (path, value) = step.split_once('=')?;
                settings.insert(key_of(path)?, serde_json::from_str(value).ok()?);
            }
        }
        Some(Value::known(&serde_json::to_string(&settings).ok()?))
    }
}
