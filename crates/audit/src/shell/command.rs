//! The process for a shell check: its arguments, variables and input.

use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use ccaudit_git::Change;
use ccaudit_sys::files::real_path;
use ccaudit_sys::process::{add_shell_file, add_shell_text};

use crate::plan::{Check, Kind};
use crate::scratch::Scratch;
use crate::{Context, isolation};

type ChangeFilter<'a> = &'a dyn Fn(&Change) -> bool;

pub(crate) fn command(
    index: usize,
    check: &Check,
    context: &Context,
    scratch: &mut Scratch,
) -> io::Result<Command> {
    let mut command = program(index, check, scratch)?;
    command
        .env("CCAUDIT_PROJECT_DIR", project_dir(check, context))
        .env("CCAUDIT_AUDIT_DIR", &check.audit_dir);
    match context.transcript() {
        Some(transcript) => command.env("CCAUDIT_TRANSCRIPT", transcript),
        None => command.env_remove("CCAUDIT_TRANSCRIPT"),
    };
    command.env("CCAUDIT_PROGRAM", &context.own_program);
    match context.changes.and_then(|changes| changes.base.commit.as_ref()) {
        Some(commit) => command.env("CCAUDIT_BASE", commit),
        None => command.env_remove("CCAUDIT_BASE"),
    };
    if let Some(commit) = context.project.audits_commit() {
        command.env("CCAUDIT_AUDITS_FROM", commit);
    }
    list_changes(&mut command, check, context, scratch)?;
    isolation::git_hook::prepare(&mut command, index, context.caller, scratch)?;
    isolation::prepare_for_worktree(&mut command, index, check, context, scratch)?;
    // A file and not a pipe: a check that never reads its input must not block us.
    match context.payload_file(scratch)? {
        Some(payload) => command.stdin(std::fs::File::open(payload)?),
        None => command.stdin(Stdio::null()),
    };
    Ok(command)
}

fn program(index: usize, check: &Check, scratch: &mut Scratch) -> io::Result<Command> {
    let Kind::Shell { interpreter, clean_copy } = &check.kind else {
        // Without a trap, bash would become the last program, whose crash would then be an error and no failure.
        let script = format!("trap : EXIT; {}", check.script());
        let mut command = ccaudit_sys::process::command("bash");
        add_shell_text(command.args(["-e", "-o", "pipefail"]), &script);
        return Ok(command);
    };
    let mut command = ccaudit_sys::process::command(&interpreter[0]);
    command.args(&interpreter[1..]);
    let file = match clean_copy {
        Some(script) => scratch.file(&format!("check-{index}.sh"), || Ok(script))?,
        None => check.file.clone(),
    };
    if super::is_shell(interpreter) {
        add_shell_file(&mut command, &file);
    } else {
        command.arg(file);
    }
    Ok(command)
}

/// The value of `CCAUDIT_PROJECT_DIR`. For a package's check that runs in its package, that is the package.
fn project_dir(check: &Check, context: &Context) -> PathBuf {
    let package = context.tree.root.join(check.package.trim_end_matches('/'));
    if !check.package.is_empty() && check.cwd.starts_with(&package) {
        package
    } else {
        context.project.root.clone()
    }
}

/// Points each variable at a file of NUL-separated paths or, if the run is about all files, unsets it.
fn list_changes(
    command: &mut Command,
    check: &Check,
    context: &Context,
    scratch: &mut Scratch,
) -> io::Result<()> {
    // Neither a symbolic link nor a submodule's folder, which tools such as prettier refuse.
    let is_regular =
        |change: &Change| context.place(change).symlink_metadata().is_ok_and(|metadata| metadata.is_file());
    let lists: [(&str, ChangeFilter); 3] = [
        ("CCAUDIT_CHANGED_FILES", &|change| !change.is_deleted),
        ("CCAUDIT_CHANGED_REGULAR_FILES", &|change| !change.is_deleted && is_regular(change)),
        ("CCAUDIT_DELETED_FILES", &|change| change.is_deleted),
    ];
    let Some(changes) = context.changes_for(check) else {
        for (variable, _) in lists {
            command.env_remove(variable);
        }
        return Ok(());
    };
    let cwd = real_path(&check.cwd);
    for (variable, belongs) in lists {
        let mut list = Vec::new();
        for change in changes.iter().filter(|change| belongs(change)) {
            list.extend_from_slice(&context.name_from(&cwd, change));
            list.push(0);
        }
        command.env(variable, scratch.file(&format!("files-{}", ccaudit_sys::hash::of(&list)), || Ok(list))?);
    }
    Ok(())
}
