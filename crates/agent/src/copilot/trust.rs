//! Folder trust, without which Copilot skips a project's hooks and settings without a word.

use std::path::Path;

use ccaudit_config::Problem;
use ccaudit_sys::files::real_path;

use super::{Copilot, files};
use crate::{Agent, Environment};

/// Whether the user has trusted one of these folders, or one above it. Trust that was given for one session
/// leaves no trace.
pub(super) fn covers_any(folders: &[&Path], environment: &dyn Environment) -> Result<bool, Problem> {
    if environment.variable("COPILOT_ALLOW_ALL").is_some_and(|value| value == "true") {
        return Ok(true);
    }
    let Some(config_dir) = Copilot.config_dir(environment) else { return Ok(false) };
    let state = files::read(&config_dir.join(files::USER_STATE))?;
    let listed = ["trustedFolders", "trusted_folders"].into_iter().find_map(|key| state[key].as_array());
    let trusted = listed.into_iter().flatten().filter_map(|folder| folder.as_str()).map(Path::new);
    Ok(trusted
        .filter(|folder| folder.is_absolute())
        .map(real_path)
        .any(|trusted| folders.iter().any(|folder| real_path(folder).starts_with(&trusted))))
}
