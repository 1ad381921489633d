//! The guard's full analysis of a call, which `ccaudit guard explain` prints.

use crate::risk::AtRisk;
use crate::verdict::Verdict;

#[derive(Debug, Default)]
pub struct Assessment {
    /// A description of each thing that the call would do.
    pub effects: Vec<String>,
    pub at_risk: AtRisk,
    pub verdict: Verdict,
}
