//! Hooks name the binary by its path. One that sits where it may vanish is copied to a place that lasts.

use std::path::{Path, PathBuf};

use ccaudit_sys::files::real_path;

use crate::environment;

/// Folders that package and version managers empty or rename.
const PASSING_FOLDERS: [&str; 12] = [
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

pub(crate) fn is_needed(program: &Path) -> bool {
    let home = environment::home().map(|home| real_path(&home));
    let below_home = home.and_then(|home| program.strip_prefix(home).ok());
    let is_temporary = [environment::temp_dir(), "/tmp".into(), "/var/tmp".into()]
        .iter()
        .any(|it| program.starts_with(real_path(it)));
    below_home.is_none() && is_temporary
        || below_home.unwrap_or(program).iter().any(|part| PASSING_FOLDERS.iter().any(|it| part == *it))
}

/// The words for the user, if there is a copy and it is not this build.
pub(crate) fn staleness() -> Option<String> {
    let copy = path().filter(|copy| copy.exists())?;
    (!is_same(&std::env::current_exe().ok()?, &copy)).then(|| {
        format!(
            "your hooks run {}, which is out of date or another build; `ccaudit install` updates it",
            copy.display()
        )
    })
}

pub(crate) fn is_same(program: &Path, copy: &Path) -> bool {
    let (Ok(own), Ok(other)) = (program.metadata(), copy.metadata()) else { return false };
    own.len() == other.len()
        && (own.modified().ok() == other.modified().ok()
            || std::fs::read(program).ok() == std::fs::read(copy).ok())
}
