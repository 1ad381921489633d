//! The arguments of `review`.

use clap::{Args, ValueEnum};

use super::time_span::{TimeSpan, parse_time_span};

#[derive(Args)]
pub(crate) struct ReviewArguments {
    /// Review the session whose id starts with this, in any project [default: this project's latest]
    #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub(crate) session: Option<String>,

    /// Review all of this project's sessions since this age, date or local time: `12h`, `yesterday`, `2026-04-28T09:30`
    #[arg(long, value_name = "WHEN", value_parser = parse_time_span, conflicts_with = "session")]
    pub(crate) since: Option<TimeSpan>,

    /// Include a diff of the changes, with secrets redacted
    #[arg(long)]
    pub(crate) diff: bool,

    /// The output format. Use `markdown` for a pull request, and `json` for a script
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
