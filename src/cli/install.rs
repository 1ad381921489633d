//! The arguments of `install`.

use std::path::PathBuf;

use ccaudit_agent::Agent;
use clap::Args;
use clap_complete::ArgValueCandidates;

use super::{agent, audit, audit_name, candidates};

#[derive(Args)]
pub(crate) struct InstallArguments {
    /// The agent to set up [default: claude]
    #[arg(long, value_name = "AGENT", ignore_case = true, value_parser = agent::parser_for_setup())]
    pub(crate) agent: Option<&'static dyn Agent>,

    /// The trail's folder [default: the one in use, or ~/.claude/audit-trail]
    #[arg(long, value_name = "DIR", conflicts_with = "no_trail")]
    pub(crate) dest: Option<PathBuf>,

    /// Do not install the guard
    #[arg(long, conflicts_with = "no_trail")]
    pub(crate) no_guard: bool,

    /// Do not install the trail
    #[arg(long)]
    pub(crate) no_trail: bool,

    /// Refuse tool calls when the guard cannot run
    #[arg(long, conflicts_with = "no_guard")]
    pub(crate) fail_closed: bool,

    /// Install only this audit's hook, in the agent's project settings
    #[arg(long, value_name = "NAME", value_parser = audit_name, add = ArgValueCandidates::new(candidates::audit_names))]
    #[arg(conflicts_with_all = ["dest", "no_guard", "no_trail", "fail_closed"])]
    pub(crate) audit: Option<String>,

    /// The event on which the audit runs [default: Stop]
    #[arg(long, value_name = "EVENT", requires = "audit", ignore_case = true, value_parser = agent::audit_events())]
    pub(crate) on: Option<String>,

    /// Run the audit before each call that would commit or push, and deny the call if it fails
    #[arg(long, value_name = "ACTION", requires = "audit", ignore_case = true, value_parser = audit::handover())]
    #[arg(conflicts_with_all = ["on", "matcher", "dest", "no_guard", "no_trail", "fail_closed"])]
    pub(crate) before: Option<ccaudit_git::Handover>,

    /// With `--on PreToolUse` or `PostToolUse`: run only for these tools. Use the agent's tool names, as in `Edit|Write`
    #[arg(long, value_name = "TOOLS", requires = "audit")]
    #[arg(conflicts_with_all = ["dest", "no_guard", "no_trail", "fail_closed"])]
    pub(crate) matcher: Option<String>,

    /// Add the audit to .claude/settings.local.json, which Claude Code also loads in a repository's subfolders
    #[arg(long, requires = "audit")]
    pub(crate) local: bool,

    /// Set up the guard and the trail for every user, in the agent's managed settings. Needs administrator rights
    #[arg(long, conflicts_with_all = ["dest", "no_guard", "no_trail", "audit"])]
    pub(crate) managed: bool,

    /// Show what would change, and change nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
}
