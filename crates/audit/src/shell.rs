//! Runs a shell check and reads its exit status.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

use ccaudit_sys::files::real_path;
use ccaudit_sys::{Ending, Finished};

use crate::finding::Verifier;
use crate::outcome::{Outcome, Verdict, with_output};
use crate::plan::Check;
use crate::scratch::Scratch;
use crate::{Context, keep_ends};

/// This much is read for findings, and less is shown.
pub(crate) const OUTPUT_BYTES_PER_END: usize = 2 << 20;
const SHOWN_BYTES: usize = 32 << 10;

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
    let mut command = ccaudit_sys::process::command(&interpreter[0]);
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
    command.env("CCAUDIT_PROGRAM", &context.own_program);
    let changes = context.changes_for(check);
    for (variable, is_deleted) in [("CCAUDIT_CHANGED_FILES", false), ("CCAUDIT_DELETED_FILES", true)] {
        let Some(changes) = &changes else {
            command.env_remove(variable);
            continue;
        };
        let (cwd, listed) = (real_path(&check.cwd), changes.iter().filter(|it| it.is_deleted == is_deleted));
        let list: Vec<u8> =
            listed.flat_map(|it| Vec::from(context.name_from(&cwd, it)).into_iter().chain([0])).collect();
        command.env(variable, scratch.file(&format!("files-{}", ccaudit_sys::hash::of(&list)), || Ok(list))?);
    }
    // A file and not a pipe: a check that never reads its input must not block us.
    match context.payload_file(scratch)? {
        Some(payload) => command.stdin(std::fs::File::open(payload)?),
        None => command.stdin(Stdio::null()),
    };
    Ok(command)
}

/// `cause`, and then what the check printed.
pub(crate) fn error(cause: &str, finished: &Finished) -> Outcome {
    let [stdout, stderr] = redacted(finished).map(shown);
    Outcome::Error(with_output(cause, &[&stdout, &stderr]))
}

pub(crate) fn outcome(finished: &Finished, check: &Check, context: &Context) -> Outcome {
    let error = |cause: &str| error(cause, finished);
    match finished.ending {
        Ending::Exited(0) => Outcome::Pass(Verdict::default()),
        Ending::Exited(126) => error("a command could not be run (exit status 126)"),
        Ending::Exited(127) => error("a command was not found (exit status 127)"),
        Ending::Signalled(signal) => error(&format!("killed by {signal}")),
        Ending::NeededTerminal => error("it tried to use the terminal, perhaps to ask for a password"),
        Ending::Exited(status) => {
            let (streams, mut verifier) = (redacted(finished), Verifier::new(context, &check.cwd));
            let lines = streams.iter().flat_map(|(text, _)| text.lines());
            let findings = lines.filter_map(|line| verifier.read(line)).collect();
            let output = streams.into_iter().find(|(text, _)| !text.trim().is_empty());
            let reason = output.map_or_else(
                || format!("exit status {status}, with no output"),
                |it| with_output("", &[&shown(it)]),
            );
            Outcome::Fail(Verdict {
                reason: Some(reason),
                findings,
                lists_findings: true,
                incomplete: match status {
                    129..=192 => Some(
                        "It was ended by a signal, so its findings cannot be compared with the baseline.",
                    ),
                    _ => {
                        finished.is_cut.then_some("Its output is too long to be compared with the baseline.")
                    }
                },
                ..Verdict::default()
            })
        }
    }
}

/// Each stream's text, and by how many bytes the stream was longer.
fn redacted(finished: &Finished) -> [(String, u64); 2] {
    [(&finished.stdout, finished.lengths[0]), (&finished.stderr, finished.lengths[1])].map(
        |(text, length)| {
            // Colour codes go first, since one may stand in the middle of a secret.
            let mut clean = console::strip_ansi_codes(text).into_owned();
            ccaudit_secrets::redact_in_place(&mut clean);
            (clean, length.saturating_sub(text.len() as u64))
        },
    )
}

fn shown((text, dropped): (String, u64)) -> String {
    keep_ends(text, SHOWN_BYTES, |cut| format!("\n[… {} bytes left out …]\n", cut as u64 + dropped))
}
