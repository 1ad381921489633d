//! The four outcomes of a check, and their totals for a run.

use std::time::Duration;

use crate::plan::Check;
use crate::skip::Skip;
pub use crate::verdict::Verdict;

/// How one check ended, and what it took.
#[derive(Clone, Debug)]
pub struct CheckResult {
    pub outcome: Outcome,
    pub elapsed: Duration,
    /// The cost that a judge reported.
    pub cost_usd: Option<f64>,
    pub is_cached: bool,
    /// A shell check reached its own `timeout`.
    pub has_timed_out: bool,
}

impl From<Outcome> for CheckResult {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, elapsed: Duration::ZERO, cost_usd: None, is_cached: false, has_timed_out: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Pass(Verdict),
    Fail(Verdict),
    Skip(Skip),
    /// The check could not do its job. That is neither a pass nor a failure of the code under audit.
    Error(String),
}

impl Outcome {
    pub fn verdict(&self) -> Option<&Verdict> {
        match self {
            Self::Pass(verdict) | Self::Fail(verdict) => Some(verdict),
            _ => None,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Pass(_) => "pass",
            Self::Fail(_) => "fail",
            Self::Skip(_) => "skip",
            Self::Error(_) => "error",
        }
    }
}

impl Check {
    /// Whether this outcome of the check is only a warning.
    pub fn is_warning(&self, outcome: &Outcome) -> bool {
        self.only_warns && matches!(outcome, Outcome::Fail(_) | Outcome::Error(_))
    }

    pub fn outcome_name(&self, outcome: &Outcome) -> &'static str {
        if self.is_warning(outcome) { "warn" } else { outcome.name() }
    }
}

/// How many checks of a run ended in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub errors: usize,
    pub skipped: usize,
    /// Failures and errors of checks that only warn. These count nowhere else.
    pub warnings: usize,
    /// Findings in the baseline that are still there, and those that are gone.
    pub known: usize,
    pub fixed: usize,
}

impl Tally {
    /// The run's own outcome. A failure outranks an error, since it is certain.
    pub fn outcome_name(self) -> &'static str {
        match (self.failed, self.errors) {
            (0, 0) => "pass",
            (0, _) => "error",
            _ => "fail",
        }
    }

    pub fn add(&mut self, outcome: &Outcome, is_warning: bool) {
        let count = match outcome {
            _ if is_warning => &mut self.warnings,
            Outcome::Pass(_) => &mut self.passed,
            Outcome::Fail(_) => &mut self.failed,
            Outcome::Error(_) => &mut self.errors,
            Outcome::Skip(_) => &mut self.skipped,
        };
        *count += 1;
        self.known += outcome.verdict().map_or(0, |verdict| verdict.known);
        self.fixed += outcome.verdict().map_or(0, |verdict| verdict.fixed);
    }

    pub fn total(self) -> usize {
        self.passed + self.failed + self.errors + self.skipped + self.warnings
    }

    pub fn is_success(self) -> bool {
        self.failed + self.errors == 0
    }
}

/// `message`, then whatever a process printed.
pub(crate) fn with_output(message: &str, outputs: &[&str]) -> String {
    let outputs = outputs.iter().map(|text| text.trim_end().trim_start_matches(['\r', '\n']));
    std::iter::once(message).chain(outputs).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}
