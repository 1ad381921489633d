//! What a bare `--changed` means under the pre-commit framework, which often runs its hooks on a clean tree.

use anyhow::{Context, bail};
use ccaudit_audit::{Base, Tree};

use crate::environment::PreCommit;

/// The commit to compare with. `None` for a run on all files.
pub(super) fn base(run: &PreCommit, tree: &Tree) -> anyhow::Result<Option<Base>> {
    let git = tree.git.as_ref().ok_or(ccaudit_git::Error::NoRepository)?;
    if let Some((from, to)) = &run.range {
        let end = git.find_commit(to)?.with_context(|| format!("there is no commit `{to}`"))?;
        if Some(end) != git.head()? {
            bail!(
                "pre-commit's range ends at `{to}`, but checks can only see the files of HEAD; check that commit out"
            );
        }
        return Ok(Some(Base::committed(tree, Some(from))?));
    }
    // pre-commit sets no variable for `--all-files` or `--files`. If nothing is staged and no commit is in progress,
    // assume one of them.
    if run.is_committing || git.has_staged_changes()? {
        return Ok(Some(Base::committed(tree, None)?));
    }
    Ok(None)
}
