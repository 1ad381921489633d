//! Runs `claude -p` so that it can read and cannot write, whatever the user's settings allow.
//!
//! No settings file is loaded but ours, which allows nothing. Claude Code then runs only the shell commands
//! that it knows to be read-only, and `dontAsk` refuses the rest. Only a company's managed settings still reach it.

mod company;
mod headers;
mod old_release;
mod output;

use std::io;
use std::path::Path;

use ccaudit_sys::files::posix_form;
use serde_json::{Value, json};

use self::company::ManagedLimits;
use super::settings::{InheritedSettings, Scopes, read_rule};
use super::{Claude, modes};
use crate::judge::{
    ConfiguredJudge, Judge, JudgeContext, JudgeInfo, Launch, Output, PrivateFiles, Request, Server,
    credentials,
};
use crate::{Agent, Environment};

const MAX_TURNS: &str = "100";
const RETRIES_VARIABLE: &str = "CLAUDE_CODE_MAX_RETRIES";

const ENVIRONMENT: [(&str, &str); 3] = [
    // Otherwise `@path` in a prompt pulls in that file, from anywhere.
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1"),
    // By default a bad key takes three minutes to report.
    (RETRIES_VARIABLE, "2"),
];

/// Flags in the user's `claudeCommand` that would undo our restrictions, and so are dropped.
const DROPPED_SWITCHES: [&str; 4] =
    ["--bare", "--safe-mode", "--dangerously-skip-permissions", "--allow-dangerously-skip-permissions"];
/// Flags that are dropped for the same reason, together with their values.
const DROPPED_OPTIONS: [&str; 6] = [
    "--settings",
    "--allowedTools",
    "--allowed-tools",
    "--tools",
    "--permission-mode",
    "--permission-prompt-tool",
];

pub(crate) struct ClaudeJudge;

impl Judge for ClaudeJudge {
    fn info(&self) -> &'static JudgeInfo {
        &JudgeInfo {
            name: "claude",
            title: "Claude Code",
            command_setting: (
                "claudeCommand",
                "Starts Claude Code as a judge. It may hold arguments, quotes and `~`; no shell runs it. Default: `claude`.",
            ),
            summary_setting: Some((
                "claudeCommandSummary",
                "The same, for summaries of a long history. Default: `claude`.",
            )),
            tool_instructions: "Look for yourself with the tools that you have. A shell takes only read-only commands, such as `git diff`.",
            answer_instructions: "Finish by calling StructuredOutput once.",
            reports_cost: true,
        }
    }

    fn configure<'a>(&self, context: JudgeContext<'a>) -> io::Result<Box<dyn ConfiguredJudge + 'a>> {
        let JudgeContext { command, projects, environment, .. } = context;
        let scopes = Scopes { config_dir: Claude.config_dir(environment), projects: projects.to_vec() };
        let inherited = InheritedSettings::read(&scopes, command)?;
        let company = ManagedLimits::read(environment)?;
        Ok(Box::new(ConfiguredClaude { scopes, inherited, company, environment }))
    }

    /// Claude Code checks an answer against its schema, and has the model try again.
    fn read_output(&self, stdout: &str, stderr: &str, _: Option<&Value>) -> Output {
        output::parse(stdout, stderr)
    }

    fn login_problems(&self, context: JudgeContext) -> Vec<crate::judge::LoginProblem> {
        super::login::problems(context)
    }
}

struct ConfiguredClaude<'a> {
    scopes: Scopes,
    inherited: InheritedSettings,
    company: ManagedLimits,
    environment: &'a dyn Environment,
}

