//! Runs a shell check and reads its exit status.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use ccaudit_sys::{Ending, Finished};

use crate::outcome::{Outcome, Verdict, with_output};
use crate::plan::Check;
use crate::run::Context;
use crate::scratch::Scratch;

pub(crate) const OUTPUT_BYTES_PER_END: usize = 16 * 1024;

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

/// Other interpreters read CRLF and a byte order mark by themselves.
pub(crate) fn is_shell(interpreter: &[String]) -> bool {
    let mut names = interpreter.iter().filter_map(|word| Path::new(word).file_name()?.to_str());
    names.any(|name| ["sh", "bash", "dash", "ash", "ksh", "mksh", "zsh"].contains(&name))
}

pub(crate) fn command(
    index: usize,
    check: &Check,
    (interpreter, clean_copy): (&[String], Option<&str>),
    context: &Context,
    scratch: &mut Scratch,
) -> io::Result<Command> {
    let mut command = Command::new(&interpreter[0]);
    command.args(&interpreter[1..]);
    match clean_copy {
        Some(script) => command.arg(scratch.file(&format!("check-{index}.sh"), || Ok(script))?),
        None => command.arg(&check.file),
    };
    command.env("CCAUDIT_PROJECT_DIR", &context.project.root).env("CCAUDIT_AUDIT_DIR", &check.audit_dir);
    match context.transcript() {
        Some(transcript) => command.env("CCAUDIT_TRANSCRIPT", transcript),
        None => command.env_remove("CCAUDIT_TRANSCRIPT"),
    };
    // A file and not a pipe: a check that never reads its input must not block us.
    match context.payload_file(scratch)? {
        Some(payload) => command.stdin(std::fs::File::open(payload)?),
        None => command.stdin(Stdio::null()),
    };
    Ok(command)
}

pub(crate) fn outcome(finished: &Finished) -> Outcome {
    let error = |cause: &str| Outcome::Error(with_output(cause, &[&finished.stdout, &finished.stderr]));
    match finished.ending {
        Ending::Exited(0) => Outcome::Pass(Verdict::default()),
        Ending::Exited(126) => error("a command could not be run (exit status 126)"),
        Ending::Exited(127) => error("a command was not found (exit status 127)"),
        Ending::Signalled(signal) => error(&format!("killed by {signal}")),
        Ending::NeededTerminal => error("it tried to use the terminal, perhaps to ask for a password"),
        Ending::Exited(status) => {
            let output =
                [&finished.stdout, &finished.stderr].into_iter().find(|text| !text.trim().is_empty());
            let reason = output.map_or_else(
                || format!("exit status {status}, with no output"),
                |text| with_output("", &[text]),
            );
            Outcome::Fail(Verdict { reason: Some(reason), ..Verdict::default() })
        }
    }
}
