//! The folders that give a call's paths their meaning.

use std::collections::BTreeMap;
use std::path::PathBuf;

/// Where a call is made. Paths are absolute, and `cwd` holds no link.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    pub home: String,
    pub project: String,
    pub cwd: String,
    pub temp_dir: Option<String>,
    /// Each agent's own folder, by the agent's name. One that is missing has its usual place in the home folder.
    pub agent_dirs: BTreeMap<&'static str, String>,
    pub trail_dir: Option<String>,
    /// The folder where ccaudit keeps its checkpoints. `None` means the usual place in the home folder.
    pub state_dir: Option<String>,
    /// The session's transcript, which tells when the session began.
    pub transcript: Option<PathBuf>,
}

/// The user sets this variable to say that nobody is there to answer a question.
pub const UNATTENDED_VARIABLE: &str = "CCAUDIT_UNATTENDED";

/// Whether a value of [`UNATTENDED_VARIABLE`] turns it on.
pub fn means_unattended(value: &str) -> bool {
    !["", "0", "false"].iter().any(|off| value.eq_ignore_ascii_case(off))
}
