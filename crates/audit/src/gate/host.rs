//! What the gate needs from the program around it.

use std::path::{Path, PathBuf};

use ccaudit_agent::transcript::FileAccess;
use ccaudit_config::Problem;

use crate::{LoadedAudit, Project};

/// One audit's gate in one project.
pub struct Host<'a> {
    pub audit: &'a str,
    /// Where the session began.
    pub session_dir: &'a Path,
    /// Where the gate keeps its memory. `None` for a user who has no home folder.
    pub state_dir: Option<PathBuf>,
    /// Loads the audit of this name, with its settings.
    pub load: fn(Result<Project, Problem>, &str) -> LoadedAudit,
    /// Asks the guard whether a shell command can write files.
    pub reach_of: fn(&str) -> FileAccess,
}
