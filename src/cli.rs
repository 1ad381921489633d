//! What can be typed.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use clap_complete::ArgValueCandidates;

use crate::commands::completion;

/// Holds Claude Code to account
#[derive(Parser)]
#[command(name = "ccaudit", version, max_term_width = 100, arg_required_else_help = true)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,

    /// Be the guard: read one Claude Code hook event on stdin, and answer it
    #[arg(long)]
    pub(crate) hook_mode: bool,

    /// Print debug output on stderr
    #[arg(short, long, global = true)]
    pub(crate) verbose: bool,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run an audit's checks
    #[command(after_help = "\
Examples:
  ccaudit run security                         run the checks in .ccaudit/audits/security/
  ccaudit run security --changed=origin/main   only on what this branch has changed
  ccaudit run conduct --session latest         on your last Claude Code session here

Exits 0 when nothing failed, and 1 on a failure or an error. As a hook it exits 0 and answers in JSON.")]
    Run(RunArguments),

    /// Show each audit and its checks
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },

    /// Write two starter audits, `security` and `conduct`. Nothing is overwritten
    Init,

    /// Try an audit's checks on the example projects beside them
    #[command(after_help = "\
An example is a folder tests/CHECK/pass-NAME/ or fail-NAME/, with a transcript.jsonl if the check needs one.

Example:
  ccaudit test security --repeat 5   also show how often each judge agrees with itself")]
    Test(TestArguments),

    /// Accept today's findings, so that only new ones fail
    #[command(
        after_help = "Example:\n  ccaudit baseline security   writes .ccaudit/audits/security/baseline.json"
    )]
    Baseline {
        /// The name of a folder in .ccaudit/audits/
        #[arg(value_name = "NAME", value_parser = audit_name, add = ArgValueCandidates::new(completion::audit_names))]
        audit: String,
    },

    /// Try the guard, and tune it
    #[command(subcommand)]
    Guard(GuardCommand),

    /// Look after the trail
    #[command(subcommand)]
    Trail(TrailCommand),

    /// The same as `trail compact`
    Compact(CompactArguments),

    /// Set up the guard and the trail for you, or an audit for a project
    #[command(after_help = "\
Examples:
  ccaudit install                    the guard and the trail, in ~/.claude/settings.json
  ccaudit install --audit security   run that audit at every Stop, in this project's settings")]
    Install(InstallArguments),

    /// Remove what `install` added, and keep all data
    Uninstall {
        /// Remove only this audit's hooks from the project's settings
        #[arg(long, value_name = "NAME", value_parser = audit_name, add = ArgValueCandidates::new(completion::audit_names))]
        audit: Option<String>,
    },

    /// Check that everything works, and say how to mend what does not
    Status,

    /// Be the guard and the trail: read one Claude Code hook event on stdin, and answer it
    Hook {
        /// Only record
        #[arg(long)]
        no_guard: bool,
    },

    /// Print the script that sets up tab completion
    #[command(after_help = "\
Add the line for your shell to its start-up file:
  bash        source <(ccaudit completion bash)
  zsh         source <(ccaudit completion zsh)    # after compinit
  fish        ccaudit completion fish | source
  powershell  ccaudit completion powershell | Out-String | Invoke-Expression")]
    Completion {
        #[arg(ignore_case = true)]
        shell: Shell,
    },

    /// Serve a session's transcript to a judge
    #[command(hide = true)]
    Mcp { config: PathBuf },
}

#[derive(Subcommand)]
pub(crate) enum GuardCommand {
    /// Show what a command would do, and the guard's verdict. It is not run
    #[command(after_help = "Example:\n  ccaudit guard explain 'git reset --hard'")]
    Explain {
        /// A line of bash, in quotes
        command: String,
    },

    /// Turn a rule off in your own settings
    #[command(after_help = "Example:\n  ccaudit guard allow sudo --here")]
    Allow {
        /// The id in brackets in the guard's message
        #[arg(add = ArgValueCandidates::new(completion::rule_ids))]
        rule: String,

        /// Only in the current project
        #[arg(long)]
        here: bool,
    },

    /// List the rules, and how each is answered here
    Rules,

    /// Look for secrets and dangerous content in files
    #[command(
        after_help = "Skips what git ignores. Prints `file:line: message`, and exits 1 on any finding."
    )]
    Scan {
        /// Files and folders [default: the current folder]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
}

