//! The ccaudit command. It resolves arguments, settings and the environment, and joins the crates.

mod audit_setup;
mod checkpoint_setup;
mod cli;
mod commands;
mod environment;
mod folders;
mod guard_setup;
mod hook_support;
mod output;
mod review;
mod settings;
mod state;
mod trail_setup;
mod watchdog;

use std::process::ExitCode;

use anyhow::bail;
use ccaudit_agent::wiring::Jobs;
use ccaudit_agent::{DEFAULT_AGENT, agent_named};
use clap::Parser;
use clap::error::ErrorKind;

use cli::{Cli, Command, RunArguments, TrailCommand};
use hook_support::{borrowed_entries, stable_copy};

/// Never exits with 2, which Claude Code reads as "block".
fn main() -> ExitCode {
    ccaudit_sys::process::survive_file_size_limit();
    ccaudit_sys::process::fit_address_space_limit();
    // Without HOME, Rust looks the user up to find the home folder, for us and for our libraries.
    if ccaudit_agent::Environment::variable(&environment::Process, "HOME").is_none() {
        ccaudit_sys::name_service::use_built_in_sources();
    }
    // A hook runs on every tool call, and setting up the argument parser would be a good part of its time.
    let result = match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] if let Some(result) = borrowed_entries::run_with_dropped_arguments() => result,
        [only] if only == "hook" => commands::hook::execute(Jobs::BOTH, DEFAULT_AGENT),
        [only] if only == "--hook-mode" => commands::hook::execute(Jobs::GUARD, DEFAULT_AGENT),
        [hook, flag] if hook == "hook" && flag == "--no-guard" => {
            commands::hook::execute(Jobs::TRAIL, DEFAULT_AGENT)
        }
        [hook, option, name, flags @ ..]
            if hook == "hook"
                && option == "--agent"
                && let Some(agent) = name.to_str().and_then(agent_named)
                && (flags.is_empty() || flags == ["--no-guard"] || flags == ["--no-trail"]) =>
        {
            commands::hook::execute(
                Jobs { guard: flags != ["--no-guard"], trail: flags != ["--no-trail"] },
                agent,
            )
        }
        [hook, flag] if hook == "hook" && flag == "--managed" => commands::hook::for_company(DEFAULT_AGENT),
        [hook, flag] if hook == "hook" && flag == "--plugin" => commands::hook::for_plugin(),
        [run, name]
            if run == "run"
                && let Some(arguments) = RunArguments::parse_name_only(name) =>
        {
            execute(Command::Run(arguments))
        }
        [run, words @ ..]
            if run == "run"
                && let Some(arguments) = RunArguments::parse_before_hook(words) =>
        {
            commands::run::execute(&arguments)
        }
        _ => parse_and_execute(),
    };
    result.unwrap_or_else(|error| {
        output::print_error(&format!("{error:#}{}", hint_for_io_error(&error)));
        ExitCode::FAILURE
    })
}

/// The next step to add to the message of a full disk or a denied permission.
fn hint_for_io_error(error: &anyhow::Error) -> &'static str {
    use std::io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
    match error.chain().find_map(|cause| cause.downcast_ref()).map(std::io::Error::kind) {
        Some(StorageFull | QuotaExceeded) => "; make room on that disk, and try again",
        Some(PermissionDenied | ReadOnlyFilesystem) => "; get access to it, and try again",
        _ => "",
    }
}

fn parse_and_execute() -> anyhow::Result<ExitCode> {
    commands::completion::answer_shell_request();
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            if error.kind() == ErrorKind::UnknownArgument
                && std::env::args_os().any(|word| word == "--changed")
            {
                output::to_stderr("A reference goes after an equals sign, as in `--changed=main`.\n");
            }
            return Ok(if error.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS });
        }
    };
    if cli.verbose {
        output::debug_log::enable();
    }
    match cli.command {
        None if cli.hook_mode => commands::hook::execute(Jobs::GUARD, DEFAULT_AGENT),
        None => bail!("no command was given; `ccaudit --help` lists them"),
        Some(_) if cli.hook_mode => bail!("`--hook-mode` takes no command"),
        Some(command) => execute(command),
    }
}

fn execute(command: Command) -> anyhow::Result<ExitCode> {
    if matches!(
        command,
        Command::Run(_) | Command::List { .. } | Command::Guard(_) | Command::Trail(_) | Command::Compact(_)
    ) && let Some(warning) = stable_copy::outdated_warning()
    {
        output::print_warning(&warning);
    }
    match command {
        Command::Run(arguments) => commands::run::execute(&arguments),
        Command::List { json } => commands::list::execute(json),
        Command::Init => commands::init::execute(),
        Command::Test(arguments) => commands::test::execute(&arguments),
        Command::Baseline { audit } => commands::baseline::execute(&audit),
        Command::Undo(arguments) => commands::undo::execute(&arguments),
        Command::Review(arguments) => commands::review::execute(&arguments),
        Command::Guard(command) => commands::guard::execute(command),
        Command::Trail(command) => commands::trail::execute(command),
        Command::Compact(arguments) => commands::trail::execute(TrailCommand::Compact(arguments)),
        Command::Install(arguments) if arguments.managed => commands::setup::install_managed(&arguments),
        Command::Install(arguments) => commands::setup::install(&arguments),
        Command::Uninstall { managed: true, agent, .. } => commands::setup::uninstall_managed(agent),
        Command::Uninstall { audit, before, agent, .. } => {
            commands::setup::uninstall(audit.as_deref(), before, agent)
        }
        Command::Status { agent, json } => commands::setup::status(agent, json),
        Command::Hook { plugin: true, .. } => commands::hook::for_plugin(),
        Command::Hook { managed: true, agent, .. } => commands::hook::for_company(agent.get()),
        Command::Hook { agent, no_guard, no_trail, .. } => {
            commands::hook::execute(Jobs { guard: !no_guard, trail: !no_trail }, agent.get())
        }
        Command::Completion { shell, install } => commands::completion::execute(shell, install),
        Command::Notify { ticket } => review::notify::execute(&ticket),
        Command::Mcp { config } => commands::mcp::execute(&config),
    }
}
