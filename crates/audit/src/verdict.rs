//! What a check reported, and which part of a failure its findings do not explain.

use std::collections::HashSet;
use std::ops::Range;

use ccaudit_sys::hash::Hasher;

use crate::baseline_record::Record;
use crate::{Finding, keep_ends};

/// The most that is shown of the lines that are not findings.
const MAX_SHOWN_BYTES: usize = 16 << 10;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    /// A judge's reason, or a shell check's stdout (stderr if that is empty). Once findings have been set
    /// aside, it only says why the others are not the whole failure.
    pub reason: Option<String>,
    /// Both streams of a shell check that failed. Once findings have been set aside, it only has the lines
    /// that belong to no finding and that the baseline does not know.
    pub output: Option<String>,
    pub failures: Option<Vec<String>>,
    pub hint: Option<String>,
    /// The findings that are not in the baseline.
    pub findings: Vec<Finding>,
    /// More findings that are not in the baseline, for which the run had no room.
    pub left_out: LeftOut,
    /// How many findings are in the baseline.
    pub known: usize,
    pub(crate) has_known_errors: bool,
    /// How many of the baseline's findings are gone.
    pub fixed: usize,
    /// `reason` and `output` are what the check printed, so they hold the findings too.
    pub lists_findings: bool,
    /// How many tests ran, if the check's output or report says so.
    pub tests_run: Option<usize>,
    /// Warnings for a user who makes a baseline of this failure.
    pub cautions: Vec<String>,
    pub(crate) remainder: Remainder,
    /// What a baseline that is being made will hold about this check.
    pub(crate) record: Option<Record>,
}

/// Findings that were counted but not kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LeftOut {
    pub count: usize,
    /// The sum of the hashes of those that are not warnings. `None` if all are.
    pub(crate) errors_hash: Option<u64>,
}

/// All of a shell check's failure that is not a finding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Remainder {
    /// The exit status. `None` for a judge, and for a pass.
    pub(crate) status: Option<i32>,
    /// Reasons why the findings may not be the whole failure. A baseline never accepts a failure that has one.
    pub(crate) gaps: Vec<String>,
    /// Lines of output that belong to no finding. A baseline takes out those that it knows.
    pub(crate) lines: Vec<OtherLine>,
    /// What the check's tests printed, which only matters for understanding a gap.
    pub(crate) test_output: Vec<String>,
    /// The output as baseline format 1 read it. Empty unless the check has such a baseline.
    pub(crate) format_1_findings: Vec<Finding>,
}

/// A line of output that belongs to no finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct OtherLine {
    pub(crate) text: String,
    /// The text without the parts that differ between runs or checkouts.
    pub(crate) masked: String,
    /// How many failures the line reports: 2 for `2 checks failed`, 1 for `FAILED: login`, 0 for a banner.
    pub(crate) faults: usize,
    pub(crate) looks_like_crash: bool,
}

