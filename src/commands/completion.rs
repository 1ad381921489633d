//! Tab completion. The script that we print calls back into ccaudit, which is how it knows audit names.

use std::process::ExitCode;

use ccaudit_audit::Project;
use clap::CommandFactory;
use clap_complete::env::{Bash, EnvCompleter, Fish, Powershell, Zsh};
use clap_complete::{CompleteEnv, CompletionCandidate};

use crate::cli::{Cli, Shell};
use crate::output::Stdout;

const REQUEST_VARIABLE: &str = "CCAUDIT_COMPLETE";

/// Exits if a shell started us to complete a word.
pub(crate) fn answer_shell_request() {
    match CompleteEnv::with_factory(Cli::command)
        .var(REQUEST_VARIABLE)
        .try_complete(std::env::args_os(), None)
    {
        Ok(false) => {}
        Ok(true) => std::process::exit(0),
        Err(error) => {
            let _ = error.print();
            std::process::exit(1);
        }
    }
}

pub(crate) fn execute(shell: Shell) -> anyhow::Result<ExitCode> {
    let completer: &dyn EnvCompleter = match shell {
        Shell::Bash => &Bash,
        Shell::Zsh => &Zsh,
        Shell::Fish => &Fish,
        Shell::Powershell => &Powershell,
    };
    let mut script = Vec::new();
    completer.write_registration(REQUEST_VARIABLE, "ccaudit", "ccaudit", "ccaudit", &mut script)?;
    Stdout::print_all(&String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn audit_names() -> Vec<CompletionCandidate> {
    let project = std::env::current_dir().ok().and_then(|here| Project::find(&here).ok());
    let names = project.and_then(|project| project.audit_names().ok()).unwrap_or_default();
    names.into_iter().filter(|name| !name.contains(char::is_control)).map(CompletionCandidate::new).collect()
}

pub(crate) fn rule_ids() -> Vec<CompletionCandidate> {
    ccaudit_guard::Rule::all().map(|rule| CompletionCandidate::new(rule.id)).collect()
}
