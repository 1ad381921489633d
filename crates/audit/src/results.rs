//! Keeps the results of a run's checks until it ends, within a limit on their memory.
//!
//! When the results grow too large, the largest findings lists and outputs are shortened, all to the same size. So a
//! noisy check does not crowd out the others, and what is kept does not depend on the order in which checks finish.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::{CheckResult, Finding, Outcome, Verdict, keep_ends};

/// For the findings and the shown output of all checks. The gate makes a copy of them.
const MAX_TOTAL_BYTES: usize = 32 << 20;
/// With 20,000 checks, the limit above may be passed rather than leave nothing of each.
const MIN_BYTES_PER_PART: usize = 400;
/// For each end of the lines that are not findings: of one check, and of all checks together.
const MAX_LINES_BYTES_PER_END: usize = 256 << 10;
const MAX_TOTAL_LINES_BYTES_PER_END: usize = 2 << 20;
/// What the allocator adds to a short text, on average.
const BYTES_PER_ALLOCATION: usize = 16;

pub(crate) struct Results {
    by_index: BTreeMap<usize, CheckResult>,
    total_bytes: usize,
    /// The most that one check's findings, or one of its texts, may take. It only ever falls.
    bytes_per_part: usize,
    lines_bytes_per_end: usize,
}

impl Results {
    pub(crate) fn new(check_count: usize) -> Self {
        Self {
            by_index: BTreeMap::new(),
            total_bytes: 0,
            bytes_per_part: MAX_TOTAL_BYTES,
            lines_bytes_per_end: MAX_LINES_BYTES_PER_END
                .min(MAX_TOTAL_LINES_BYTES_PER_END / check_count.max(1)),
        }
    }

    /// Keeps a check's result, and returns it as it was kept.
    pub(crate) fn add(&mut self, index: usize, mut result: CheckResult) -> &CheckResult {
        if let Outcome::Pass(verdict) | Outcome::Fail(verdict) = &mut result.outcome {
            verdict.shrink_output(self.lines_bytes_per_end);
        }
        self.total_bytes += shorten(&mut result.outcome, self.bytes_per_part);
        self.by_index.insert(index, result);
        while self.total_bytes > MAX_TOTAL_BYTES && self.bytes_per_part > MIN_BYTES_PER_PART {
            self.bytes_per_part -= self.bytes_per_part / 8;
            let outcomes = self.by_index.values_mut().map(|result| &mut result.outcome);
            self.total_bytes = outcomes.map(|outcome| shorten(outcome, self.bytes_per_part)).sum();
        }
        &self.by_index[&index]
    }

    /// The results in the order of the plan.
    pub(crate) fn into_vec(self) -> Vec<CheckResult> {
        self.by_index.into_values().collect()
    }
}

/// Shortens each part of an outcome to `limit` bytes, and returns how many bytes are left in all.
fn shorten(outcome: &mut Outcome, limit: usize) -> usize {
    match outcome {
        Outcome::Skip(_) => 0,
        Outcome::Error(cause) => shorten_text(cause, limit),
        Outcome::Pass(verdict) | Outcome::Fail(verdict) => {
            let texts = [&mut verdict.reason, &mut verdict.output].into_iter().flatten();
            texts.map(|text| shorten_text(text, limit)).sum::<usize>() + shorten_findings(verdict, limit)
        }
    }
}

fn shorten_text(text: &mut String, limit: usize) -> usize {
    const GAP: &str = "\n[…]\n";
    if text.len() > limit {
        *text = keep_ends(std::mem::take(text), limit - GAP.len(), |_| GAP.to_owned());
    }
    text.shrink_to_fit();
    text.len()
}

/// Errors are kept before warnings. The errors that are left out become part of [`Verdict::unexplained`], so the gate
/// never takes such a failure for someone else's.
fn shorten_findings(verdict: &mut Verdict, limit: usize) -> usize {
    let mut bytes: usize = verdict.findings.iter().map(memory_of).sum();
    if bytes <= limit {
        return bytes;
    }
    verdict.findings.sort_by_cached_key(|finding| finding.is_warning);
    while bytes > limit
        && let Some(finding) = verdict.findings.pop()
    {
        bytes -= memory_of(&finding);
        verdict.left_out.count += 1;
        if !finding.is_warning {
            let mut hasher = DefaultHasher::new();
            finding.key().hash(&mut hasher);
            let sum = verdict.left_out.errors_hash.get_or_insert(0);
            *sum = sum.wrapping_add(hasher.finish());
        }
    }
    verdict.findings.shrink_to_fit();
    bytes
}

fn memory_of(finding: &Finding) -> usize {
    let optional = [&finding.quote, &finding.rule, &finding.test, &finding.tool, &finding.source];
    let always = [&finding.file, &finding.message, &finding.stable_message, &finding.printed];
    let texts = optional.into_iter().flatten().chain(always);
    size_of::<Finding>() + texts.map(|text| text.len() + BYTES_PER_ALLOCATION).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A failure with `count` findings of 20 KB, of which every other one is a warning.
    fn failure(count: usize) -> CheckResult {
        let finding = |number: usize| Finding {
            file: format!("{number}.py"),
            printed: "x".repeat(20_000),
            is_warning: number % 2 == 1,
            ..Finding::default()
        };
        Outcome::Fail(Verdict { findings: (0..count).map(finding).collect(), ..Verdict::default() }).into()
    }

    fn kept(counts: [usize; 3], order: [usize; 3]) -> Vec<Verdict> {
        let mut results = Results::new(3);
        for index in order {
            results.add(index, failure(counts[index]));
        }
        results.into_vec().into_iter().map(|result| result.outcome.verdict().unwrap().clone()).collect()
    }

    #[test]
    fn noisy_checks_share_the_room_in_whatever_order_they_finish() {
        let verdicts = kept([2_000, 10, 1_000], [0, 1, 2]);
        assert!(verdicts == kept([2_000, 10, 1_000], [2, 1, 0]));
        let totals: Vec<_> =
            verdicts.iter().map(|verdict| verdict.findings.len() + verdict.left_out.count).collect();
        assert_eq!(totals, [2_000, 10, 1_000]);
        assert_eq!(
            (verdicts[0].findings.len(), verdicts[1].findings.len()),
            (verdicts[2].findings.len(), 10)
        );
    }

    #[test]
    fn errors_that_are_left_out_stay_part_of_the_failure() {
        let unexplained = |count| kept([count, 0, 0], [0, 1, 2])[0].unexplained();
        assert!(unexplained(2_000).is_empty(), "only warnings are left out");
        assert_eq!(unexplained(4_000).len(), 1);
        assert_ne!(unexplained(4_000), unexplained(4_002));
    }
}
