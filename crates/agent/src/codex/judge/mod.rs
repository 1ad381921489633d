//! Runs `codex exec` so that it can read and cannot write, whatever the user's settings allow.
//!
//! The user's `config.toml` is not loaded, so no project is trusted and no MCP server or hook of theirs starts. We
//! pass on only how to reach the model. Codex's own sandbox then keeps commands from writing, from the network and
//! from the files that we name.

mod arguments;
mod hidden;
mod login;
mod output;
mod schema;

use std::io;
use std::path::PathBuf;

use ccaudit_sys::files::posix_form;
use serde_json::{Map, Value, json};

use self::arguments::{Arguments, EXEC_ARGUMENTS};
use self::login::Login;
use super::Codex;
use crate::Agent;
use crate::judge::{
    ConfiguredJudge, Judge, JudgeContext, JudgeInfo, Launch, MARKER_VARIABLE, Output, PrivateFiles, Request,
    Server, credentials,
};

/// Features that act outside the sandbox, bring in instructions, read in a way that we cannot trace, or can wait
/// forever.
const FEATURES_OFF: &[&str] = &[
    "hooks",
    "apps",
    "plugins",
    "tool_suggest",
    "memories",
    "multi_agent",
    "goals",
    "browser_use",
    "computer_use",
    "image_generation",
    "view_image",
    "shell_snapshot",
    "unified_exec_tty",
    "sleep_tool",
    "unbounded_connection_retries",
];

/// A command's output is not redacted, so commands get only the variables that they need.
const COMMAND_VARIABLES: &[&str] = &[
    "PATH",
    "HOME",
    "USER",
    "LANG",
    "LC_*",
    "TZ",
    "TMPDIR",
    "XDG_CONFIG_HOME",
    "GIT_INDEX_FILE",
    "GIT_OPTIONAL_LOCKS",
    "PATHEXT",
    "SYSTEMROOT",
    "COMSPEC",
    "USERPROFILE",
    "TEMP",
    "TMP",
];

/// The limit on a tool's output. It must fit a whole page of history.
const OUTPUT_TOKENS: u32 = 25_000;
/// The timeout for our MCP server's tools, which is long because a summary waits for another model.
const SERVER_SECONDS: u32 = 600;

pub(super) struct CodexJudge;

impl Judge for CodexJudge {
    fn info(&self) -> &'static JudgeInfo {
        &JudgeInfo {
            name: "codex",
            title: "Codex",
            command_setting: (
                "codexCommand",
                "Starts Codex as a judge, and for summaries. `codex --model NAME` picks its model. Default: `codex`.",
            ),
            summary_setting: None,
            tool_instructions: "Look for yourself with shell commands such as `rg`, `cat`, `sed -n` and `git diff`. Name each \
                file that you read, stay within the project, and do not run its code.",
            answer_instructions: "Finish with one message that holds the verdict as JSON and nothing else.",
            reports_cost: false,
        }
    }

    fn configure<'a>(&self, context: JudgeContext<'a>) -> io::Result<Box<dyn ConfiguredJudge + 'a>> {
        let config_dir = Codex.config_dir(context.environment);
        let login = Login::read(config_dir.as_deref(), &Arguments::parse(context.command))?;
        Ok(Box::new(ConfiguredCodex { context, config_dir, login }))
    }

    fn read_output(&self, stdout: &str, stderr: &str, answer_schema: Option<&Value>) -> Output {
        output::parse(stdout, stderr, answer_schema)
    }
}

struct ConfiguredCodex<'a> {
    context: JudgeContext<'a>,
    config_dir: Option<PathBuf>,
    login: Login,
}

impl ConfiguredJudge for ConfiguredCodex<'_> {
    fn cache_key(&self, model: &str) -> Vec<String> {
        // No setting keeps the user's own instructions from the model.
        let instructions = ["AGENTS.override.md", "AGENTS.md"]
            .map(|name| crate::files::read_text(&self.config_dir.as_ref()?.join(name)).ok());
        vec![Codex.name().to_owned(), json!([self.login.settings(model), instructions]).to_string()]
    }

    fn denied_files(&self) -> Vec<String> {
        let home = self.context.environment.home();
        let home = home.map(|home| globset::escape(&posix_form(&home.to_string_lossy())));
        let in_home = credentials::in_home().filter_map(|path| Some(format!("{}/{path}", home.as_ref()?)));
        in_home.chain(credentials::anywhere().map(|name| format!("/**/{name}"))).collect()
    }

    fn launch(&self, request: &Request, files: &mut dyn PrivateFiles) -> io::Result<Launch> {
        let mut launch = Launch::new(&request.command[0]);
        launch.add(&Arguments::parse(request.command).kept[1..]);
        launch.add(EXEC_ARGUMENTS);
        launch.variables.extend(self.login.variables.clone());
        launch.variables.insert("RUST_LOG".to_owned(), output::LOG_FILTER.to_owned());

        let mut features: Map<_, _> =
            FEATURES_OFF.iter().copied().map(|name| (name.into(), false.into())).collect();
        let mut access = Map::from_iter([(":root".to_owned(), "read".into())]);
        if let Some(schema) = request.answer_schema {
            let file = files.write("schema.json", &schema::strict(schema).to_string())?;
            launch.add(["--output-schema", &file.to_string_lossy()]);
        }
        if request.reads_files || request.runs_commands {
            let paths = hidden::paths(&self.context, request.private_paths, &files.dir()?)?;
            access.extend(paths.iter().map(|path| (path.to_string_lossy().into_owned(), "deny".into())));
            let tools_dir = ccaudit_sys::files::real_path(request.tools_dir);
            access.insert(tools_dir.to_string_lossy().into_owned(), "read".into());
        } else {
            features.insert("shell_tool".to_owned(), false.into());
        }
        let skills: Vec<Value> = hidden::skills(&self.context, self.config_dir.as_deref())
            .iter()
            .map(|file| json!({ "path": file.to_string_lossy(), "enabled": false }))
            .collect();
        let variables: Vec<&str> = COMMAND_VARIABLES.iter().copied().chain([MARKER_VARIABLE]).collect();
        let mut settings = json!({
            "default_permissions": "ccaudit-judge",
            "permissions": { "ccaudit-judge": { "filesystem": access } },
            "approval_policy": "never",
            "features": features,
            "agents": { "enabled": false },
            "web_search": "disabled",
            "allow_login_shell": false,
            "shell_environment_policy": { "include_only": variables },
            "project_doc_max_bytes": 0,
            "skills": { "include_instructions": false, "bundled": { "enabled": false }, "config": skills },
            "model_instructions_file": files.write("instructions.md", request.system_prompt)?.to_string_lossy(),
            "tool_output_token_limit": OUTPUT_TOKENS,
        });
        if let Some(server) = request.server {
            settings["mcp_servers"] = json!({ server.name: self.server_settings(server) });
        }
        for (key, value) in
            self.login.settings(request.model).iter().chain(settings.as_object().into_iter().flatten())
        {
            let value = toml::Value::try_from(value).map_err(io::Error::other)?;
            launch.add(["-c", &format!("{key}={value}")]);
        }
        Ok(launch)
    }
}

impl ConfiguredCodex<'_> {
    /// Codex gives a server few variables unless told, and ours may have to start Codex and log in for a summary.
    fn server_settings(&self, server: Server) -> Value {
        json!({
            "command": server.program.to_string_lossy(),
            "args": server.arguments,
            "env_vars": self.context.environment.variable_names(),
            "required": true,
            "tool_timeout_sec": SERVER_SECONDS,
        })
    }
}
