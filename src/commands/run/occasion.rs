//! What the flags and the hook event make of a run.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use ccaudit_agent::transcript;
use ccaudit_audit::{Base, Changes, Deadline, Hook, LoadedAudit, Occasion};
use ccaudit_config::Problem;

use crate::cli::RunArguments;
use crate::environment;
use crate::folders;
use crate::output::text::count;

/// A flag that cannot be met becomes a problem of the audit's.
pub(super) fn prepare<'a>(
    arguments: &RunArguments,
    audit: &mut LoadedAudit,
    hook: Option<&'a Hook>,
) -> Occasion<'a> {
    audit.keep_only(&arguments.check);
    let mut occasion = Occasion {
        hook,
        deadline: arguments.deadline.map(Deadline::starting_now),
        bypasses_cache: arguments.no_cache,
        ..Occasion::default()
    };
    if audit.problems.has_errors() {
        return occasion;
    }
    let mut note = |error: anyhow::Error, hint| {
        audit.problems.add(Problem::about(&audit.project.root, format!("{error:#}"), hint));
    };
    match chosen_transcript(arguments, &audit.project.root) {
        Ok(file) => occasion.transcript = file,
        Err(error) => note(
            error,
            "agents delete old transcripts, Claude Code after 30 days; `--transcript` names a copy",
        ),
    }
    let changes = |reference: &Option<String>| -> anyhow::Result<Changes> {
        Ok(audit.tree.changes(Base::committed(&audit.tree, reference.as_deref())?)?)
    };
    match arguments.changed.as_ref().map(changes).transpose() {
        Ok(changes) => occasion.changes = changes,
        Err(error) => note(error, "without `--changed`, every check runs on all files"),
    }
    occasion
}

fn chosen_transcript(arguments: &RunArguments, root: &Path) -> anyhow::Result<Option<PathBuf>> {
    if let Some(file) = &arguments.transcript {
        let mut session = transcript::Session::open_with_rewound(file)?;
        if session.next().transpose()?.is_none() {
            bail!("`{}` is no agent's transcript: it holds no prompt and no reply", file.display());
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
