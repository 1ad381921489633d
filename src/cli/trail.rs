//! The subcommands of `trail`.

use std::path::PathBuf;
use std::time::Duration;

use ccaudit_agent::Agent;
use ccaudit_trail::EventType;
use clap::{Args, Subcommand};

use super::time_span::{TimeSpan, parse_time_span};

#[derive(Subcommand)]
pub(crate) enum TrailCommand {
    /// Show entries, newest first
    #[command(after_help = "\
Examples:
  ccaudit trail log migration --since 30d --type user_prompt
  ccaudit trail log --project . --file src/db.rs --json")]
    Log {
        #[command(flatten)]
        filters: FilterArguments,

        /// Show this many, or all for 0 [default: 50, and all with --json]
        #[arg(short = 'n', long, value_name = "N")]
        limit: Option<usize>,

        /// Print each entry as one line of JSON
        #[arg(long)]
        json: bool,
    },

    /// Write the trail as a single HTML page
    #[command(after_help = "Example:\n  ccaudit trail report --since 7d -o week.html")]
    Report {
        #[command(flatten)]
        filters: FilterArguments,

        /// The page to write
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },

    /// Check that no sealed entry was changed or removed, and print the latest seal's hash (the head)
    #[command(after_help = "Exits 1 if an entry was changed or is missing, or if the chain is broken.")]
    Verify {
        /// Also check against a head that you saved from an earlier run
        #[arg(long, value_name = "HASH", value_parser = head)]
        against: Option<String>,
    },

    /// Send new entries to an OpenTelemetry receiver
    #[command(after_help = "\
The OTEL_EXPORTER_OTLP_* variables set headers and TLS, and the receiver if --otlp is not given.

Example:
  ccaudit trail export --otlp https://otel.example.com:4318")]
    Export {
        /// The receiver of OTLP/HTTP logs. `/v1/logs` is added unless it ends in `/logs`
        #[arg(long, value_name = "URL")]
        otlp: Option<String>,

        /// Send only this agent's entries
        #[arg(long, value_name = "AGENT", ignore_case = true, value_parser = super::agent::parser())]
        agent: Option<&'static dyn Agent>,
    },

    /// Delete entries permanently, leaving a sealed record of each deletion
    #[command(
        after_help = "Examples:\n  ccaudit trail forget 3f9a1c2e\n  ccaudit trail forget --before 2025-01-01"
    )]
    Forget(ForgetArguments),

    /// Move entry files into zip archives
    Compact(CompactArguments),
}

#[derive(Args)]
pub(crate) struct CompactArguments {
    /// Archive only entries older than this, such as `30d` or `12h`
    #[arg(long, value_name = "AGE", value_parser = ccaudit_config::parse_age)]
    pub(crate) older_than: Option<Duration>,

    /// Set when a hook starts the command, so that errors are logged
    #[arg(long, hide = true)]
    pub(crate) unattended: bool,
}

#[derive(Args)]
pub(crate) struct FilterArguments {
    /// Only entries that contain this text, ignoring case
    pub(crate) text: Option<String>,

    /// Only entries since this date, local time or age: `2026-04-28`, `2026-04-28T09:30`, `yesterday`, `2d`
    #[arg(long, value_name = "WHEN", value_parser = parse_time_span)]
    pub(crate) since: Option<TimeSpan>,

    /// Only entries up to this time. A date includes that whole day
    #[arg(long, value_name = "WHEN", value_parser = parse_time_span)]
    pub(crate) until: Option<TimeSpan>,

    /// Only this agent's entries
    #[arg(long, value_name = "AGENT", ignore_case = true, value_parser = super::agent::parser())]
    pub(crate) agent: Option<&'static dyn Agent>,

    /// Only the session whose id starts with this
    #[arg(long, value_name = "ID")]
    pub(crate) session: Option<String>,

    /// Only this project, by its folder's name or path, such as `.`
    #[arg(long, value_name = "FOLDER")]
    pub(crate) project: Option<String>,

    /// Only this git branch
    #[arg(long, value_name = "NAME")]
    pub(crate) branch: Option<String>,

    /// Only this event type. May be repeated
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',', ignore_case = true, value_parser = EventType::NAMES)]
    pub(crate) types: Vec<String>,

    /// Only entries in which this file was written or refused. Give its name, path or folder
    #[arg(long, value_name = "PATH")]
    pub(crate) file: Option<String>,
}

#[derive(Args)]
pub(crate) struct ForgetArguments {
    /// An entry's id, the short id from `trail log`, or the name from `trail verify`
    #[arg(value_name = "ID", required_unless_present = "before", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub(crate) ids: Vec<String>,

    /// Delete all entries from before this date or age
    #[arg(long, value_name = "WHEN", value_parser = parse_time_span, conflicts_with = "ids")]
    pub(crate) before: Option<TimeSpan>,

    /// With --before, only this agent's entries
    #[arg(long, value_name = "AGENT", ignore_case = true, value_parser = super::agent::parser(), conflicts_with = "ids")]
    pub(crate) agent: Option<&'static dyn Agent>,

    /// Do not ask for confirmation
    #[arg(short, long)]
    pub(crate) yes: bool,
}

fn head(text: &str) -> Result<String, &'static str> {
    let hash = text.trim().trim_start_matches("head:").trim().to_lowercase();
    let is_hash = hash.len() == 64 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash.then_some(hash).ok_or("expected the 64 digits that `ccaudit trail verify` printed after `head:`")
}
