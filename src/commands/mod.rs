//! One file for each command.

pub(crate) mod completion;
pub(crate) mod list;
pub(crate) mod mcp;
pub(crate) mod run;

use std::process::ExitCode;

fn exit_code(success: bool) -> ExitCode {
    if success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
