//! Finds logins that work in a session but not in a judge.

use super::Claude;
use super::managed::ManagedSettings;
use super::settings::{InheritedSettings, Scopes};
use crate::Agent;
use crate::judge::{JudgeContext, LoginProblem};

const TOKEN: &str = "CLAUDE_CODE_OAUTH_TOKEN";
/// With this variable set, Claude Code also hides the API keys below from its hooks.
const SCRUB: &str = "CLAUDE_CODE_SUBPROCESS_ENV_SCRUB";
const KEYS: [&str; 2] = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"];
/// Variables that select a cloud provider, which has a login of its own.
const CLOUDS: [&str; 3] = ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"];
const HEADERS: &str = "ANTHROPIC_CUSTOM_HEADERS";
const HEADERS_HELPER: &str = "customHeadersHelper";

/// Added to every login failure, because a hook cannot tell whether a variable was hidden from it.
pub(super) const ADVICE: &str = "Claude Code keeps `CLAUDE_CODE_OAUTH_TOKEN` from its hooks, and an API key too \
    under `CLAUDE_CODE_SUBPROCESS_ENV_SCRUB`. If you log in that way, put the variable under `env` in \
    ~/.claude/settings.json";

pub(super) fn problems(context: JudgeContext) -> Vec<LoginProblem> {
    let JudgeContext { command, projects, environment, .. } = context;
    let Some(config_dir) = Claude.config_dir(environment) else { return Vec::new() };
    let scopes = Scopes { config_dir: Some(config_dir.clone()), projects: projects.to_vec() };
    // A file that cannot be read is reported elsewhere.
    let inherited = InheritedSettings::read(&scopes, command).unwrap_or_default();
    let managed = ManagedSettings::read().unwrap_or_default();
    let in_settings =
        |name: &str| inherited.env.contains_key(name) || managed.value(&format!("/env/{name}")).is_some();
    let in_shell = |name: &str| environment.variable(name).is_some();
    let is_on = |name: &str| {
        let in_file = inherited.env.get(name).and_then(|value| value.as_str()).map(Into::into);
        in_file.or_else(|| environment.variable(name)).is_some_and(|value| value != "0" && value != "false")
    };
    // A custom `claudeCommand` may supply its own login.
    let is_plain_command = command == ["claude"];
    let user_file = config_dir.join("settings.json");

    let mut problems = Vec::new();
    let shell_key = KEYS.into_iter().find(|key| in_shell(key));
    let has_other_login = KEYS.into_iter().chain([TOKEN]).any(in_settings)
        || shell_key.is_some() && !is_on(SCRUB)
        || CLOUDS.into_iter().any(|name| is_on(name) || in_settings(name))
        || inherited.login.contains_key("apiKeyHelper")
        || managed.value("/apiKeyHelper").is_some()
        || config_dir.join(".credentials.json").exists();
    if !has_other_login && let Some(variable) = shell_key.or(in_shell(TOKEN).then_some(TOKEN)) {
        let condition = if variable == TOKEN { String::new() } else { format!(" under `{SCRUB}`") };
        problems.push(LoginProblem {
            fact: format!(
                "Claude Code keeps `{variable}` from its hooks{condition}, and no other login was found, so a \
                 judge that a hook starts is not logged in"
            ),
            fix: format!("put the variable under `env` in {}, or run `claude auth login`", user_file.display()),
            // On macOS the login may be in the keychain, where we cannot see it.
            is_certain: is_plain_command && !cfg!(target_os = "macos"),
            is_only_in_hooks: true,
        });
    }
    let users = Scopes { config_dir: Some(config_dir), projects: Vec::new() };
    let has_helper = InheritedSettings::read(&users, &[]).is_ok_and(|users| users.headers_helper.is_some());
    if let Some((_, file)) = managed.value(&format!("/env/{HEADERS}"))
        && has_helper
        && managed.value(&format!("/{HEADERS_HELPER}")).is_none()
    {
        problems.push(LoginProblem {
            fact: format!(
                "`env.{HEADERS}` in {} keeps the headers of your `{HEADERS_HELPER}` from a judge",
                file.display()
            ),
            fix: format!("ask your administrator to set `{HEADERS_HELPER}` there too"),
            is_certain: true,
            is_only_in_hooks: false,
        });
    }
    problems
}