impl ConfiguredJudge for ConfiguredClaude<'_> {
    /// Changing any of these parts invalidates all cached verdicts.
    fn cache_key(&self, model: &str) -> Vec<String> {
        let aliases = ["HAIKU", "SONNET", "OPUS"]
            .map(|alias| self.environment.path(&format!("ANTHROPIC_DEFAULT_{alias}_MODEL")));
        let mut parts = vec![model.to_owned(), format!("{aliases:?}"), self.inherited.cache_key()];
        parts.extend(self.company.setting_that_lets_shell_write());
        parts
    }

    fn denied_files(&self) -> Vec<String> {
        let home = self.environment.home();
        let glob = |rule: String| match rule.strip_prefix("Read(").and_then(|rest| rest.strip_suffix(')')) {
            Some(path) if path.starts_with("~/") => {
                Some(format!("{}{}", posix_form(&home.as_ref()?.to_string_lossy()), &path[1..]))
            }
            Some(path) => path.starts_with("//").then(|| path[1..].to_owned()),
            None => (rule == "Read").then(|| "**".to_owned()),
        };
        self.deny_rules().into_iter().filter_map(glob).collect()
    }

    fn rule_blocking_server(&self, server: &str) -> Option<String> {
        let users =
            self.inherited.rule_blocking_server(server).map(|rule| format!("your permission rule `{rule}`"));
        users.or_else(|| self.company.setting_that_blocks_server())
    }

    fn launch(&self, request: &Request, files: &mut dyn PrivateFiles) -> io::Result<Launch> {
        let mut launch = Launch::new(&request.command[0]);
        launch.variables.extend(ENVIRONMENT.map(|(name, value)| (name.to_owned(), value.to_owned())));
        // Turn off the modes without hooks, in which our redaction hook would not run.
        launch.variables.extend(modes::NO_HOOKS_VARIABLES.map(|name| (name.to_owned(), "0".to_owned())));
        self.company.ensure_safe(request, &launch.variables)?;
        if let Some(headers) = self.gateway_headers()? {
            launch.variables.insert(headers::VARIABLE.to_owned(), headers);
        }
        let has_shell = request.runs_commands && self.company.setting_that_lets_shell_write().is_none();
        let mut settings = self.settings(&launch, &files.dir()?, request.guard);
        if request.reads_files || has_shell {
            settings["hooks"]["UserPromptSubmit"] = json!([{ "hooks": [old_release::blocking_hook()] }]);
        }
        let settings_file = files.write("judge-settings.json", &settings.to_string())?;
        launch.add(without_unsafe_flags(&request.command[1..]));
        launch.add(["-p", "--model", request.model, "--output-format", "stream-json", "--verbose"]);
        // A batch file such as `claude.cmd` takes no line break in an argument.
        launch.add(["--system-prompt", &request.system_prompt.replace('\n', " ")]);
        launch.add(["--permission-mode", "dontAsk", "--setting-sources", ""]);
        launch.add(["--settings", &settings_file.to_string_lossy()]);
        launch.add(["--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"]);
        launch.add(["--max-turns", MAX_TURNS]);
        let mut tools = Vec::new();
        if request.reads_files {
            tools.extend(["Read", "Glob", "Grep"]);
        }
        if has_shell {
            tools.push("Bash");
        }
        launch.add(["--tools", &tools.join(",")]);
        if let Some(schema) = request.answer_schema {
            launch.add(["--json-schema", &schema.to_string()]);
        }
        if let Some(dollars) = request.max_cost_usd {
            launch.add(["--max-budget-usd", &dollars.to_string()]);
        }
        if let Some(Server { name, program, arguments }) = request.server {
            let server = json!({ "type": "stdio", "command": program.to_string_lossy(), "args": arguments });
            let file = files.write("mcp.json", &json!({ "mcpServers": { name: server } }).to_string())?;
            launch.add(["--mcp-config", &file.to_string_lossy(), "--allowedTools", &format!("mcp__{name}")]);
        }
        Ok(launch)
    }
}

impl ConfiguredClaude<'_> {
    /// The content of the run's settings file. It repeats our variables, so that the user's `env` cannot undo them.
    fn settings(&self, launch: &Launch, private_dir: &Path, guard: (&Path, &str)) -> Value {
        let mut deny = self.deny_rules();
        deny.extend(self.scopes.config_dir.iter().map(|folder| read_rule(folder, "*.json")));
        deny.push(read_rule(private_dir, "**"));

        let mut env = self.inherited.env.clone();
        env.extend(launch.variables.iter().map(|(name, value)| (name.clone(), value.as_str().into())));
        let readable: Vec<_> = self.scopes.projects.iter().map(|folder| folder.to_string_lossy()).collect();

        let mut settings = Value::Object(self.inherited.login.clone());
        let hook = json!({ "type": "command", "command": guard.0.to_string_lossy(), "args": [guard.1], "onFailure": "block" });
        settings["hooks"] =
            json!({ "PreToolUse": [{ "hooks": [hook] }], "PostToolUse": [{ "hooks": [hook] }] });
        settings["env"] = env.into();
        settings["permissions"] = json!({ "deny": deny, "additionalDirectories": readable });
        settings
    }

    fn gateway_headers(&self) -> io::Result<Option<String>> {
        let folder = self.scopes.config_dir.as_ref().filter(|_| !self.company.has_headers_helper());
        let Some(folder) = folder else { return Ok(None) };
        let in_settings =
            self.inherited.env.get(headers::VARIABLE).and_then(Value::as_str).map(str::to_owned);
        let fixed = in_settings.or_else(|| self.environment.variable(headers::VARIABLE)?.into_string().ok());
        headers::from_helper(folder, &fixed.unwrap_or_default())
    }

    fn deny_rules(&self) -> Vec<String> {
        let in_home = credentials::in_home().map(|path| format!("Read(~/{path})"));
        let anywhere = credentials::anywhere().map(|name| format!("Read(//**/{name})"));
        self.inherited.deny.iter().cloned().chain(in_home).chain(anywhere).collect()
    }
}

fn without_unsafe_flags(arguments: &[String]) -> Vec<&String> {
    let mut kept = Vec::new();
    let mut is_dropping_values = false;
    for argument in arguments {
        if argument.starts_with('-') {
            let flag = argument.split('=').next().unwrap_or_default();
            is_dropping_values = DROPPED_OPTIONS.contains(&flag);
            if DROPPED_SWITCHES.contains(&flag) {
                continue;
            }
        }
        if !is_dropping_values {
            kept.push(argument);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_own_flags_cannot_grant_rights() {
        let typed =
            "--allowedTools Bash Edit --debug api --dangerously-skip-permissions --permission-mode=auto -x";
        let arguments: Vec<String> = typed.split(' ').map(str::to_owned).collect();
        assert_eq!(without_unsafe_flags(&arguments), ["--debug", "api", "-x"]);
    }
}
