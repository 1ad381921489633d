//! `install`, `uninstall` and `status`: ccaudit in Claude Code's settings.

mod audit_hook;
mod changes;
mod install;
pub(crate) mod recognise;
mod skill;
mod status;
mod timeouts;
mod uninstall;

use std::path::{Path, PathBuf};

use anyhow::Context;
use ccaudit_agent::claude::hooks::{HookEntry, HookFile, USER_SETTINGS};

pub(crate) use install::execute as install;
pub(crate) use status::execute as status;
pub(crate) use uninstall::execute as uninstall;

use crate::environment;
use crate::output::problems;

/// Whether the user's own settings run our guard or trail.
pub(super) fn is_wired() -> bool {
    let works = |entry: &HookEntry| {
        let is_gone = |program: &String| Path::new(program).is_absolute() && !Path::new(program).exists();
        !entry.is_flat && recognise::jobs(entry).is_some() && !entry.words().first().is_some_and(is_gone)
    };
    let settings = claude_dir().ok().and_then(|folder| HookFile::open(&folder.join(USER_SETTINGS)).ok());
    settings.is_some_and(|it| it.entries().iter().any(works) && it.fatal_slips().is_empty())
}

fn claude_dir() -> anyhow::Result<PathBuf> {
    let folder =
        environment::claude_config_dir().context("there is no home folder; set HOME or CLAUDE_CONFIG_DIR")?;
    Ok(std::path::absolute(folder)?)
}

/// `~/.claude`, if `CLAUDE_CONFIG_DIR` names another folder. The old trail tool ignores that variable.
fn bypassed_claude_dir(in_use: &Path) -> Option<PathBuf> {
    let real = ccaudit_sys::files::real_path;
    Some(environment::home()?.join(".claude")).filter(|default| real(default) != real(in_use))
}

fn open(file: &Path) -> anyhow::Result<HookFile> {
    HookFile::open(file).map_err(problems::as_error).context("nothing was changed")
}

fn is_users_file(file: &Path) -> bool {
    let folders = [environment::claude_config_dir(), environment::home().map(|home| home.join(".claude"))];
    let real = ccaudit_sys::files::real_path;
    folders.iter().flatten().any(|folder| Some(real(folder)) == file.parent().map(real))
}

/// The folder whose `.claude` holds the project's hooks. Audits that lie above the repository are not its own.
pub(super) fn project_dir() -> anyhow::Result<PathBuf> {
    let here = crate::commands::current_dir()?;
    let top = ccaudit_git::WorkTree::owning(&here).map(|tree| tree.top);
    let holder = ccaudit_audit::Project::find(&here).ok().map(|project| project.dir);
    let is_own = |dir: &PathBuf| {
        Some(dir) != environment::home().as_ref() && top.as_ref().is_none_or(|top| dir.starts_with(top))
    };
    Ok(holder.filter(is_own).or(top).unwrap_or(here))
}
