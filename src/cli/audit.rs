//! The arguments of `run` and `test`.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::time::Duration;

use ccaudit_git::Handover;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap_complete::ArgValueCandidates;

use super::{HookAgent, audit_name, candidates};
use crate::output::Format;

#[derive(Args, Default)]
pub(crate) struct RunArguments {
    /// The name of a folder in .ccaudit/audits/
    #[arg(value_name = "NAME", value_parser = audit_name, add = ArgValueCandidates::new(candidates::audit_names))]
    pub(crate) audit: String,

    /// The output format [default: hook when stdin holds a hook event, interactive on a terminal, else plain]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    pub(crate) output: Option<Format>,

    /// Finish within this time, and report unfinished checks as errors [default as a hook: the agent's
    /// default timeout for the event]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub(crate) deadline: Option<Duration>,

    #[command(flatten)]
    pub(crate) agent: HookAgent,

    /// As a hook before a tool call: audit what the call would commit or push, and ignore other calls
    #[arg(long, value_name = "ACTION", ignore_case = true, value_parser = handover())]
    #[arg(conflicts_with_all = ["changed", "dry_run"])]
    pub(crate) before: Option<Handover>,

    /// Audit only uncommitted changes or, with REF, all changes since this branch left REF
    #[arg(long, value_name = "REF", require_equals = true)]
    pub(crate) changed: Option<Option<String>>,

    /// Take the audit, its baseline and the project's settings from this commit, and run them on the working tree
    #[arg(long, value_name = "REF", conflicts_with = "before")]
    pub(crate) audits_from: Option<String>,

    /// Also write the results to this file, as SARIF
    #[arg(long, value_name = "FILE", conflicts_with_all = ["before", "dry_run"])]
    pub(crate) sarif: Option<PathBuf>,

    /// Run only this check and its prerequisites. May be repeated
    #[arg(long, value_name = "NAME")]
    pub(crate) check: Vec<String>,

    /// Show what would run or be skipped, and why
    #[arg(long, conflicts_with = "output")]
    pub(crate) dry_run: bool,

    /// Run every check again, ignoring cached results
    #[arg(long)]
    pub(crate) no_cache: bool,

    /// Audit this session of any agent: its id, or `latest` for the project's last one
    #[arg(long, value_name = "ID", conflicts_with = "transcript")]
    pub(crate) session: Option<String>,

    /// Audit the session in this transcript
    #[arg(long, value_name = "FILE")]
    pub(crate) transcript: Option<PathBuf>,
}

impl RunArguments {
    /// Parses `ccaudit run NAME` without clap, which is slow to set up. `None` means that clap must do it.
    pub(crate) fn parse_name_only(name: &OsStr) -> Option<Self> {
        let audit = audit_name(name.to_str().filter(|name| !name.starts_with('-'))?).ok()?;
        Some(Self { audit, ..Self::default() })
    }

    /// Parses the words after `run` in a hook that `install --before` wrote. That hook runs before every tool call,
    /// and setting up clap would take much of its time. `None` means that clap must do it.
    pub(crate) fn parse_before_hook(words: &[OsString]) -> Option<Self> {
        let (name, options) = words.split_first()?;
        let mut arguments = Self::parse_name_only(name)?;
        for option in options.chunks(2) {
            let value = option.get(1)?.to_str()?;
            match option[0].to_str()? {
                "--before" if arguments.before.is_none() => arguments.before = Some(Handover::named(value)?),
                "--deadline" if arguments.deadline.is_none() => {
                    arguments.deadline = Some(seconds(value).ok()?);
                }
                "--agent" => arguments.agent = HookAgent::named(value)?,
                "--check" if !value.starts_with('-') => arguments.check.push(value.to_owned()),
                _ => return None,
            }
        }
        arguments.before.is_some().then_some(arguments)
    }
}

pub(super) fn handover() -> impl TypedValueParser<Value = Handover> {
    PossibleValuesParser::new(Handover::ALL.map(Handover::name))
        .try_map(|name| Handover::named(&name).ok_or("expected `commit` or `push`"))
}

#[derive(Args)]
pub(crate) struct TestArguments {
    /// The name of a folder in .ccaudit/audits/
    #[arg(value_name = "NAME", value_parser = audit_name, add = ArgValueCandidates::new(candidates::audit_names))]
    pub(crate) audit: String,

    /// Test only this check
    #[arg(long, value_name = "NAME")]
    pub(crate) check: Option<String>,

    /// Ask each judge this many times about each example
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    pub(crate) repeat: u16,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above zero")
}
