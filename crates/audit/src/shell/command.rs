//! The process for a shell check: its arguments, variables and input.

use std::io;
use std::process::{Command, Stdio};

use ccaudit_sys::files::real_path;

use crate::Context;
use crate::plan::Check;
use crate::scratch::Scratch;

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
