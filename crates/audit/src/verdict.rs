//! What a check had to say, and which part of a failure its findings leave unexplained.

use std::collections::HashSet;

use crate::{Finding, keep_ends};

/// Of the lines that are no findings, no more are shown.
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
    /// Those that the baseline does not know.
    pub findings: Vec<Finding>,
    pub known: Vec<Finding>,
    /// How many of the baseline's findings are gone.
    pub fixed: usize,
    /// `reason` and `output` are what the check printed, so they hold the findings too.
    pub lists_findings: bool,
    /// How many tests ran, if the check's output or report says so.
    pub tests_run: Option<usize>,
    /// What to know before relying on a baseline of this failure.
    pub cautions: Vec<String>,
    pub(crate) remainder: Remainder,
}

/// All of a shell check's failure that is not a finding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Remainder {
    /// `None` for a judge, and for a pass.
    pub(crate) status: Option<i32>,
    /// Sentences that say why the findings may not be the whole failure. No baseline excuses one.
    pub(crate) gaps: Vec<String>,
    /// Lines of output that belong to no finding. A baseline takes out those that it knows.
    pub(crate) lines: Vec<LooseLine>,
    /// What the check's tests printed, which only matters for understanding a gap.
    pub(crate) test_output: Vec<String>,
    /// The output as baseline format 1 read it. Empty unless the check has such a baseline.
    pub(crate) format_1_findings: Vec<Finding>,
}

/// A line of output that belongs to no finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LooseLine {
    pub(crate) text: String,
    /// Without what differs between runs or checkouts.
    pub(crate) masked: String,
    /// How many faults it tells of: 2 for `2 checks failed`, 1 for `FAILED: login`, 0 for a banner.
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
        let has_findings = self.findings.iter().chain(&self.known).any(|finding| !finding.is_warning);
        match status {
            Some(status) if !has_findings && self.lists_findings => {
                parts.push(format!("exit status {status}"));
            }
            None if !has_findings && parts.is_empty() => parts.extend(self.reason().map(str::to_owned)),
            _ => {}
        }
        parts.extend(gaps.iter().map(|gap| ccaudit_diagnostics::mask_variable_parts(gap)));
        parts.extend(lines.iter().map(|line| line.masked.clone()));
        let mut seen = HashSet::new();
        parts.retain(|part| seen.insert(part.clone()));
        parts
    }

    /// Drops the findings that `keep` refuses, and all else that would still show them.
    pub fn retain_findings(&mut self, mut keep: impl FnMut(&Finding) -> bool) {
        let dropped: Vec<Finding> = self.findings.extract_if(.., |finding| !keep(finding)).collect();
        self.forget(&dropped);
    }

    /// Takes findings that were set aside out of the reason, the output and a judge's failures.
    pub(crate) fn forget(&mut self, set_aside: &[Finding]) {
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

/// Whether one of a judge's failures only repeats a finding.
fn restates(failure: &str, finding: &Finding) -> bool {
    let place = format!("{}:{}", finding.file, finding.line.unwrap_or_default());
    failure == finding.message
        || failure.strip_prefix(&place).is_some_and(|rest| !rest.starts_with(char::is_numeric))
}
