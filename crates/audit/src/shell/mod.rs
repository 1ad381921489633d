//! Shell checks: which program runs one, what it is given, and what its ending means.

mod cargo_targets;
mod command;
mod inputs;
mod last_pass;
mod other_lines;
mod outcome;
mod report;
mod streams;

use std::path::Path;

pub(crate) use command::command;
pub(crate) use last_pass::LastPass;
pub(crate) use outcome::{error, outcome, output_bytes_per_end};
pub(crate) use report::ReportFile;

/// The program and arguments that a script's shebang names. We start them ourselves, so the script needs no
/// execute bit.
pub(crate) fn interpreter(script: &str) -> Vec<String> {
    let line =
        script.trim_start().lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or_default();
    let words = shlex::split(line).unwrap_or_else(|| line.split_whitespace().map(str::to_owned).collect());
    let is_env = |word: &str| word == "/usr/bin/env" || word == "/bin/env";
    let is_program = |word: &str| !word.starts_with('-') && !word.contains('=');
    match &words[..] {
        [] => vec!["bash".to_owned()],
        // `env` would only search PATH, which starting the program does anyway.
        [env, program, ..] if is_env(env) && is_program(program) => words[1..].to_vec(),
        [env, split, program, ..] if is_env(env) && split == "-S" && is_program(program) => {
            words[2..].to_vec()
        }
        _ => words,
    }
}

/// Whether the interpreter is a shell. Unlike other interpreters, shells cannot read CRLF or a byte order mark.
pub(crate) fn is_shell(interpreter: &[String]) -> bool {
    let mut names = interpreter.iter().filter_map(|word| Path::new(word).file_name()?.to_str());
    names.any(|name| ["sh", "bash", "dash", "ash", "ksh", "mksh", "zsh"].contains(&name))
}
