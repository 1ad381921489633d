//! A run's entry in the trail.

use ccaudit_audit::{Outcome, Plan, Report, keep_ends};
use ccaudit_claude::HookEvent;
use ccaudit_trail::{Draft, EventType};
use serde_json::json;

use crate::output::{Paint, wording};
use crate::{environment, trail_setup};

const MAX_REASON_BYTES: usize = 1_000;

/// `report` is `Err` with the cause if no check could run. Returns what the user must be told.
pub(super) fn record(
    audit: &str,
    plan: &Plan,
    report: Result<&Report, &str>,
    event: Option<&HookEvent>,
) -> Option<String> {
    if !trail_setup::is_on()
        || environment::is_inside_judge()
        || matches!(trail_setup::configured(), Ok(None))
    {
        return None;
    }
    let checks =
        plan.checks.iter().zip(report.iter().flat_map(|it| &it.conclusions)).map(|(check, conclusion)| {
            let outcome = &conclusion.outcome;
            let mut check = json!({ "name": check.label, "outcome": outcome.name() });
            if conclusion.is_cached {
                check["cached"] = true.into();
            }
            if let Some(mut reason) =
                wording::reason(plan, outcome).filter(|_| !matches!(outcome, Outcome::Pass(_)))
            {
                ccaudit_secrets::redact_in_place(&mut reason);
                check["reason"] = keep_ends(reason, MAX_REASON_BYTES, |_| " […] ".to_owned()).into();
            }
            check
        });
    let checks: Vec<_> = checks.collect();
    let (outcome, summary) = match report {
        Err(cause) => ("error", cause.trim().to_owned()),
        Ok(&Report { tally, .. }) => (tally.outcome_name(), wording::summary(tally, Paint::NONE)),
    };
    let details = json!({ "audit": audit, "outcome": outcome, "hook_event": event.and_then(HookEvent::name), "cost_usd": report.ok().and_then(Report::cost_usd), "checks": checks });
    trail_setup::record(
        vec![Draft::new(EventType::AuditResult, format!("audit {audit}: {summary}"), details)],
        event,
    )
}
