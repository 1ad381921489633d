//! Checks that the programs that an audit's shell checks need are on the `PATH`, without running them.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use ccaudit_audit::{Check, Kind, Plan};
use ccaudit_guard::{NeededPrograms, needed_programs};

use super::report::Report;
use crate::commands::setup::run_program;

const TIMEOUT: Duration = Duration::from_secs(10);
/// Prints the names that it cannot find. Bash knows its own builtins and, on Windows, its own folders.
const LOOK_UP: &str =
    r#"PATH=$PATH${1:+:$1}; shift; for name; do type -t -- "$name" >/dev/null || echo "$name"; done"#;

pub(super) fn check(audit: &str, plan: &Plan, report: &mut Report) {
    for check in &plan.checks {
        let subject = format!("check `{}` of audit `{audit}`", check.label);
        match missing_programs(check) {
            Ok(missing) => {
                for program in missing {
                    let fact = format!("{subject} starts `{program}`, which is not on PATH");
                    report.add_fault(
                        &fact,
                        "install it, or add its folder to the PATH that the agent starts with",
                    );
                }
            }
            Err(error) => report.add_fault(&format!("{subject} needs bash: {error}"), "install bash"),
        }
    }
}

fn missing_programs(check: &Check) -> io::Result<Vec<String>> {
    let needed = match &check.kind {
        Kind::Run { command } => needed_programs(command),
        Kind::Shell { interpreter, .. } => {
            let program = ccaudit_sys::process::command(&interpreter[0]).get_program().to_owned();
            let is_missing = which::which(program).is_err();
            return Ok(Vec::from_iter(is_missing.then(|| interpreter[0].clone())));
        }
        Kind::Forbid(_) | Kind::Agent { .. } => NeededPrograms::default(),
    };
    // An earlier check may make the folder.
    if needed.names.is_empty() || !check.cwd.is_dir() {
        return Ok(Vec::new());
    }
    let mut bash = ccaudit_sys::process::command("bash");
    ccaudit_sys::process::add_shell_text(&mut bash, LOOK_UP);
    bash.args(["bash", &needed.added_folders.join(":")]).args(&needed.names);
    let output = run_program::output(bash.current_dir(&check.cwd).stdin(Stdio::null()), TIMEOUT)?;
    Ok(needed.names.into_iter().filter(|name| output.lines().any(|line| line == name)).collect())
}
