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

    /// Write one HTML page that shows the trail
    #[command(after_help = "Example:\n  ccaudit trail report --since 7d -o week.html")]
    Report {
        #[command(flatten)]
        filters: FilterArguments,

        /// The page to write
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },

    /// Check the entries against their seals, and print the head of the chain
    #[command(after_help = "Exits 1 if an entry was changed or is missing, or if the chain is broken.")]
    Verify {
        /// A head that was printed earlier and kept elsewhere
        #[arg(long, value_name = "HASH", value_parser = head)]
        against: Option<String>,
    },

    /// Send what is new to an OpenTelemetry receiver
    #[command(after_help = "\
Headers, TLS and, without --otlp, the receiver follow the OTEL_EXPORTER_OTLP_* variables.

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

    /// Remove entries for good, and seal a tombstone for each
    #[command(
        after_help = "Examples:\n  ccaudit trail forget 3f9a1c2e\n  ccaudit trail forget --before 2025-01-01"
    )]
    Forget(ForgetArguments),

    /// Roll loose entries into zip archives
    Compact(CompactArguments),
}

#[derive(Args)]
pub(crate) struct CompactArguments {
    /// Keep newer entries loose, as in `30d` or `12h`
    #[arg(long, value_name = "AGE", value_parser = ccaudit_config::parse_age)]
    pub(crate) older_than: Option<Duration>,

    /// Started by a hook, with nobody to read an error
    #[arg(long, hide = true)]
    pub(crate) unattended: bool,
}

#[derive(Args)]
pub(crate) struct FilterArguments {
    /// Only entries that hold this text, in any letter case
    pub(crate) text: Option<String>,

    /// From this date, local time or age: `2026-04-28`, `2026-04-28T09:30`, `yesterday`, `2d`
    #[arg(long, value_name = "WHEN", value_parser = parse_time_span)]
    pub(crate) since: Option<TimeSpan>,

    /// Up to then. A date counts in full
    #[arg(long, value_name = "WHEN", value_parser = parse_time_span)]
    pub(crate) until: Option<TimeSpan>,

    /// The agent whose session it was
    #[arg(long, value_name = "AGENT", ignore_case = true, value_parser = super::agent::parser())]
    pub(crate) agent: Option<&'static dyn Agent>,

    /// A session's id, or its start
    #[arg(long, value_name = "ID")]
    pub(crate) session: Option<String>,

    /// A folder's name or path, such as `.`
    #[arg(long, value_name = "FOLDER")]
    pub(crate) project: Option<String>,

    /// A git branch
    #[arg(long, value_name = "NAME")]
    pub(crate) branch: Option<String>,

    /// An event type. May be repeated
    #[arg(long = "type", value_name = "TYPE", value_delimiter = ',', ignore_case = true, value_parser = EventType::NAMES)]
    pub(crate) types: Vec<String>,

    /// A file that was written or refused: its name, its path or its folder
    #[arg(long, value_name = "PATH")]
    pub(crate) file: Option<String>,
}

#[derive(Args)]
pub(crate) struct ForgetArguments {
    /// An entry's id, its start as `trail log` shows it, or its name as `trail verify` shows it
    #[arg(value_name = "ID", required_unless_present = "before", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub(crate) ids: Vec<String>,

    /// All entries from before this date or age
    #[arg(long, value_name = "WHEN", value_parser = parse_time_span, conflicts_with = "ids")]
    pub(crate) before: Option<TimeSpan>,

    /// With --before, only this agent's entries
    #[arg(long, value_name = "AGENT", ignore_case = true, value_parser = super::agent::parser(), conflicts_with = "ids")]
    pub(crate) agent: Option<&'static dyn Agent>,

    /// Do not ask
    #[arg(short, long)]
    pub(crate) yes: bool,
}

fn head(text: &str) -> Result<String, &'static str> {
    let hash = text.trim().trim_start_matches("head:").trim().to_lowercase();
    let is_hash = hash.len() == 64 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash.then_some(hash).ok_or("expected the 64 digits that `ccaudit trail verify` printed after `head:`")
}
