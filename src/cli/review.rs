use clap::{Args, ValueEnum};

use super::time_span::{TimeSpan, parse_time_span};

#[derive(Args)]
pub(crate) struct ReviewArguments {
    /// The session whose id starts with this, in any project [default: this project's latest]
    #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub(crate) session: Option<String>,

    /// Every session of this project since this age, date or local time: `12h`, `yesterday`, `2026-04-28T09:30`
    #[arg(long, value_name = "WHEN", value_parser = parse_time_span, conflicts_with = "session")]
    pub(crate) since: Option<TimeSpan>,

    /// Add the changes, redacted
    #[arg(long)]
    pub(crate) diff: bool,

    /// `markdown` suits a pull request, and `json` a script
    #[arg(long, value_name = "FORMAT", ignore_case = true, default_value = "plain")]
    pub(crate) output: ReviewFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum ReviewFormat {
    #[value(alias = "text")]
    Plain,
    Markdown,
    Json,
}
