//! `ccaudit guard`: the guard's commands for people.

mod allow;
mod explain;
mod replay;
mod rules;
mod scan;

use std::process::ExitCode;

use crate::cli::GuardCommand;
use crate::output::Paint;
use ccaudit_guard::Response;

pub(crate) fn execute(command: GuardCommand) -> anyhow::Result<ExitCode> {
    match command {
        GuardCommand::Explain { command } => explain::execute(&command),
        GuardCommand::Allow { rule, here } => allow::execute(&rule, here),
        GuardCommand::Replay { path, json } => replay::execute(path.as_deref(), json),
        GuardCommand::Rules => rules::execute(),
        GuardCommand::Scan { paths } => scan::execute(&paths),
    }
}

/// The response's name, four columns wide.
fn painted(response: Response, paint: Paint) -> String {
    let name = format!("{:4}", response.name());
    match response {
        Response::Deny => paint.red(&name),
        Response::Ask => paint.yellow(&name),
        Response::Warn => paint.cyan(&name),
        Response::Off => paint.dim(&name),
    }
}
