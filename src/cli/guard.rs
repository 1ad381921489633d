//! The subcommands of `guard`.

use std::path::PathBuf;

use clap::Subcommand;
use clap_complete::ArgValueCandidates;

use super::candidates;

#[derive(Subcommand)]
pub(crate) enum GuardCommand {
    /// Show what a command would do, and the guard's verdict, without running it
    #[command(after_help = "Example:\n  ccaudit guard explain 'git reset --hard'")]
    Explain {
        /// A line of bash, in quotes
        command: String,
    },

    /// Turn a rule off in your own settings
    #[command(after_help = "Example:\n  ccaudit guard allow sudo --here")]
    Allow {
        /// The rule's id, shown in brackets in the guard's message
        #[arg(add = ArgValueCandidates::new(candidates::rule_ids))]
        rule: String,

        /// Turn it off only in the current project
        #[arg(long)]
        here: bool,
    },

    /// List the rules, and whether each one denies, asks, warns or is off in this folder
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

    /// Show what the guard would have stopped in past sessions, and which secrets reached the model
    #[command(after_help = "Changes nothing, and never prints a secret.")]
    Replay {
        /// A transcript, or a folder of them [default: all of yours]
        path: Option<PathBuf>,

        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}
