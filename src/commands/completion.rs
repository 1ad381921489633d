//! Tab completion. The script that we print calls back into ccaudit, which is how it knows audit names.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::{CommandFactory, ValueEnum};
use clap_complete::CompleteEnv;
use clap_complete::env::{Bash, EnvCompleter, Fish, Powershell, Zsh};

use crate::cli::{Cli, Shell};
use crate::environment;
use crate::output::Stdout;
use crate::output::text::printable_line;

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

pub(crate) fn execute(shell: Option<Shell>, installs: bool) -> anyhow::Result<ExitCode> {
    let own = || Shell::from_str(environment::shell()?.file_stem()?.to_str()?, true).ok();
    let shell =
        shell.or_else(own).context("cannot detect your shell; name `bash`, `zsh`, `fish` or `powershell`")?;
    let completer: &dyn EnvCompleter = match shell {
        Shell::Bash => &Bash,
        Shell::Zsh => &Zsh,
        Shell::Fish => &Fish,
        Shell::Powershell => &Powershell,
    };
    let mut script = Vec::new();
    completer.write_registration(REQUEST_VARIABLE, "ccaudit", "ccaudit", "ccaudit", &mut script)?;
    let script = String::from_utf8(script)?;
    Stdout::print_all(&if installs { install(shell, script)? } else { script })?;
    Ok(ExitCode::SUCCESS)
}

/// Writes to the folder from which the shell loads completions, and never to a start-up file.
fn install(shell: Shell, mut script: String) -> anyhow::Result<String> {
    let within = |folder: Option<PathBuf>, path| {
        folder.map(|folder| folder.join(path)).context("there is no home folder; set HOME")
    };
    let (file, advice) = match shell {
        Shell::Bash => (
            within(environment::bash_completion_dir(), "completions/ccaudit")?,
            "It needs the bash-completion package.".to_owned(),
        ),
        Shell::Fish => {
            (within(environment::xdg_config_dir(), "fish/completions/ccaudit.fish")?, String::new())
        }
        Shell::Zsh => {
            // Zsh runs this file in place of the first completion, which would otherwise offer nothing.
            script += "\n_clap_dynamic_completer_ccaudit \"$@\"\n";
            let folder = within(environment::xdg_data_dir(), "zsh/site-functions")?;
            let advice = format!(
                "Unless it is on your `fpath`, put `fpath+=('{}')` before `compinit` in ~/.zshrc.",
                folder.display()
            );
            (folder.join("_ccaudit"), advice)
        }
        Shell::Powershell => {
            bail!(
                "PowerShell has no completion folder; add `ccaudit completion powershell | Out-String | Invoke-Expression` to your $PROFILE"
            )
        }
    };
    ccaudit_sys::files::rewrite(&file, script.as_bytes())?;
    Ok(printable_line(format!("Wrote {}, for new shells. {advice}", file.display()).trim_end()) + "\n")
}
