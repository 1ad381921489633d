//! A run's entry in the trail.

use ccaudit_audit::{Outcome, Plan, keep_ends};
use ccaudit_claude::HookEvent;
use ccaudit_trail::{Draft, EventType};
use serde_json::json;

use crate::output::{Paint, wording};
use crate::{environment, trail_setup};

const MAX_REASON_BYTES: usize = 1_000;

/// `outcomes` is `Err` with the cause if no check could run. Returns what the user must be told.
pub(super) fn record(
    audit: &str,
    plan: &Plan,
    outcomes: Result<&[(usize, Outcome)], &str>,
    event: Option<&HookEvent>,
) -> Option<String> {
    let is_off = trail_setup::off_switch().is_some_and(|switch| switch.exists());
    if is_off || environment::is_inside_judge() || matches!(trail_setup::configured(), Ok(None)) {
        return None;
    }
    let mut tally = ccaudit_audit::Tally::default();
    let checks = outcomes.unwrap_or_default().iter().map(|(index, outcome)| {
        tally.add(outcome);
        let mut check = json!({ "name": plan.checks[*index].label, "outcome": outcome.name() });
        if let Some(mut reason) =
            wording::reason(plan, outcome).filter(|_| !matches!(outcome, Outcome::Pass(_)))
        {
            ccaudit_secrets::redact_in_place(&mut reason);
            check["reason"] = keep_ends(reason, MAX_REASON_BYTES, |_| " […] ".to_owned()).into();
        }
        check
    });
    let checks: Vec<_> = checks.collect();
    let (outcome, summary) = match outcomes {
        Err(cause) => ("error", cause.trim().to_owned()),
        Ok(_) => (tally.outcome_name(), wording::summary(tally, Paint::NONE)),
    };
    let details = json!({ "audit": audit, "outcome": outcome, "hook_event": event.and_then(HookEvent::name), "checks": checks });
    trail_setup::record(
        vec![Draft::new(EventType::AuditResult, format!("audit {audit}: {summary}"), details)],
        event,
    )
}
