//! What can be typed.

mod agent;
mod audit;
mod candidates;
mod guard;
mod review;
mod time_span;
mod trail;
mod undo;

use std::path::PathBuf;

use ccaudit_agent::Agent;
use clap::{Args, Parser, Subcommand, ValueEnum};
use clap_complete::ArgValueCandidates;

pub(crate) use agent::HookAgent;
pub(crate) use audit::{RunArguments, TestArguments};
pub(crate) use guard::GuardCommand;
pub(crate) use review::{ReviewArguments, ReviewFormat};
pub(crate) use trail::{CompactArguments, FilterArguments, ForgetArguments, TrailCommand};
pub(crate) use undo::UndoArguments;

/// Holds coding agents to account, with audits, a guard and a trail
#[derive(Parser)]
#[command(after_help = "\
To begin:
  ccaudit install   set up the guard and the trail
  ccaudit init      write a first audit in this project")]
#[command(name = "ccaudit", version, max_term_width = 100, arg_required_else_help = true)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,

    /// Be the guard: read one of an agent's hook events on stdin, and answer it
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

    /// Write the audits `project` (your own linters and tests), `security` and `conduct`. Nothing is overwritten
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
        #[arg(value_name = "NAME", value_parser = audit_name, add = ArgValueCandidates::new(candidates::audit_names))]
        audit: String,
    },

    /// Say how this project's latest session ended, and what it changed
    #[command(after_help = "\
Examples:
  ccaudit review --since 12h                 every session of the night
  ccaudit review --diff --output markdown    for a pull request

The verdict is passed, doubtful, failed, cut off, not audited or changed since. Exits 0 only for passed.")]
    Review(ReviewArguments),

    /// Take back the last turn that changed files in this project
    #[command(after_help = "\
Examples:
  ccaudit undo                show the plan, and ask
  ccaudit undo .env           restore only this file
  ccaudit undo --list         show the turns and their steps, each with its id
  ccaudit undo --step 3f9c    take back one step, and keep later work

Exits 1 if a file could not be restored, or if nothing was confirmed.")]
    Undo(UndoArguments),

    /// Try the guard, and tune it
    #[command(subcommand)]
    Guard(GuardCommand),

    /// Search, see, verify and ship the trail
    #[command(subcommand)]
    Trail(TrailCommand),

    /// The same as `trail compact`
    Compact(CompactArguments),

    /// Set up the guard and the trail for you, or an audit for a project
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

        /// Remove what `install --managed` added. It needs an administrator
        #[arg(long, conflicts_with = "audit")]
        managed: bool,

        /// Remove them only from this agent [default: from all]
        #[arg(long, value_name = "AGENT", ignore_case = true, value_parser = agent::parser_for_setup())]
        agent: Option<&'static dyn Agent>,
    },

    /// Check that everything works, and say how to mend what does not
    Status {
        /// Check only this agent's hooks [default: all that are set up]
        #[arg(long, value_name = "AGENT", ignore_case = true, value_parser = agent::parser_for_setup())]
        agent: Option<&'static dyn Agent>,

        /// Print the findings as JSON
        #[arg(long)]
        json: bool,
    },

    /// Be the guard and the trail: read one hook event on stdin, and answer it
    Hook {
        #[command(flatten)]
        agent: HookAgent,

        /// Only guard
        #[arg(long, conflicts_with = "no_guard")]
        no_trail: bool,

        /// Only record
        #[arg(long)]
        no_guard: bool,

        /// Do nothing if `install` has set up hooks of its own
        #[arg(long, hide = true)]
        plugin: bool,

        /// Run as the entry that `install --managed` writes, to which a user's own entries give way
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
        /// [default: that of $SHELL]
        #[arg(ignore_case = true)]
        shell: Option<Shell>,

        /// Write it to the shell's own completion folder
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

#[derive(Args)]
pub(crate) struct InstallArguments {
    /// The agent to set up [default: claude]
    #[arg(long, value_name = "AGENT", ignore_case = true, value_parser = agent::parser_for_setup())]
    pub(crate) agent: Option<&'static dyn Agent>,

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

    /// Add only this audit, to the project's settings for the agent
    #[arg(long, value_name = "NAME", value_parser = audit_name, add = ArgValueCandidates::new(candidates::audit_names))]
    #[arg(conflicts_with_all = ["dest", "no_guard", "no_trail", "fail_closed"])]
    pub(crate) audit: Option<String>,

    /// When the audit runs [default: Stop]
    #[arg(long, value_name = "EVENT", requires = "audit", ignore_case = true, value_parser = agent::audit_events())]
    pub(crate) on: Option<String>,

    /// Run the audit before each call that would commit or push, and deny the call if it fails
    #[arg(long, value_name = "ACTION", requires = "audit", ignore_case = true, value_parser = audit::handover())]
    #[arg(conflicts_with_all = ["on", "matcher", "dest", "no_guard", "no_trail", "fail_closed"])]
    pub(crate) before: Option<ccaudit_git::Handover>,

    /// With `--on PreToolUse` or `PostToolUse`: only for these tools, by the agent's names, as in `Edit|Write`
    #[arg(long, value_name = "TOOLS", requires = "audit")]
    #[arg(conflicts_with_all = ["dest", "no_guard", "no_trail", "fail_closed"])]
    pub(crate) matcher: Option<String>,

    /// Add the audit to .claude/settings.local.json, which Claude Code also loads in a repository's subfolders
    #[arg(long, requires = "audit")]
    pub(crate) local: bool,

    /// Set up the guard and the trail for every user, in the agent's managed settings. It needs an administrator
    #[arg(long, conflicts_with_all = ["dest", "no_guard", "no_trail", "audit"])]
    pub(crate) managed: bool,

    /// Show what would change, and change nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Shell {
    Bash,
    Zsh,
    Fish,
    #[value(alias = "pwsh")]
    Powershell,
}

/// A shell completes a folder's name with a slash.
fn audit_name(text: &str) -> Result<String, std::convert::Infallible> {
    Ok(text.trim_end_matches(['/', '\\']).to_owned())
}
