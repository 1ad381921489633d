//! `ccaudit trail`.

mod compact;

use std::process::ExitCode;

use crate::cli::TrailCommand;
use crate::trail_setup;

pub(crate) fn execute(command: TrailCommand) -> anyhow::Result<ExitCode> {
    let trail = trail_setup::required()?;
    match command {
        TrailCommand::Compact(arguments) => compact::execute(&trail, &arguments),
    }
}