#[derive(Subcommand)]
pub(crate) enum TrailCommand {
    /// Roll loose entries into zip archives
    Compact(CompactArguments),
}

#[derive(Args)]
pub(crate) struct CompactArguments {
    /// Keep newer entries loose, as in `30d` or `12h`
    #[arg(long, value_name = "AGE", value_parser = ccaudit_trail::parse_age)]
    pub(crate) older_than: Option<Duration>,

    /// Started by a hook, with nobody to read an error
    #[arg(long, hide = true)]
    pub(crate) unattended: bool,
}

#[derive(Args)]
pub(crate) struct InstallArguments {
    /// The trail's folder [default: the one in use, or ~/.claude/audit-trail]
    #[arg(long, value_name = "DIR", conflicts_with = "no_trail")]
    pub(crate) dest: Option<PathBuf>,

    /// Leave the guard out
    #[arg(long, conflicts_with = "no_trail")]
    pub(crate) no_guard: bool,

    /// Leave the trail out
    #[arg(long)]
    pub(crate) no_trail: bool,

    /// Refuse tool calls when the guard cannot run
    #[arg(long, conflicts_with = "no_guard")]
    pub(crate) fail_closed: bool,

    /// Add only this audit, to the project's .claude/settings.json
    #[arg(long, value_name = "NAME", value_parser = audit_name, add = ArgValueCandidates::new(completion::audit_names))]
    #[arg(conflicts_with_all = ["dest", "no_guard", "no_trail", "fail_closed"])]
    pub(crate) audit: Option<String>,

    /// When the audit runs [default: Stop]
    #[arg(long, value_name = "EVENT", requires = "audit", ignore_case = true, value_parser = ccaudit_claude::AUDIT_EVENTS)]
    pub(crate) on: Option<String>,

    /// Show what would change, and change nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
}

#[derive(Args)]
pub(crate) struct RunArguments {
    /// The name of a folder in .ccaudit/audits/
    #[arg(value_name = "NAME", value_parser = audit_name, add = ArgValueCandidates::new(completion::audit_names))]
    pub(crate) audit: String,

    /// How to report [default: hook when stdin holds a hook event, interactive on a terminal, else plain]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub(crate) output: Option<Format>,

    /// End within this time, and report unfinished checks as errors [default as a hook: Claude Code's
    /// default timeout for the event]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub(crate) deadline: Option<Duration>,

    /// Audit only what differs from HEAD or, with REF, from where HEAD parted from it
    #[arg(long, value_name = "REF", require_equals = true)]
    pub(crate) changed: Option<Option<String>>,

    /// Run only this check and its prerequisites. May be repeated
    #[arg(long, value_name = "NAME")]
    pub(crate) check: Vec<String>,

    /// Show what would run or be skipped, and why
    #[arg(long, conflicts_with = "output")]
    pub(crate) dry_run: bool,

    /// Ask every judge afresh
    #[arg(long)]
    pub(crate) no_cache: bool,

    /// Audit this Claude Code session: its id, or `latest` for the project's last one
    #[arg(long, value_name = "ID", conflicts_with = "transcript")]
    pub(crate) session: Option<String>,

    /// Audit the session in this transcript
    #[arg(long, value_name = "FILE")]
    pub(crate) transcript: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct TestArguments {
    /// The name of a folder in .ccaudit/audits/
    #[arg(value_name = "NAME", value_parser = audit_name, add = ArgValueCandidates::new(completion::audit_names))]
    pub(crate) audit: String,

    /// Try only this check
    #[arg(long, value_name = "NAME")]
    pub(crate) check: Option<String>,

    /// Ask each judge this many times about each example
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub(crate) repeat: u16,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    Interactive,
    Plain,
    Hook,
    Json,
    Sarif,
    Junit,
    Github,
}

impl Format {
    pub(crate) fn for_stdout() -> Self {
        let has_screen = std::io::stdout().is_terminal() && !crate::environment::is_dumb_terminal();
        if has_screen { Self::Interactive } else { Self::Plain }
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Shell {
    Bash,
    Zsh,
    Fish,
    Powershell,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above zero")
}

/// A shell completes a folder's name with a slash.
fn audit_name(text: &str) -> Result<String, std::convert::Infallible> {
    Ok(text.trim_end_matches(['/', '\\']).to_owned())
}