impl Verdict {
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref().filter(|text| !text.trim().is_empty())
    }

    pub fn output(&self) -> Option<&str> {
        self.output.as_deref().filter(|text| !text.trim().is_empty())
    }

    pub fn failures(&self) -> impl Iterator<Item = &str> {
        self.failures.iter().flatten().map(String::as_str).filter(|text| !text.trim().is_empty())
    }

    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref().filter(|text| !text.trim().is_empty())
    }

    /// Puts the check's own hint before any that a judge gave.
    pub(crate) fn add_hint(&mut self, hint: &str) {
        self.hint = Some(match self.hint() {
            Some(judges) => format!("{hint}\n{judges}"),
            None => hint.to_owned(),
        });
    }

    pub fn is_from_shell(&self) -> bool {
        self.remainder.status.is_some()
    }

    /// All of a failure that is neither a finding nor known to the baseline, in words that stay the same
    /// from one run to the next. If this is empty, the findings are the whole failure.
    pub fn unexplained(&self) -> Vec<String> {
        let Remainder { status, gaps, lines, .. } = &self.remainder;
        let mut parts: Vec<String> = self.failures().map(str::to_owned).collect();
        let has_findings = self.has_known_errors || self.findings.iter().any(|finding| !finding.is_warning);
        match status {
            Some(status) if !has_findings && self.lists_findings => {
                parts.push(format!("exit status {status}"));
            }
            None if !has_findings && parts.is_empty() => parts.extend(self.reason().map(str::to_owned)),
            _ => {}
        }
        parts.extend(self.left_out.errors_hash.map(|hash| format!("findings that were left out: {hash:x}")));
        parts.extend(gaps.iter().map(|gap| ccaudit_diagnostics::mask_variable_parts(gap)));
        parts.extend(lines.iter().map(|line| line.masked.clone()));
        let mut seen = HashSet::new();
        parts.retain(|part| seen.insert(part.clone()));
        parts
    }

    /// Bounds the output that a finished check keeps in memory until the run ends. The middle of a long output becomes
    /// one line with a hash, so [`unexplained`](Self::unexplained) still changes when that part does.
    pub(crate) fn shrink_output(&mut self, bytes_per_end: usize) {
        let Remainder { lines, test_output, .. } = &mut self.remainder;
        if let Some(middle) = excess_middle(lines, bytes_per_end, |line| line.text.len() + line.masked.len())
        {
            let mut hasher = Hasher::default();
            for line in &lines[middle.clone()] {
                hasher.add(&line.masked);
            }
            let stand_in = OtherLine {
                text: "[…]".to_owned(),
                masked: hasher.finish(),
                faults: 0,
                looks_like_crash: false,
            };
            lines.splice(middle, [stand_in]);
        }
        if let Some(middle) = excess_middle(test_output, bytes_per_end, String::len) {
            test_output.splice(middle, ["[…]".to_owned()]);
        }
        lines.shrink_to_fit();
        test_output.shrink_to_fit();
        self.findings.shrink_to_fit();
        for text in [&mut self.reason, &mut self.output].into_iter().flatten() {
            text.shrink_to_fit();
        }
    }

    /// Drops the findings for which `keep` is false, and removes them from the reason and the output too.
    pub fn retain_findings(&mut self, mut keep: impl FnMut(&Finding) -> bool) {
        let dropped: Vec<Finding> = self.findings.extract_if(.., |finding| !keep(finding)).collect();
        self.forget(&dropped);
    }

    /// Notes that the baseline knows these findings, which have been taken out of `findings`.
    pub(crate) fn set_known(&mut self, known: &[Finding]) {
        self.known = known.len();
        self.has_known_errors = known.iter().any(|finding| !finding.is_warning);
        self.forget(known);
    }

    /// Takes findings that were set aside out of the reason, the output and a judge's failures.
    fn forget(&mut self, set_aside: &[Finding]) {
        if set_aside.is_empty() {
            return;
        }
        if let Some(failures) = &mut self.failures {
            failures.retain(|failure| !set_aside.iter().any(|finding| restates(failure, finding)));
        }
        let Remainder { gaps, lines, test_output, .. } = &self.remainder;
        let mut shown: Vec<&str> = lines.iter().map(|line| line.text.as_str()).collect();
        if !gaps.is_empty() {
            shown.extend(test_output.iter().map(String::as_str));
        }
        let output = keep_ends(shown.join("\n"), MAX_SHOWN_BYTES, |_| "\n[…]\n".to_owned());
        self.output = Some(output).filter(|text| !text.is_empty());
        self.reason = Some(gaps.join("\n")).filter(|text| !text.is_empty());
        self.lists_findings = false;
    }
}

/// The range of `lines` that is left over when `bytes_per_end` are kept at each end, if there is one.
fn excess_middle<T>(
    lines: &[T],
    bytes_per_end: usize,
    text_bytes: impl Fn(&T) -> usize,
) -> Option<Range<usize>> {
    let count_kept = |lines: &mut dyn Iterator<Item = &T>| {
        let mut bytes = 0;
        let mut count = 0;
        while bytes < bytes_per_end
            && let Some(line) = lines.next()
        {
            bytes += size_of::<T>() + text_bytes(line);
            count += usize::from(bytes <= bytes_per_end);
        }
        count
    };
    let middle = count_kept(&mut lines.iter())..lines.len() - count_kept(&mut lines.iter().rev());
    (!middle.is_empty()).then_some(middle)
}

/// Whether one of a judge's failures only repeats a finding.
fn restates(failure: &str, finding: &Finding) -> bool {
    let place = format!("{}:{}", finding.file, finding.line.unwrap_or_default());
    failure == finding.message
        || failure.strip_prefix(&place).is_some_and(|rest| !rest.starts_with(char::is_numeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shrunk(line_count: usize, middle_line: &str) -> Vec<String> {
        let mut texts: Vec<String> = (0..line_count).map(|number| format!("line {number}")).collect();
        texts[line_count / 2] = middle_line.to_owned();
        let line =
            |text: String| OtherLine { masked: text.clone(), text, faults: 0, looks_like_crash: false };
        let remainder = Remainder { lines: texts.into_iter().map(line).collect(), ..Remainder::default() };
        let mut verdict = Verdict { remainder, ..Verdict::default() };
        verdict.shrink_output(256 << 10);
        verdict.unexplained()
    }

    #[test]
    fn a_long_output_is_shrunk_and_a_change_in_its_middle_still_shows() {
        assert_eq!(shrunk(3, "a"), ["line 0", "a", "line 2"]);
        let long = shrunk(50_000, "a");
        assert!(long.len() < 10_000 && long[0] == "line 0" && long[long.len() - 1] == "line 49999");
        assert!(long == shrunk(50_000, "a") && long != shrunk(50_000, "b"));
    }
}
