//! How long a run can take before every check has ended or timed out.

use std::time::Duration;

use crate::{Plan, Settings};

/// The time that a run of `plan` needs if every check takes its whole `timeout`.
pub fn longest_run(plan: &Plan, settings: &Settings) -> Duration {
    let chain = longest_chain(plan);
    let runners = u32::try_from(settings.max_runners).unwrap_or(u32::MAX);
    if runners == 0 || settings.max_runners >= plan.checks.len() {
        return chain;
    }
    // At any moment either a check of the last chain to finish is running, or every runner is busy with others.
    let total: Duration = plan.checks.iter().map(|check| check.timeout).sum();
    chain + total.saturating_sub(chain) / runners
}

/// The greatest sum of timeouts along a chain of dependencies.
fn longest_chain(plan: &Plan) -> Duration {
    let checks = &plan.checks;
    let mut dependents = vec![Vec::new(); checks.len()];
    for (index, check) in checks.iter().enumerate() {
        for &prerequisite in &check.prerequisites {
            dependents[prerequisite].push(index);
        }
    }
    let mut waits_for: Vec<usize> = checks.iter().map(|check| check.prerequisites.len()).collect();
    let mut ready: Vec<usize> = (0..checks.len()).filter(|&index| waits_for[index] == 0).collect();
    let mut starts = vec![Duration::ZERO; checks.len()];
    let mut longest = Duration::ZERO;
    while let Some(index) = ready.pop() {
        let end = starts[index] + checks[index].timeout;
        longest = longest.max(end);
        for &dependent in &dependents[index] {
            starts[dependent] = starts[dependent].max(end);
            waits_for[dependent] -= 1;
            if waits_for[dependent] == 0 {
                ready.push(dependent);
            }
        }
    }
    longest
}
