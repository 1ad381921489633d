//! The ccaudit command. It resolves arguments, settings and the environment, and joins the crates.

mod cli;
mod commands;
mod environment;
mod hook_input;
mod output;
mod settings;
mod state;

use std::process::ExitCode;

use clap::Parser;

use cli::{Cli, Command};

/// Never exits with 2, which Claude Code reads as "block".
fn main() -> ExitCode {
    commands::completion::answer_shell_request();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
    };
    if cli.verbose {
        output::debug_log::enable();
    }
    let result = match cli.command {
        Command::Run(arguments) => commands::run::execute(&arguments),
        Command::List => commands::list::execute(),
        Command::Completion { shell } => commands::completion::execute(shell),
        Command::Mcp { config } => commands::mcp::execute(&config),
    };
    result.unwrap_or_else(|error| {
        output::print_error(&format!("{error:#}"));
        ExitCode::FAILURE
    })
}
