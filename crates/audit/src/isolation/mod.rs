//! Keeps a check to the tree that it is meant to look at.
//!
//! What a check inherits can lead it elsewhere. A git hook's variables turn every git command to the user's
//! repository ([`git_hook`]). In a linked worktree, installed packages lead to the main checkout's code
//! ([`python`], [`node`]).

pub(crate) mod git_hook;
mod node;
mod python;
mod worktree;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Command;

use crate::outcome::Outcome;
use crate::plan::Check;
use crate::scratch::Scratch;
use crate::{CallerEnvironment, Context};
use worktree::Worktree;

/// Reads the variables that affect what a check sees. `read` returns the value of one, if it is set.
pub fn caller_environment(
    current_dir: PathBuf,
    read: impl Fn(&str) -> Option<OsString>,
) -> CallerEnvironment {
    let others = ["PATH", "PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX", "NODE_OPTIONS"];
    let names = git_hook::variables().chain(others);
    CallerEnvironment { current_dir, variables: names.filter_map(|name| Some((name, read(name)?))).collect() }
}

/// Sets up a shell check so that, in a linked worktree, it loads the worktree's code or is seen not to.
pub(crate) fn prepare_for_worktree(
    command: &mut Command,
    index: usize,
    check: &Check,
    context: &Context,
    scratch: &mut Scratch,
) -> io::Result<()> {
    // Without these, uv and pnpm would install the copy into the user's own environment before running a command.
    if context.project.copied_tree().is_some() {
        command.env("UV_NO_SYNC", "1").env("pnpm_config_verify_deps_before_run", "false");
    }
    if let Some(worktree) = Worktree::of(context) {
        python::redirect_imports(command, &worktree, context, scratch)?;
        node::watch_reads(command, index, check, &worktree, context, scratch)?;
    }
    Ok(())
}

/// A pass on another checkout's code proves nothing, so it becomes an error. A failure stays one, since it may
/// have a cause of its own, and gains a hint.
pub(crate) fn flag_other_checkouts(
    outcome: Outcome,
    index: usize,
    check: &Check,
    context: &Context,
    scratch: &mut Scratch,
) -> Outcome {
    if !check.kind.is_shell() || outcome.verdict().is_none() {
        return outcome;
    }
    let Some(worktree) = Worktree::of(context) else { return outcome };
    let foreign_import_warning = node::foreign_import_warning(index, check, &worktree, context, scratch)
        .or_else(|| python::foreign_import_warning(check, &worktree, context));
    match (outcome, foreign_import_warning) {
        (Outcome::Pass(_), Some(foreign_import_warning)) => Outcome::Error(foreign_import_warning),
        (Outcome::Fail(mut verdict), Some(foreign_import_warning)) => {
            verdict.hint.get_or_insert(foreign_import_warning);
            Outcome::Fail(verdict)
        }
        (outcome, _) => outcome,
    }
}
