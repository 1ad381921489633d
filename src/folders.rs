//! The folders in which a command works.

use std::path::PathBuf;

use anyhow::Context;

use crate::environment;

pub(crate) fn current() -> anyhow::Result<PathBuf> {
    std::env::current_dir().context("the current folder no longer exists")
}

/// The project's folder, where its hook settings belong. A `.ccaudit` folder above the repository, or in the home
/// folder, does not count.
pub(crate) fn project() -> anyhow::Result<PathBuf> {
    let here = current()?;
    let top = ccaudit_git::WorkTree::owning(&here).map(|tree| tree.top);
    let holder = ccaudit_audit::Project::find(&here).ok().map(|project| project.dir);
    let is_own = |dir: &PathBuf| {
        Some(dir) != environment::home().as_ref() && top.as_ref().is_none_or(|top| dir.starts_with(top))
    };
    Ok(holder.filter(is_own).or(top).unwrap_or(here))
}
