//! The words for an outcome, which every format shares.

use ccaudit_audit::{Outcome, Plan, Skip, Tally};

use super::Paint;
use super::text::{count, printable, printable_line};

pub(super) enum Detail {
    Text(String),
    Failure(String),
    Hint(String),
}

/// All that a check had to say, safe to print.
pub(super) fn details(outcome: &Outcome) -> Vec<Detail> {
    match outcome {
        Outcome::Pass(verdict) | Outcome::Fail(verdict) => {
            let reason = verdict.reason().map(printable).map(Detail::Text);
            let failures = verdict.failures().map(printable).map(Detail::Failure);
            reason
                .into_iter()
                .chain(failures)
                .chain(verdict.hint().map(printable).map(Detail::Hint))
                .collect()
        }
        Outcome::Error(cause) => vec![Detail::Text(printable(cause))],
        Outcome::Skip(_) => Vec::new(),
    }
}

/// The same as one text, or why the check was skipped.
pub(crate) fn reason(plan: &Plan, outcome: &Outcome) -> Option<String> {
    if let Outcome::Skip(skip) = outcome {
        return Some(skip_cause(plan, *skip));
    }
    let lines: Vec<String> =
        details(outcome).iter().map(|detail| <[&str; 2]>::from(detail.parts()).concat()).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

impl Detail {
    /// What stands before the first line, and the text.
    pub(super) fn parts(&self) -> (&'static str, &str) {
        match self {
            Self::Text(text) => ("", text),
            Self::Failure(text) => ("- ", text),
            Self::Hint(text) => ("hint: ", text),
        }
    }
}

pub(super) fn skip_cause(plan: &Plan, skip: Skip) -> String {
    match skip {
        Skip::NoTranscript => "needs a transcript".to_owned(),
        Skip::AfterFailure(index) => format!("{} failed", printable_line(&plan.checks[index].label)),
        Skip::AfterError(index) => format!("{} had an error", printable_line(&plan.checks[index].label)),
    }
}

pub(crate) fn summary(tally: Tally, paint: Paint) -> String {
    let parts = [
        (tally.passed, paint.green(&format!("{} passed", tally.passed))),
        (tally.failed, paint.red(&format!("{} failed", tally.failed))),
        (tally.errors, paint.yellow(&count(tally.errors, "error"))),
        (tally.skipped, paint.dim(&format!("{} skipped", tally.skipped))),
    ];
    let parts: Vec<String> =
        parts.into_iter().filter(|(number, _)| *number > 0).map(|(_, text)| text).collect();
    if parts.is_empty() { "no checks to run".to_owned() } else { parts.join(", ") }
}
