//! The ccaudit command. It resolves arguments, settings and the environment, and joins the crates.

mod cli;
mod commands;
mod environment;
mod guard_setup;
mod hook_input;
mod output;
mod settings;
mod state;

use std::process::ExitCode;

use anyhow::bail;
use clap::Parser;

use cli::{Cli, Command};

/// Never exits with 2, which Claude Code reads as "block".
fn main() -> ExitCode {
    // A hook runs on every tool call, and setting up the argument parser would be a good part of its time.
    let result = match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [only] if only == "--hook-mode" => commands::hook::execute(),
        _ => parse_and_execute(),
    };
    result.unwrap_or_else(|error| {
        output::print_error(&format!("{error:#}"));
        ExitCode::FAILURE
    })
}

fn parse_and_execute() -> anyhow::Result<ExitCode> {
    commands::completion::answer_shell_request();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return Ok(if error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS });
        }
    };
    if cli.verbose {
        output::debug_log::enable();
    }
    match cli.command {
        None if cli.hook_mode => commands::hook::execute(),
        None => bail!("no command was given; `ccaudit --help` lists them"),
        Some(_) if cli.hook_mode => bail!("`--hook-mode` takes no command"),
        Some(Command::Run(arguments)) => commands::run::execute(&arguments),
        Some(Command::List) => commands::list::execute(),
        Some(Command::Guard(command)) => commands::guard::execute(command),
        Some(Command::Completion { shell }) => commands::completion::execute(shell),
        Some(Command::Mcp { config }) => commands::mcp::execute(&config),
    }
}
