//! One module for each command. `setup` holds `install`, `uninstall` and `status`.

pub(crate) mod baseline;
pub(crate) mod completion;
pub(crate) mod guard;
pub(crate) mod hook;
pub(crate) mod init;
pub(crate) mod list;
pub(crate) mod mcp;
pub(crate) mod review;
pub(crate) mod run;
pub(crate) mod setup;
pub(crate) mod test;
pub(crate) mod trail;
pub(crate) mod undo;

use std::process::ExitCode;

use ccaudit_agent::{Event, Reply};

use crate::output::Stdout;

fn exit_code(success: bool) -> ExitCode {
    if success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Prints a hook's reply. The verdict is in the JSON, so the exit status is always 0.
fn answer(reply: &Reply, event: &Event) -> anyhow::Result<ExitCode> {
    if let Some(json) = reply.render(event) {
        Stdout::print_all(&format!("{json}\n"))?;
    }
    Ok(ExitCode::SUCCESS)
}
