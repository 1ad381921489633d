//! An agent as the judge of a check: run without a terminal, able to read and unable to write.

pub(crate) mod credentials;
mod output;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub use output::{Answer, JudgeError, Output, ToolUse};

use crate::{AGENTS, Environment};

/// Set in every judge's environment, so that a ccaudit hook inside the judge does not start another audit.
pub const MARKER_VARIABLE: &str = "CCAUDIT_JUDGE";

/// The sizes that a check's `model` may name, smallest first. Each judge says what they mean to it.
pub const MODEL_ALIASES: [&str; 3] = ["haiku", "sonnet", "opus"];

pub fn judges() -> impl Iterator<Item = &'static dyn Judge> {
    AGENTS.iter().filter_map(|agent| agent.judge())
}

pub fn judge_named(name: &str) -> Option<&'static dyn Judge> {
    judges().find(|judge| judge.info().name == name)
}

/// An agent that can be the judge of a check.
pub trait Judge: Sync {
    fn info(&self) -> &'static JudgeInfo;

    /// Reads the user's settings for this agent that a judge inherits.
    fn configure<'a>(&self, context: JudgeContext<'a>) -> io::Result<Box<dyn ConfiguredJudge + 'a>>;

    /// Parses a finished run's output. `answer_schema` must be the one in its request.
    fn read_output(&self, stdout: &str, stderr: &str, answer_schema: Option<&Value>) -> Output;

    /// The reasons why a judge may fail to log in although the user's own sessions can.
    fn login_problems(&self, _surroundings: JudgeContext) -> Vec<LoginProblem> {
        Vec::new()
    }
}

pub struct LoginProblem {
    /// The problem, as a clause without a full stop.
    pub fact: String,
    /// An instruction without a full stop.
    pub fix: String,
    /// False if something that we cannot see, such as a keychain, may supply the login.
    pub is_certain: bool,
    /// The problem affects only judges that a hook starts.
    pub is_only_in_hooks: bool,
}

impl std::fmt::Debug for dyn Judge {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.info().name)
    }
}

/// Constant facts about an agent as a judge.
pub struct JudgeInfo {
    /// The value of the `judge` setting, and the program's usual name.
    pub name: &'static str,
    /// The name for messages, such as "Claude Code".
    pub title: &'static str,
    /// The setting that starts it, and its line in the manual.
    pub command_setting: (&'static str, &'static str),
    /// The setting that starts it for summaries, if there is a separate one.
    pub summary_setting: Option<(&'static str, &'static str)>,
    /// The system prompt's sentences on which tools to look with.
    pub tool_instructions: &'static str,
    /// The system prompt's sentence on how to hand in the verdict.
    pub answer_instructions: &'static str,
    /// Whether a run reports its cost, which `maxCostUsd` needs.
    pub reports_cost: bool,
}

impl JudgeInfo {
    /// The advice for a user whose judge program is missing.
    pub fn how_to_install(&self) -> String {
        format!("install {}, or set `{}` in ~/.ccaudit/settings.json", self.title, self.command_setting.0)
    }
}

/// Where a judge runs, and how it is started.
#[derive(Clone, Copy)]
pub struct JudgeContext<'a> {
    /// The program and any arguments of the user's own. Never empty.
    pub command: &'a [String],
    /// The folder that the judge runs in.
    pub cwd: &'a Path,
    /// The project's root, then any other folder whose rules bind the run.
    pub projects: &'a [PathBuf],
    pub environment: &'a dyn Environment,
}

/// A judge with its user's settings.
pub trait ConfiguredJudge {
    /// Everything besides the prompt and the command that could change an answer, such as the model behind an
    /// alias.
    fn cache_key(&self, model: &str) -> Vec<String>;

    /// Globs for the absolute paths, in their POSIX form, that a run may not read.
    fn denied_files(&self) -> Vec<String>;

    /// The setting that takes away the tools of this MCP server, as a sentence would name it.
    fn rule_blocking_server(&self, _server: &str) -> Option<String> {
        None
    }

    fn launch(&self, request: &Request, files: &mut dyn PrivateFiles) -> io::Result<Launch>;
}

/// Describes one run of a judge. The prompt is sent separately, on standard input.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The program and any arguments of the user's own. Never empty.
    pub command: &'a [String],
    pub model: &'a str,
    pub system_prompt: &'a str,
    /// The form in which the model must answer. Without one, it answers in prose.
    pub answer_schema: Option<&'a Value>,
    /// Whether it gets tools that read and search files. An agent that reads through its shell then gets that.
    pub reads_files: bool,
    /// Whether it gets a read-only shell.
    pub runs_commands: bool,
    pub server: Option<Server<'a>>,
    /// The program and argument of a hook that is to see each call and its output, where one can be set.
    pub guard: (&'a Path, &'a str),
    /// The guard's `privatePaths`, as absolute globs, for a judge that cannot run that hook.
    pub private_paths: &'a [String],
    /// A folder among the private files that the judge's commands need to read.
    pub tools_dir: &'a Path,
    /// The budget in dollars. The agent checks it after each request, so the last request can go over.
    pub max_cost_usd: Option<f64>,
}

/// An MCP server on standard input and output.
#[derive(Clone, Copy)]
pub struct Server<'a> {
    pub name: &'a str,
    pub program: &'a Path,
    pub arguments: &'a [&'a str],
}

/// An owner-only folder that lasts as long as the run, and that the judge may not read.
pub trait PrivateFiles {
    fn dir(&mut self) -> io::Result<PathBuf>;

    /// A file with this content, whose name ends in `name`.
    fn write(&mut self, name: &str, content: &str) -> io::Result<PathBuf>;
}

/// A command line as data, so that our MCP server can be handed one to run later.
pub struct Launch {
    /// The program and its arguments. Never empty.
    pub words: Vec<String>,
    /// Variables to add to the inherited environment. They may hold a key.
    pub variables: BTreeMap<String, String>,
}

impl Launch {
    pub(crate) fn new(program: &str) -> Self {
        // Without `GIT_OPTIONAL_LOCKS=0`, a judge's `git status` would rewrite the index.
        let variables = [(MARKER_VARIABLE, "1"), ("GIT_OPTIONAL_LOCKS", "0")];
        let variables = variables.map(|(name, value)| (name.to_owned(), value.to_owned())).into();
        Self { words: vec![program.to_owned()], variables }
    }

    pub(crate) fn add(&mut self, words: impl IntoIterator<Item = impl AsRef<str>>) {
        self.words.extend(words.into_iter().map(|word| word.as_ref().to_owned()));
    }

    pub fn command(&self) -> Command {
        let mut command = ccaudit_sys::process::command(&self.words[0]);
        command.args(&self.words[1..]).envs(&self.variables);
        command
    }
}
