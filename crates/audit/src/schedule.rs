//! Decides which checks may start. It knows nothing of processes or time.

use std::collections::BTreeSet;

use crate::outcome::Outcome;
use crate::skip::Skip;

pub(crate) struct Schedule {
    dependents: Vec<Vec<usize>>,
    unfinished_prerequisites: Vec<usize>,
    /// Why a check must be skipped, once a prerequisite has gone wrong.
    skip_reasons: Vec<Option<Skip>>,
    ready: BTreeSet<usize>,
}

impl Schedule {
    pub(crate) fn new(prerequisites: &[&[usize]]) -> Self {
        let mut dependents = vec![Vec::new(); prerequisites.len()];
        for (check, before) in prerequisites.iter().enumerate() {
            for &prerequisite in *before {
                dependents[prerequisite].push(check);
            }
        }
        Self {
            dependents,
            unfinished_prerequisites: prerequisites.iter().map(|before| before.len()).collect(),
            skip_reasons: vec![None; prerequisites.len()],
            ready: (0..prerequisites.len()).filter(|&check| prerequisites[check].is_empty()).collect(),
        }
    }

    /// The first check whose prerequisites have finished and that `fits`, and any reason to skip it.
    pub(crate) fn take(&mut self, fits: impl Fn(usize) -> bool) -> Option<(usize, Option<Skip>)> {
        let check =
            self.ready.iter().copied().find(|&check| self.skip_reasons[check].is_some() || fits(check))?;
        self.ready.remove(&check);
        Some((check, self.skip_reasons[check]))
    }

    pub(crate) fn put_back(&mut self, check: usize) {
        self.ready.insert(check);
    }

    pub(crate) fn finish(&mut self, check: usize, outcome: &Outcome) {
        let skip_reason = match outcome {
            Outcome::Pass(_) => None,
            Outcome::Fail(_) => Some(Skip::AfterFailure(check)),
            Outcome::Error(_) => Some(Skip::AfterError(check)),
            Outcome::Skip(skip) => skip.is_inherited().then_some(*skip),
        };
        for &dependent in &self.dependents[check] {
            // Keep the smallest reason and not the first, so that the report does not depend on timing.
            self.skip_reasons[dependent] = self.skip_reasons[dependent].into_iter().chain(skip_reason).min();
            self.unfinished_prerequisites[dependent] -= 1;
            if self.unfinished_prerequisites[dependent] == 0 {
                self.ready.insert(dependent);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::Verdict;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_check_runs_once_after_its_prerequisites_unless_one_went_wrong(
            graph in prop::collection::vec((any::<u16>(), prop::bool::weighted(0.2)), 1..14),
            finishing_order in prop::collection::vec(any::<prop::sample::Index>(), 14),
        ) {
            let before: Vec<Vec<usize>> = graph.iter().enumerate()
                .map(|(check, (mask, _))| (0..check).filter(|other| mask & (mask >> 1) & (1 << other) != 0).collect())
                .collect();
            let mut schedule = Schedule::new(&before.iter().map(Vec::as_slice).collect::<Vec<_>>());
            let mut passed: Vec<Option<bool>> = vec![None; graph.len()];
            let mut running = Vec::new();
            for pick in finishing_order.iter().take(graph.len()) {
                running.extend(std::iter::from_fn(|| schedule.take(|_| true)));
                for check in (0..graph.len()).filter(|&check| passed[check].is_none()) {
                    let free = before[check].iter().all(|&other| passed[other].is_some());
                    prop_assert_eq!(running.iter().filter(|(other, _)| *other == check).count(), usize::from(free));
                }
                let (check, skip) = running.swap_remove(pick.index(running.len()));
                prop_assert_eq!(skip.is_none(), before[check].iter().all(|&other| passed[other] == Some(true)));
                let outcome = match skip {
                    Some(skip) => Outcome::Skip(skip),
                    None if graph[check].1 => Outcome::Fail(Verdict::default()),
                    None => Outcome::Pass(Verdict::default()),
                };
                passed[check] = Some(matches!(outcome, Outcome::Pass(_)));
                schedule.finish(check, &outcome);
            }
            prop_assert!(passed.iter().all(Option::is_some));
        }
    }
}
