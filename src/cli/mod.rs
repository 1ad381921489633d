//! The command line. The doc comments here are the text of `--help`, and `docs/commands.md` is generated from them.

mod agent;
mod audit;
mod candidates;
mod guard;
mod install;
mod review;
mod time_span;
mod trail;
mod undo;

use std::path::PathBuf;

use ccaudit_agent::Agent;
use clap::{Parser, Subcommand, ValueEnum};
use clap_complete::ArgValueCandidates;

pub(crate) use agent::HookAgent;
pub(crate) use audit::{RunArguments, TestArguments};
pub(crate) use guard::GuardCommand;
pub(crate) use install::InstallArguments;
pub(crate) use review::{ReviewArguments, ReviewFormat};
pub(crate) use trail::{CompactArguments, FilterArguments, ForgetArguments, TrailCommand};
pub(crate) use undo::UndoArguments;

/// Check a coding agent's work, guard its tool calls, and record what it does
#[derive(Parser)]
#[command(after_help = "\
To begin:
  ccaudit install   set up the guard and the trail
  ccaudit init      write a first audit in this project")]
#[command(name = "ccaudit", version, max_term_width = 100, arg_required_else_help = true)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,

    /// Run the guard as a hook: read one event on stdin, and reply on stdout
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
  ccaudit run conduct --session latest         on your last session here

Exits 0 when nothing failed, and 1 on a failure or an error. As a hook it exits 0 and answers in JSON.")]
    Run(RunArguments),

    /// Show each audit and its checks
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },

    /// Create the audits `project` (your linters and tests), `security` and `conduct`. Existing files are kept
    Init,

    /// Test an audit's checks against their example projects
    #[command(after_help = "\
An example is a folder tests/CHECK/pass-NAME/ or fail-NAME/, with a transcript.jsonl if the check needs one.

Example:
  ccaudit test security --repeat 5   also show how often each judge agrees with itself")]
    Test(TestArguments),

    /// Accept the current findings, so that only new ones fail
    #[command(
        after_help = "Example:\n  ccaudit baseline security   writes .ccaudit/audits/security/baseline.json"
    )]
    Baseline {
        /// The name of a folder in .ccaudit/audits/
        #[arg(value_name = "NAME", value_parser = audit_name, add = ArgValueCandidates::new(candidates::audit_names))]
        audit: String,
    },

    /// Show how this project's latest session ended, and what it changed
    #[command(after_help = "\
Examples:
  ccaudit review --since 12h                 every session of the last 12 hours
  ccaudit review --diff --output markdown    for a pull request

The verdict is passed, doubtful, failed, cut off, not audited or changed since. Exits 0 only for passed.")]
    Review(ReviewArguments),

    /// Undo the last agent turn that changed files in this project
    #[command(after_help = "\
Examples:
  ccaudit undo                show the plan, and ask
  ccaudit undo .env           restore only this file
  ccaudit undo --list         show the turns and their steps, each with its id
  ccaudit undo --step 3f9c    undo one step, and keep later work

Exits 1 if a file could not be restored, or if you did not confirm.")]
    Undo(UndoArguments),

    /// Test and configure the guard, which stops dangerous tool calls
    #[command(subcommand)]
    Guard(GuardCommand),

    /// Search, view, verify and export the trail, the record of what agents did
    #[command(subcommand)]
    Trail(TrailCommand),

    /// The same as `trail compact`
    Compact(CompactArguments),

    /// Install the guard and the trail for your user, or add an audit's hook to a project
    #[command(after_help = "\
Examples:
  ccaudit install                    the guard and the trail, in ~/.claude/settings.json
  ccaudit install --agent codex      the same for another agent
  ccaudit install --audit security   run that audit at every Stop, in this project's settings")]
    Install(InstallArguments),

    /// Remove what `install` added, and keep all data
    Uninstall {
        /// Remove only this audit's hooks from the project's settings
        #[arg(long, value_name = "NAME", value_parser = audit_name, add = ArgValueCandidates::new(candidates::audit_names))]
        audit: Option<String>,

        /// Remove only the audit's hook before each commit, or before each push
        #[arg(long, value_name = "ACTION", requires = "audit", conflicts_with = "managed")]
        #[arg(ignore_case = true, value_parser = audit::handover())]
        before: Option<ccaudit_git::Handover>,

        /// Remove what `install --managed` added. Needs administrator rights
        #[arg(long, conflicts_with = "audit")]
        managed: bool,

        /// Remove hooks only from this agent [default: all agents]
        #[arg(long, value_name = "AGENT", ignore_case = true, value_parser = agent::parser_for_setup())]
        agent: Option<&'static dyn Agent>,
    },

    /// Check the setup, and show how to fix any problem
    Status {
        /// Check only this agent's hooks [default: all that are set up]
        #[arg(long, value_name = "AGENT", ignore_case = true, value_parser = agent::parser_for_setup())]
        agent: Option<&'static dyn Agent>,

        /// Print the findings as JSON
        #[arg(long)]
        json: bool,
    },

    /// Run the guard and the trail as a hook: read one event on stdin, and reply on stdout
    Hook {
        #[command(flatten)]
        agent: HookAgent,

        /// Run only the guard
        #[arg(long, conflicts_with = "no_guard")]
        no_trail: bool,

        /// Run only the trail
        #[arg(long)]
        no_guard: bool,

        /// Do nothing if `install` has set up hooks of its own
        #[arg(long, hide = true)]
        plugin: bool,

        /// Run as the hook that `install --managed` writes, which replaces a user's own hooks
        #[arg(long, hide = true, conflicts_with_all = ["no_guard", "no_trail", "plugin"])]
        managed: bool,
    },

    /// Print the script that sets up tab completion
    #[command(after_help = "\
Use --install, or add the line for your shell to its start-up file:
  bash        source <(ccaudit completion bash)
  zsh         source <(ccaudit completion zsh)    # after compinit
  fish        ccaudit completion fish | source
  powershell  ccaudit completion powershell | Out-String | Invoke-Expression")]
    Completion {
        /// The shell to set up [default: the one in $SHELL]
        #[arg(ignore_case = true)]
        shell: Option<Shell>,

        /// Write the script to the shell's completion folder
        #[arg(long)]
        install: bool,
    },

    /// Serve a session's transcript to a judge
    #[command(hide = true)]
    Mcp { config: PathBuf },

    /// Run the user's `notify` command for a turn that has ended
    #[command(hide = true)]
    Notify { ticket: PathBuf },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Shell {
    Bash,
    Zsh,
    Fish,
    #[value(alias = "pwsh")]
    Powershell,
}

/// Removes the trailing slash that a shell adds when it completes a folder's name.
fn audit_name(text: &str) -> Result<String, std::convert::Infallible> {
    Ok(text.trim_end_matches(['/', '\\']).to_owned())
}
