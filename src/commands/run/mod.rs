//! `ccaudit run`: works out whether an agent's hook (`hook`) or a person or CI (`command_line`) started it, and runs
//! the audit.

mod baseline_offer;
mod command_line;
mod commit_gate;
mod hook;
mod hook_action;
mod hook_notices;
mod hook_project;
mod hook_reply;
mod options;
mod pre_commit;
mod session_start;
mod stop;
mod trail_entry;

use std::process::ExitCode;

use anyhow::{anyhow, bail};
use ccaudit_audit::Hook;

use crate::cli::RunArguments;
use crate::environment;
use crate::hook_support::hook_input;
use crate::output::Format;

pub(crate) fn execute(arguments: &RunArguments) -> anyhow::Result<ExitCode> {
    let has_hook_flag = arguments.output == Some(Format::Hook);
    let expects_event = has_hook_flag || arguments.before.is_some() || environment::is_in_hook();
    let defaults_to_hook = expects_event && arguments.output.is_none() && !environment::is_inside_check();
    let hook = match hook_input::read(expects_event, arguments.agent.get()) {
        Ok(input) => input.filter(|(event, _)| has_hook_flag || event.name.is_some()),
        Err(error) if has_hook_flag || defaults_to_hook => {
            return hook::report_bad_input(arguments, &error);
        }
        Err(error) => {
            log::debug!("ignoring standard input: {error:#}");
            None
        }
    };
    let hook = hook.map(|(event, payload)| Hook { event, payload });
    let format = arguments.output.unwrap_or(match &hook {
        // A check that runs `ccaudit run` inherits the hook's payload, but needs a normal exit status.
        Some(_) if environment::is_inside_check() || arguments.dry_run => Format::Plain,
        Some(_) => Format::Hook,
        None => Format::for_stdout(),
    });
    match format {
        Format::Hook if arguments.audits_from.is_some() || arguments.sarif.is_some() => {
            hook::report_bad_input(
                arguments,
                &anyhow!("`--audits-from` and `--sarif` are for CI, and not for a hook"),
            )
        }
        Format::Hook => hook::execute(arguments, hook.as_ref()),
        _ if arguments.before.is_some() => bail!(
            "`--before` is for a hook, which is given the call on stdin; `ccaudit install --audit NAME --before …` sets one up"
        ),
        _ if environment::is_inside_judge() => bail!("a judge cannot start an audit of its own"),
        _ => command_line::execute(arguments, hook.as_ref(), format),
    }
}
