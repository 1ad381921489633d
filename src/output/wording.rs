//! Describes checks and their outcomes. All output formats share this text.

use ccaudit_audit::{Check, CheckResult, Kind, Outcome, Plan, Report, Skip, Tally};

use super::text::{count, dollars, printable, printable_line, time};
use super::{Paint, findings};

pub(super) enum Detail {
    Text(String),
    Failure(String),
    Hint(String),
}

/// A check's output, findings and hint, safe to print.
pub(super) fn details(outcome: &Outcome) -> Vec<Detail> {
    let verdict = match outcome {
        Outcome::Pass(verdict) | Outcome::Fail(verdict) => verdict,
        Outcome::Error(cause) => return vec![Detail::Text(printable(cause))],
        Outcome::Skip(_) => return Vec::new(),
    };
    let text = |text: &str| Detail::Text(printable(text));
    let mut details = Vec::new();
    if !verdict.is_from_shell() {
        details.extend(verdict.reason().map(text));
        details.extend(findings::listed(verdict).map(Detail::Failure));
    } else if !verdict.lists_findings {
        details.extend(findings::listed(verdict).map(Detail::Failure));
        details.extend(verdict.reason().into_iter().chain(verdict.output()).map(text));
    } else if verdict.findings.is_empty() || findings::are_at_start_of_output(verdict) {
        details.extend(verdict.output().or(verdict.reason()).map(text));
    } else {
        details.extend(findings::listed(verdict).map(Detail::Failure));
        details.extend(findings::rest_of_output(verdict).as_deref().map(text));
    }
    details.extend(verdict.failures().map(printable).map(Detail::Failure));
    details.extend(verdict.hint().map(printable).map(Detail::Hint));
    details
}

/// The [`details`] as one text, or the reason why the check was skipped.
pub(crate) fn reason(plan: &Plan, outcome: &Outcome) -> Option<String> {
    if let Outcome::Skip(skip) = outcome {
        return Some(skip_cause(plan, *skip));
    }
    let lines: Vec<String> =
        details(outcome).iter().map(|detail| <[&str; 2]>::from(detail.parts()).concat()).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

impl Detail {
    /// The prefix for the first line, and the text.
    pub(super) fn parts(&self) -> (&'static str, &str) {
        match self {
            Self::Text(text) => ("", text),
            Self::Failure(text) => ("- ", text),
            Self::Hint(text) => ("hint: ", text),
        }
    }
}

pub(crate) fn skip_cause(plan: &Plan, skip: Skip) -> String {
    match skip {
        Skip::NoTranscript => "needs a transcript".to_owned(),
        Skip::NoToolCall => "nothing to judge: the agent called no tool".to_owned(),
        Skip::NoToolCallInTurn => {
            "nothing to judge: it covers the latest turn, in which the agent called no tool".to_owned()
        }
        Skip::NoTestChanged => "nothing to judge: no test changed".to_owned(),
        Skip::Unchanged => "none of its `paths` changed".to_owned(),
        Skip::NoSuchFiles => "no file in the project matches its `paths`".to_owned(),
        Skip::Unless => "a file of its `unless` changed".to_owned(),
        Skip::NeedsChanges => "with `unless`, it runs only on changes".to_owned(),
        Skip::AfterFailure(index) => format!("{} failed", printable_line(&plan.checks[index].label)),
        Skip::AfterError(index) => format!("{} had an error", printable_line(&plan.checks[index].label)),
    }
}

pub(crate) fn summary(tally: Tally, paint: Paint) -> String {
    let parts = [
        (tally.passed, paint.green(&format!("{} passed", tally.passed))),
        (tally.failed, paint.red(&format!("{} failed", tally.failed))),
        (tally.errors, paint.yellow(&count(tally.errors, "error"))),
        (tally.warnings, paint.yellow(&count(tally.warnings, "warning"))),
        (tally.skipped, paint.dim(&format!("{} skipped", tally.skipped))),
    ];
    let parts: Vec<String> =
        parts.into_iter().filter(|(number, _)| *number > 0).map(|(_, text)| text).collect();
    let baseline = match (tally.known, tally.fixed) {
        (0, 0) => String::new(),
        (known, fixed) => format!("; baseline: {known} known, {fixed} fixed"),
    };
    if parts.is_empty() { "no checks to run".to_owned() } else { parts.join(", ") + &baseline }
}

/// The time and cost to show after an agent check's name, or "(cached)".
pub(super) fn cost_suffix(check: &Check, result: &CheckResult) -> String {
    match result.cost_usd {
        _ if result.is_cached => " (cached)".to_owned(),
        Some(cost) => format!(" ({}, {})", time(result.elapsed), dollars(cost)),
        None if check.is_judged() && !result.elapsed.is_zero() => {
            format!(" ({})", time(result.elapsed))
        }
        None => String::new(),
    }
}

/// The time and cost to show after the summary, if the run had judges.
pub(crate) fn run_cost(report: &Report) -> String {
    report
        .cost_usd()
        .map(|cost| format!(" ({}, {})", time(report.elapsed), dollars(cost)))
        .unwrap_or_default()
}

pub(crate) fn kind(check: &Check) -> String {
    match &check.kind {
        Kind::Agent { model, .. } => format!("agent ({})", printable_line(model)),
        kind => kind.name().to_owned(),
    }
}

pub(crate) fn after(plan: &Plan, check: &Check) -> Option<String> {
    let names = || check.prerequisites.iter().map(|&index| printable_line(&plan.checks[index].label));
    match check.prerequisites.len() {
        0 => None,
        1..=3 => Some(format!("(after {})", names().collect::<Vec<_>>().join(", "))),
        many => Some(format!("(after {many} checks)")),
    }
}
