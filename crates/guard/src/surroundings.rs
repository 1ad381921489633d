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
    /// The session's transcript, which tells when the session began.
    pub transcript: Option<PathBuf>,
}
