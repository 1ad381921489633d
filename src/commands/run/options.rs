//! Turns the flags of `run` and the hook's event into `RunOptions`.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use ccaudit_agent::transcript;
use ccaudit_audit::{Base, Changes, Deadline, Hook, LoadedAudit, RunOptions, Tree};
use ccaudit_config::Problem;

use crate::cli::RunArguments;
use crate::environment;
use crate::folders;
use crate::output::audit_changes;
use crate::output::text::count;

/// Builds the options. An invalid flag, such as an unknown `--session`, is added to the audit's problems.
pub(super) fn prepare<'a>(
    arguments: &RunArguments,
    audit: &mut LoadedAudit,
    hook: Option<&'a Hook>,
) -> RunOptions<'a> {
    audit.keep_only(&arguments.check);
    let mut options = RunOptions {
        hook,
        deadline: arguments.deadline.map(Deadline::starting_now),
        bypasses_cache: arguments.no_cache || audit.project.audits_commit().is_some(),
        ..RunOptions::default()
    };
    if audit.problems.has_errors() {
        return options;
    }
    let mut note = |error: anyhow::Error, hint| {
        audit.problems.add(Problem::about(&audit.project.root, format!("{error:#}"), hint));
    };
    match chosen_transcript(arguments, &audit.project.root) {
        Ok(file) => options.transcript = file,
        Err(error) => note(
            error,
            "agents delete old transcripts, Claude Code after 30 days; `--transcript` names a copy",
        ),
    }
    match changes(arguments, &audit.tree, hook) {
        Ok(changes) => options.changes = changes,
        Err(error) => note(error, "without `--changed`, every check runs on all files"),
    }
    options
}

/// The changes that `--changed` selects. `None` for a run on all files.
pub(super) fn changes(
    arguments: &RunArguments,
    tree: &Tree,
    hook: Option<&Hook>,
) -> anyhow::Result<Option<Changes>> {
    let Some(reference) = &arguments.changed else { return Ok(None) };
    let base = match environment::pre_commit().filter(|_| reference.is_none() && hook.is_none()) {
        Some(run) => super::pre_commit::base(&run, tree)?,
        None => Some(Base::committed(tree, reference.as_deref())?),
    };
    Ok(base.map(|base| tree.changes(base)).transpose()?)
}

/// With `--changed`, a notice that names the audit's own files among the changes.
pub(super) fn audit_changes_notice(audit: &LoadedAudit, options: &RunOptions) -> Option<String> {
    let files = audit.changed_audit_files(options.changes.as_ref()?);
    audit_changes::sentence(&files).map(|sentence| format!("ccaudit: {sentence}"))
}

fn chosen_transcript(arguments: &RunArguments, root: &Path) -> anyhow::Result<Option<PathBuf>> {
    if let Some(file) = &arguments.transcript {
        let mut session = transcript::Session::open_with_rewound(file)?;
        if session.next().transpose()?.is_none() {
            bail!("`{}` is not an agent's transcript: it holds no prompt and no reply", file.display());
        }
        return Ok(Some(std::path::absolute(file)?));
    }
    let Some(id) = &arguments.session else { return Ok(None) };
    if id.eq_ignore_ascii_case("latest") {
        return transcript::latest(&environment::Process, &[root, &folders::current()?])
            .context("no session has run in this project")
            .map(Some);
    }
    match &transcript::by_id(&environment::Process, id)[..] {
        [file] => Ok(Some(file.clone())),
        [] => bail!("there is no session `{id}`"),
        several => bail!("{} start with `{id}`", count(several.len(), "session id")),
    }
}
