//! Shell variables: those that the call sets, and the few whose values we can assume.

use std::rc::Rc;

use ccaudit_agent::AGENTS;
use ccaudit_agent::protection::FolderVariable;

use super::Analysis;
use crate::effect::{Act, Effect};
use crate::places::{Site, file_name, normalize, parent};
use crate::value::{HOLE, Secret, Value};
use crate::wildcard::matches_any;

/// Settings that turn off the checking of certificates or commits.
const UNSAFE_SETTINGS: &str = "node_tls_reject_unauthorized=0 git_ssl_no_verify=1 git_ssl_no_verify=true pythonhttpsverify=0 \
    npm_config_strict_ssl=false";

impl Analysis<'_> {
    /// The value of a variable. A variable that the call has not set is unknown, unless it is a standard one.
    pub(crate) fn variable(&self, name: &str) -> Value {
        if let Some(values) = self.state.variables.get(name) {
            return values.first().cloned().unwrap_or_default();
        }
        let surroundings = self.places.surroundings;
        let is_local = self.state.site == Site::Local;
        let home = if is_local { &surroundings.home } else { "/home/user" };
        match name {
            "HOME" | "USERPROFILE" => Value::known(home),
            "USER" | "LOGNAME" => Value::known(file_name(home)),
            "PWD" => Value::known(&self.state.cwd),
            "#" if let Some(arguments) = &self.state.arguments
                && !arguments.iter().any(Value::is_unknown) =>
            {
                Value::known(&arguments.len().to_string())
            }
            "IFS" => Value::known(" "),
            "SHELL" | "BASH" => Value::known("/bin/bash"),
            "TMPDIR" | "TEMP" | "TMP" => {
                Value::known(surroundings.temp_dir.as_deref().filter(|_| is_local).unwrap_or("/tmp"))
            }
            "ZDOTDIR" => Value::known(home),
            "XDG_CONFIG_HOME" => Value::known(&format!("{home}/.config")),
            "XDG_CACHE_HOME" => Value::known(&format!("{home}/.cache")),
            "XDG_DATA_HOME" => Value::known(&format!("{home}/.local/share")),
            "XDG_STATE_HOME" if is_local => Value::known(parent(&self.places.written_state_dir())),
            "KUBECONFIG" => Value::known(&format!("{home}/.kube/config")),
            "HISTFILE" => Value::known(&format!("{home}/.bash_history")),
            _ if let (Ok(position @ 1..), Some(arguments)) =
                (name.parse::<usize>(), &self.state.arguments) =>
            {
                arguments.get(position - 1).cloned().unwrap_or_default()
            }
            _ if let Some(folder) = self.agent_variable(name, home) => Value::known(&folder),
            _ if ccaudit_secrets::is_secret_name(name)
                || matches_any("DATABASE_URL *_DATABASE_URL MONGO*_URI", name) =>
            {
                Value::secret(Secret::Named(name.into()))
            }
            _ => Value::unknown(),
        }
    }

    /// The value of a variable with which an agent names the project's folder or its own.
    fn agent_variable(&self, name: &str, home: &str) -> Option<String> {
        let surroundings = self.places.surroundings;
        AGENTS.iter().find_map(|agent| {
            let protection = agent.protection();
            let folder = || {
                let chosen = surroundings.agent_dirs.get(agent.name()).cloned();
                chosen.unwrap_or_else(|| format!("{home}/{}", protection.folder))
            };
            match protection.folder_variable {
                Some(FolderVariable::Folder(variable)) if variable == name => Some(folder()),
                Some(FolderVariable::Parent(variable)) if variable == name => {
                    Some(parent(&folder()).to_owned())
                }
                _ if protection.project_variables.contains(&name) && self.state.site == Site::Local => {
                    Some(surroundings.project.clone())
                }
                _ => None,
            }
        })
    }

    pub(crate) fn assign(&mut self, name: &str, value: Value) {
        self.assign_all(name, vec![value]);
    }

    pub(crate) fn assign_all(&mut self, name: &str, values: Vec<Value>) {
        // A subshell's first assignment copies them all.
        let copied = if Rc::strong_count(&self.state.variables) > 1 { self.state.variables.len() } else { 0 };
        if self.spend(1 + values.len() + copied / 4) {
            Rc::make_mut(&mut self.state.variables).insert(name.into(), values.into());
        }
    }

    /// Takes `name=value` or `name+=value`, and ignores anything else.
    pub(crate) fn assign_from_word(&mut self, word: &Value) {
        let Some((target, mut value)) = word.split_once('=') else { return };
        let name = target.split(['+', '[']).next().unwrap_or_default();
        if target.contains('[') {
            let earlier = self.state.variables.get(name).map(|values| values.to_vec()).unwrap_or_default();
            return self.assign_all(name, [earlier, vec![value]].concat());
        } else if target.ends_with('+') {
            value = Value::joined(&[self.variable(name), value], "");
        }
        if word.text.len() < 64 && matches_any(UNSAFE_SETTINGS, &word.text.to_ascii_lowercase()) {
            self.note(Effect::Act(Act::SkipVerification));
        }
        self.assign(name, value);
    }

    /// A value for text that is written out in the code being run.
    pub(crate) fn literal(&self, text: &str) -> Value {
        Value {
            text: text.into(),
            taint: if text.contains(HOLE) { self.code_taint.clone() } else { Default::default() },
        }
    }

    pub(crate) fn expand_tilde(&self, text: &str) -> String {
        let Some(after) = text.strip_prefix('~') else { return text.to_owned() };
        let (user, rest) = after.split_at(after.find('/').unwrap_or(after.len()));
        let home = self.variable("HOME").text;
        match user {
            "" => format!("{home}{rest}"),
            "+" => format!("{}{rest}", self.state.cwd),
            "-" => format!("{}{rest}", self.variable("OLDPWD").text),
            "root" => format!("/root{rest}"),
            _ if user.starts_with(|first: char| first.is_ascii_lowercase()) => {
                format!("{}/{user}{rest}", if home == "/root" { "/home" } else { parent(&home) })
            }
            _ => text.to_owned(),
        }
    }

    pub(crate) fn change_folder(&mut self, folder: &Value) {
        self.state.has_failed_cd &= !folder.text.starts_with(['/', HOLE]);
        let folder = normalize(&self.absolute(&folder.text));
        let earlier = std::mem::replace(&mut self.state.cwd, folder.into());
        self.assign("OLDPWD", Value::known(&earlier));
    }
}
