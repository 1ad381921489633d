//! The audit that `init` makes from a project's tools often fails at first, for faults that were there before.

use ccaudit_audit::{Baseline, Plan, Report};

use crate::output::Format;

const OFFER: &str = "To accept today's findings, so that only new ones fail: ccaudit baseline project\n";

pub(super) fn text(audit: &str, plan: &Plan, report: &Report, format: Format) -> &'static str {
    let is_for_person = matches!(format, Format::Interactive | Format::Plain);
    let applies = audit == "project" && is_for_person && report.tally.failed > 0;
    if applies && !Baseline::file(plan).exists() { OFFER } else { "" }
}
