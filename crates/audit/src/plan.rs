use std::path::PathBuf;
use std::time::Duration;

/// An audit, resolved down to the checks that it runs.
#[derive(Debug, Default)]
pub struct Plan {
    /// In a stable order: as listed, with folders sorted by name.
    pub checks: Vec<Check>,
    pub policy: Policy,
}

/// What `audit.yaml` says of a run as a whole.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub block_on_error: bool,
    pub max_blocks: usize,
    pub(crate) max_cost_usd: Option<f64>,
}

impl Default for Policy {
    fn default() -> Self {
        Self { block_on_error: false, max_blocks: 3, max_cost_usd: None }
    }
}

#[derive(Clone, Debug)]
pub struct Check {
    /// The name, followed by the path where two checks share one.
    pub label: String,
    pub description: Option<String>,
    pub file: PathBuf,
    pub kind: Kind,
    /// Indexes into the plan's checks.
    pub prerequisites: Vec<usize>,
    pub(crate) audit_dir: PathBuf,
    pub(crate) cwd: PathBuf,
    pub(crate) timeout: Duration,
    pub(crate) requires_transcript: bool,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Shell {
        /// The program and its arguments, from the shebang.
        interpreter: Vec<String>,
        /// What to run in place of a file with line ends that a shell cannot read.
        clean_copy: Option<String>,
    },
    Agent {
        model: String,
        prompt: String,
    },
}

impl Check {
    pub fn is_judged(&self) -> bool {
        matches!(self.kind, Kind::Agent { .. })
    }
}
