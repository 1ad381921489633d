//! The hook that runs on every event.

mod guard;
mod watchdog;

use std::process::ExitCode;

use anyhow::Context;

use super::answer;
use crate::hook_input;

pub(crate) fn execute() -> anyhow::Result<ExitCode> {
    let input = hook_input::read(true)?.filter(|(event, _)| event.name().is_some());
    let (event, _) = input.context(
        "expected a Claude Code hook event on standard input: a JSON object with `hook_event_name`. \
         To try a command, use `ccaudit guard explain 'COMMAND'`",
    )?;
    answer(&guard::reply(&event), &event)
}
