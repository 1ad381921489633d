//! A run's entry in the trail.

use ccaudit_agent::Event;
use ccaudit_audit::gate::Ending;
use ccaudit_audit::{Outcome, Plan, Report, Tally, keep_ends};
use ccaudit_trail::{Draft, EventType};
use serde_json::{Value, json};

use crate::audit_setup::AuditSetup;
use crate::output::{Paint, wording};
use crate::{environment, trail_setup};

const MAX_REASON_BYTES: usize = 1_000;
const MAX_LISTED_FILES: usize = 1_000;

/// How a stop ended, beyond the outcomes of its checks.
pub(super) struct StopRecord {
    pub(super) ending: Ending,
    /// Empty for a plain pass or block.
    pub(super) reason: String,
    pub(super) changed_audit_files: Vec<String>,
    pub(super) changed_by_checks: Vec<String>,
}

impl StopRecord {
    pub(super) fn new(ending: Ending, reason: String) -> Self {
        Self { ending, reason, changed_audit_files: Vec::new(), changed_by_checks: Vec::new() }
    }
}

/// `report` is `Err` with the cause if no check could run. Returns what the user must be told.
pub(super) fn record(
    audit: &str,
    plan: &Plan,
    report: Result<&Report, &str>,
    event: Option<&Event>,
) -> Option<String> {
    if !is_recording() {
        return None;
    }
    let mut entry = Entry::default();
    entry.add(plan, report, None);
    let (summary, details) = entry.finish(audit, event);
    trail_setup::record(vec![Draft::new(EventType::AuditResult, summary, details)], event)
}

/// One entry for all the work trees of a stop, of which the first is the one that the agent is in.
pub(super) fn record_stop(
    audit: &str,
    runs: &[(&AuditSetup, Result<Report, String>)],
    stop: &StopRecord,
    event: &Event,
) -> Option<String> {
    if !is_recording() {
        return None;
    }
    let mut entry = Entry::default();
    for (index, (setup, run)) in runs.iter().enumerate() {
        let work_tree = (index > 0).then(|| setup.tree.top.to_string_lossy());
        entry.add(&setup.plan, run.as_ref().map_err(String::as_str), work_tree.as_deref());
    }
    let (mut summary, mut details) = entry.finish(audit, Some(event));
    let ending = match stop.ending {
        Ending::Passed => "passed",
        Ending::Blocked => "blocked",
        Ending::LetGo(_) => "let_go",
        Ending::CouldNotRun => "could_not_run",
        Ending::Skipped => "skipped",
    };
    if runs.is_empty() {
        summary = format!("audit {audit}: skipped");
        details["outcome"] = "skip".into();
    } else if stop.ending != Ending::Passed {
        summary += &format!("; {}", ending.replace('_', " "));
    }
    // Checks that pass on a part of the work are no pass.
    if stop.ending == Ending::CouldNotRun && details["outcome"] == "pass" {
        details["outcome"] = "error".into();
    }
    details["ending"] = ending.into();
    if !stop.reason.is_empty() {
        summary += &format!(": {}", stop.reason);
        details["ending_reason"] = stop.reason.as_str().into();
    }
    let list = |files: &[String]| json!(files[..files.len().min(MAX_LISTED_FILES)]);
    details["audit_files_changed"] = list(&stop.changed_audit_files);
    details["changed_by_checks"] = list(&stop.changed_by_checks);
    trail_setup::record(vec![Draft::new(EventType::AuditResult, summary, details)], Some(event))
}

fn is_recording() -> bool {
    trail_setup::is_on() && !environment::is_inside_judge() && !matches!(trail_setup::configured(), Ok(None))
}

#[derive(Default)]
struct Entry {
    checks: Vec<Value>,
    tally: Tally,
    cost_usd: Option<f64>,
    tests_run: Option<usize>,
    /// Why a run could not start.
    fault: Option<String>,
}

impl Entry {
    fn add(&mut self, plan: &Plan, report: Result<&Report, &str>, work_tree: Option<&str>) {
        let report = match report {
            Ok(report) => report,
            Err(cause) => return self.fault = Some(cause.trim().to_owned()),
        };
        if let Some(cost) = report.cost_usd() {
            *self.cost_usd.get_or_insert_default() += cost;
        }
        for (check, conclusion) in plan.checks.iter().zip(&report.conclusions) {
            let outcome = &conclusion.outcome;
            self.tally.add(outcome);
            let mut fields = json!({ "name": check.label, "outcome": outcome.name() });
            if conclusion.is_cached {
                fields["cached"] = true.into();
            }
            if let Some(mut reason) =
                wording::reason(plan, outcome).filter(|_| !matches!(outcome, Outcome::Pass(_)))
            {
                ccaudit_secrets::redact_in_place(&mut reason);
                fields["reason"] = keep_ends(reason, MAX_REASON_BYTES, |_| " […] ".to_owned()).into();
            }
            if let Some(tests) = outcome.verdict().and_then(|verdict| verdict.tests_run) {
                fields["tests_run"] = tests.into();
                *self.tests_run.get_or_insert_default() += tests;
            }
            if let Some(work_tree) = work_tree {
                fields["work_tree"] = work_tree.into();
            }
            self.checks.push(fields);
        }
    }

    /// The message, and the further keys.
    fn finish(self, audit: &str, event: Option<&Event>) -> (String, Value) {
        let (outcome, summary) = match self.fault {
            Some(cause) if self.tally.failed == 0 => ("error", cause),
            _ => (self.tally.outcome_name(), wording::summary(self.tally, Paint::NONE)),
        };
        let mut details = json!({
            "audit": audit,
            "outcome": outcome,
            "hook_event": event.and_then(|event| event.name.as_deref()),
            "cost_usd": self.cost_usd,
            "checks": self.checks,
        });
        if let Some(tests) = self.tests_run {
            details["tests_run"] = tests.into();
        }
        (format!("audit {audit}: {summary}"), details)
    }
}
