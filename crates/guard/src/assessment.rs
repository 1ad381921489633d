//! All that the guard concludes of a call.

use crate::risk::AtRisk;
use crate::verdict::Verdict;

#[derive(Debug, Default)]
pub struct Assessment {
    /// What the call would do, in words.
    pub effects: Vec<String>,
    pub at_risk: AtRisk,
    pub verdict: Verdict,
}
