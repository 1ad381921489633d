//! Suggests `ccaudit baseline` when the `project` audit fails. Its first run often fails on problems that were
//! already there.

use ccaudit_audit::{Baseline, Outcome, Plan, Report};

use crate::output::Format;

const OFFER: &str = "To accept today's findings, so that only new ones fail: ccaudit baseline project\n";

pub(super) fn text(audit: &str, plan: &Plan, report: &Report, format: Format) -> &'static str {
    let is_for_person = matches!(format, Format::Interactive | Format::Plain);
    // A baseline cannot accept a failure with no findings, such as that of a tool which is not installed.
    let has_findings =
        |outcome: &Outcome| matches!(outcome, Outcome::Fail(verdict) if !verdict.findings.is_empty());
    let can_help =
        report.tally.failed > 0 && report.results.iter().any(|result| has_findings(&result.outcome));
    let applies = audit == "project" && is_for_person && can_help;
    if applies && !Baseline::file(plan).exists() { OFFER } else { "" }
}
