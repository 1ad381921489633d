use std::path::PathBuf;

use clap::Subcommand;
use clap_complete::ArgValueCandidates;

use super::candidates;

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
        #[arg(add = ArgValueCandidates::new(candidates::rule_ids))]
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

    /// Show what the guard would have stopped in past sessions, and which secrets reached the model
    #[command(after_help = "It changes nothing, and prints no secret.")]
    Replay {
        /// A transcript, or a folder of them [default: all of yours]
        path: Option<PathBuf>,

        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}
