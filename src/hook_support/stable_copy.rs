//! Keeps a copy of ccaudit in a permanent folder. Hooks name the binary by its path, so they would break if it were
//! installed somewhere temporary, such as npx's cache.

use std::path::{Path, PathBuf};

use ccaudit_agent::wiring::{HookEntry, Wiring};
use ccaudit_sys::files::{real_path, set_modified};

use crate::environment::{self, Process};

/// Folders that package and version managers empty or rename.
const VOLATILE_FOLDERS: [&str; 12] = [
    "_npx",
    "node_modules",
    ".nvm",
    "fnm",
    ".fnm",
    ".volta",
    ".asdf",
    "mise",
    "Cellar",
    ".cache",
    "Caches",
    "nix",
];

pub(crate) fn path() -> Option<PathBuf> {
    Some(environment::data_dir()?.join(format!(
        "bin{}/ccaudit{}",
        environment::profile_suffix(),
        std::env::consts::EXE_SUFFIX
    )))
}

/// Whether `program` is in a folder that may be deleted or renamed.
pub(crate) fn is_needed(program: &Path) -> bool {
    let home = environment::home().map(|home| real_path(&home));
    let below_home = home.and_then(|home| program.strip_prefix(home).ok());
    let is_temporary = [environment::temp_dir(), "/tmp".into(), "/var/tmp".into()]
        .iter()
        .any(|folder| program.starts_with(real_path(folder)));
    let is_volatile = |part: &std::ffi::OsStr| VOLATILE_FOLDERS.iter().any(|name| part == *name);
    // A home folder is permanent even if it lies in /tmp, so only the path below it counts.
    match below_home {
        Some(path) => path.iter().any(is_volatile),
        None => is_temporary || program.iter().any(is_volatile),
    }
}

/// A warning for the user if the copy exists and differs from this build.
pub(crate) fn outdated_warning() -> Option<String> {
    let copy = path().filter(|copy| copy.exists())?;
    let program = std::env::current_exe().ok()?;
    if is_same(&program, &copy) {
        let _ = copy_modification_time(&program, &copy);
        return None;
    }
    Some(format!(
        "your hooks run {}, which is out of date or another build; `{}` updates it",
        copy.display(),
        update_command()
    ))
}

/// After the same version is installed again, the files differ only in their times. With equal times, [`is_same`] need
/// not read both files at every start.
fn copy_modification_time(program: &Path, copy: &Path) -> std::io::Result<()> {
    let time = program.metadata()?.modified()?;
    if copy.metadata()?.modified()? != time {
        set_modified(copy, time)?;
    }
    Ok(())
}

/// The `install` command that updates the copy and changes nothing else.
pub(crate) fn update_command() -> String {
    let mut users = <dyn Wiring>::all().filter(|wiring| may_be_run_by(*wiring));
    let command = users.find_map(|wiring| Some(wiring.user_jobs(&Process)?.install_command(wiring)));
    command.unwrap_or_else(|| "ccaudit install".to_owned())
}

/// Whether this agent's hooks may run the copy. An unreadable settings file that mentions ccaudit counts as yes.
pub(crate) fn may_be_run_by(wiring: &'static dyn Wiring) -> bool {
    let (Some(copy), Some(file)) = (path(), wiring.user_path(&Process)) else { return false };
    let runs_copy = |entry: &HookEntry| entry.words().iter().any(|word| Path::new(word) == copy);
    match wiring.user_hooks(&Process) {
        Some(settings) => settings.entries().iter().any(runs_copy),
        None => wiring.may_run_ccaudit_from(&file, &Process),
    }
}

/// Whether both files exist and hold the same program.
pub(crate) fn is_same(program: &Path, copy: &Path) -> bool {
    let (Ok(own), Ok(other)) = (program.metadata(), copy.metadata()) else { return false };
    own.len() == other.len()
        && (own.modified().ok() == other.modified().ok()
            || std::fs::read(program).ok() == std::fs::read(copy).ok())
}
