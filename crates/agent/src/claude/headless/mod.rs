//! Runs `claude -p` so that it can read and cannot write, whatever the user's settings allow.
//!
//! No settings file is loaded but ours, which allows nothing. Claude Code then runs only the shell commands
//! that it knows to be read-only, and `dontAsk` refuses the rest.

mod output;

use std::path::Path;
use std::process::Command;

use ccaudit_sys::files::posix_form;
use serde_json::{Value, json};

pub use output::{Answer, Fault, Look, Output};

use crate::claude::settings::{Inherited, Scopes, read_rule};

/// Set for every run of ours, so that a ccaudit started below it knows to stay out.
pub const MARKER_VARIABLE: &str = "CCAUDIT_JUDGE";

const MAX_TURNS: &str = "100";

const ENVIRONMENT: [(&str, &str); 5] = [
    (MARKER_VARIABLE, "1"),
    // Otherwise `@path` in a prompt pulls in that file, from anywhere.
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1"),
    // By default a bad key takes three minutes to report.
    ("CLAUDE_CODE_MAX_RETRIES", "2"),
    // Otherwise `git status` rewrites the index.
    ("GIT_OPTIONAL_LOCKS", "0"),
];

/// Flags in the user's own command that would undo ours, and whether each takes values.
const OVERRULED_FLAGS: [(&str, bool); 8] = [
    ("--settings", true),
    ("--dangerously-skip-permissions", false),
    ("--allow-dangerously-skip-permissions", false),
    ("--allowedTools", true),
    ("--allowed-tools", true),
    ("--tools", true),
    ("--permission-mode", true),
    ("--permission-prompt-tool", true),
];

const CREDENTIALS_IN_HOME: &str = ".ssh/** .aws/** .azure/** .gnupg/** .kube/** .docker/config.json \
    .config/gcloud/** .config/gh/** .cargo/credentials* .claude.json .claude/.credentials.json .vault-token";

const CREDENTIALS_ANYWHERE: &str = ".env .env.local .env.*.local .env.dev .env.development .env.test \
    .env.staging .env.prod .env.production .envrc .netrc .npmrc .pypirc .pgpass .git-credentials \
    .credentials.json credentials.json .aws/credentials .ssh/** .claude/settings.local.json id_rsa id_dsa \
    id_ecdsa id_ed25519 *.pem *.key *.p12 *.pfx *.jks *.keystore *.tfstate";

/// The content of the settings file for a run that may also read the projects in `scopes`. The `guard`
/// program and its argument see each call and its output.
pub fn settings(inherited: &Inherited, scopes: &Scopes, private_dir: &Path, guard: (&Path, &str)) -> Value {
    let mut deny = deny_rules(inherited);
    deny.extend(scopes.config_dir.iter().map(|folder| read_rule(folder, "*.json")));
    deny.push(read_rule(private_dir, "**"));

    let mut env = inherited.env.clone();
    env.extend(ENVIRONMENT.map(|(name, value)| (name.to_owned(), value.into())));
    let readable: Vec<_> = scopes.projects.iter().map(|folder| folder.to_string_lossy()).collect();

    let mut settings = Value::Object(inherited.login.clone());
    let hook = json!({ "type": "command", "command": guard.0.to_string_lossy(), "args": [guard.1], "onFailure": "block" });
    settings["hooks"] = json!({ "PreToolUse": [{ "hooks": [hook] }], "PostToolUse": [{ "hooks": [hook] }] });
    settings["env"] = env.into();
    settings["permissions"] = json!({ "deny": deny, "additionalDirectories": readable });
    settings
}

fn deny_rules(inherited: &Inherited) -> Vec<String> {
    let in_home = CREDENTIALS_IN_HOME.split(' ').map(|path| format!("Read(~/{path})"));
    let anywhere = CREDENTIALS_ANYWHERE.split(' ').map(|name| format!("Read(//**/{name})"));
    inherited.deny.iter().cloned().chain(in_home).chain(anywhere).collect()
}

/// Globs for the absolute paths, in their POSIX form, that a run may not read.
pub fn denied_files(inherited: &Inherited, home: Option<&Path>) -> Vec<String> {
    let glob = |rule: String| match rule.strip_prefix("Read(").and_then(|rest| rest.strip_suffix(')')) {
        Some(path) if path.starts_with("~/") => {
            Some(format!("{}{}", posix_form(&home?.to_string_lossy()), &path[1..]))
        }
        Some(path) => path.starts_with("//").then(|| path[1..].to_owned()),
        None => (rule == "Read").then(|| "**".to_owned()),
    };
    deny_rules(inherited).into_iter().filter_map(glob).collect()
}

/// The content of a file that offers one stdio MCP server.
pub fn mcp_config(server: &str, program: &Path, arguments: &[&str]) -> Value {
    json!({ "mcpServers": { server: { "type": "stdio", "command": program.to_string_lossy(), "args": arguments } } })
}

/// One run; its prompt goes on standard input.
pub struct Request<'a> {
    /// The program and any arguments of the user's own. Never empty.
    pub command: &'a [String],
    pub model: &'a str,
    pub system_prompt: &'a str,
    pub settings_file: &'a Path,
    /// With a schema the model may look around, and must answer in that form. Without, it has no tools.
    pub answer_schema: Option<&'a Value>,
    /// The name of an MCP server and the file that offers it.
    pub server: Option<(&'a str, &'a Path)>,
    /// It is checked after each request, so the last one can go over.
    pub max_cost_usd: Option<f64>,
}

impl Request<'_> {
    pub fn command(&self) -> Command {
        let mut command = ccaudit_sys::process::command(&self.command[0]);
        // A batch file such as `claude.cmd` takes no line break in an argument.
        let system_prompt = self.system_prompt.replace('\n', " ");
        command
            .args(without_overruled_flags(&self.command[1..]))
            .args([
                "-p",
                "--model",
                self.model,
                "--output-format",
                "stream-json",
                "--verbose",
                "--system-prompt",
                &system_prompt,
            ])
            .args(["--permission-mode", "dontAsk", "--setting-sources", "", "--settings"])
            .arg(self.settings_file)
            .args(["--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"])
            .args(["--max-turns", MAX_TURNS])
            .envs(ENVIRONMENT);
        match self.answer_schema {
            Some(schema) => {
                command.args(["--tools", "Read,Glob,Grep,Bash", "--json-schema", &schema.to_string()])
            }
            None => command.args(["--tools", ""]),
        };
        if let Some(dollars) = self.max_cost_usd {
            command.args(["--max-budget-usd", &dollars.to_string()]);
        }
        if let Some((name, file)) = self.server {
            command.arg("--mcp-config").arg(file).args(["--allowedTools", &format!("mcp__{name}")]);
        }
        command
    }
}

fn without_overruled_flags(arguments: &[String]) -> impl Iterator<Item = &String> {
    let mut in_values = false;
    arguments.iter().filter(move |argument| {
        if !argument.starts_with('-') {
            return !in_values;
        }
        let flag = argument.split('=').next().unwrap_or_default();
        let overruled = OVERRULED_FLAGS.iter().find(|(name, _)| *name == flag);
        in_values = overruled.is_some_and(|(_, takes_values)| *takes_values);
        overruled.is_none()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_own_flags_cannot_grant_rights() {
        let typed =
            "--allowedTools Bash Edit --debug api --dangerously-skip-permissions --permission-mode=auto -x";
        let arguments: Vec<String> = typed.split(' ').map(str::to_owned).collect();
        assert_eq!(without_overruled_flags(&arguments).collect::<Vec<_>>(), ["--debug", "api", "-x"]);
    }
}
