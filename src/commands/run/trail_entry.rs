//! Records an audit's run in the trail.

use ccaudit_agent::{Event, EventKind};
use ccaudit_audit::gate::{Ending, StopResult};
use ccaudit_audit::{LoadedAudit, Outcome, Report, Tally, keep_ends};
use ccaudit_config::Severity;
use ccaudit_trail::Draft;
use ccaudit_trail::entry::{self, AuditResult, CheckResult, Details};

use crate::cli::RunArguments;
use crate::output::{Paint, failing_lines, gate_messages, problems, wording};
use crate::review::{passed_files, test_counts};
use crate::{environment, trail_setup};

/// Small enough that a shortened reason, with its `[…]` marker, fits in the HTML report without being cut again.
const MAX_REASON_BYTES: usize = 3_900;
const MAX_LINE_BYTES: usize = 500;
const MAX_MISTAKES: usize = 20;
const MAX_LISTED_FILES: usize = 1_000;

/// Records a run. `report` is `Err` with the cause if no check could run. Returns a warning if the trail could not be
/// written.
pub(super) fn record(
    audit: &str,
    loaded: &LoadedAudit,
    report: Result<&Report, &str>,
    event: Option<&Event>,
    is_blocked: bool,
) -> Option<String> {
    if !is_recording() {
        return None;
    }
    let mut totals = Totals::new(event);
    totals.add(loaded, report, None);
    record_totals(audit, totals, event, is_blocked)
}

/// Records that a call was denied before any check could run.
pub(super) fn record_denial(audit: &str, cause: &str, event: &Event) -> Option<String> {
    if !is_recording() {
        return None;
    }
    record_totals(audit, Totals { error: Some(cause.to_owned()), ..Totals::default() }, Some(event), true)
}

fn record_totals(audit: &str, totals: Totals, event: Option<&Event>, is_blocked: bool) -> Option<String> {
    let (summary, mut result) = totals.finish(audit, event);
    // A block after a call only sends feedback, since the call has run.
    let can_deny =
        event.is_some_and(|event| matches!(event.kind, EventKind::BeforeCall(_) | EventKind::Prompt(_)));
    result.denied = can_deny.then_some(is_blocked);
    if let Some(call) = event.and_then(Event::call) {
        result.tool_name = Some(call.tool.clone());
        result.tool_use_id.clone_from(&call.id);
        result.subject = call.subject().map(str::to_owned);
    }
    trail_setup::record(vec![Draft::new(summary, Details::AuditResult(result))], event)
}

pub(super) fn record_stop(summary: String, answer: &AuditResult, event: &Event) -> Option<String> {
    if !is_recording() {
        return None;
    }
    trail_setup::record(vec![Draft::new(summary, Details::AuditResult(answer.clone()))], Some(event))
}

/// Builds the summary and the details of a stop's entry, which covers all its work trees. `stop` is `None` if the
/// agent is only waiting for a subagent.
pub(super) fn of_stop(
    arguments: &RunArguments,
    stop: Option<&StopResult>,
    event: &Event,
) -> (String, AuditResult) {
    let audit = &*arguments.audit;
    let mut totals = Totals::new(Some(event));
    for run in stop.iter().flat_map(|stop| &stop.runs) {
        let work_tree = run.label.is_some().then(|| run.audit.tree.top.to_string_lossy());
        totals.add(&run.audit, run.report.as_ref().map_err(String::as_str), work_tree.as_deref());
    }
    let (mut summary, mut result) = totals.finish(audit, Some(event));
    let ending = match stop.map_or(Ending::Skipped, |stop| stop.decision.ending) {
        Ending::Passed => entry::Ending::Passed,
        Ending::Blocked => entry::Ending::Blocked,
        Ending::LetGo(_) => entry::Ending::LetGo,
        Ending::CouldNotRun => entry::Ending::CouldNotRun,
        Ending::Skipped => entry::Ending::Skipped,
    };
    if stop.is_none() {
        summary = format!("audit {audit}: skipped");
        result.outcome = entry::Outcome::Skip;
    } else if ending != entry::Ending::Passed {
        summary += &format!("; {}", ending.label());
    }
    // If only part of the work was audited, passing checks do not make a pass.
    if ending == entry::Ending::CouldNotRun && result.outcome == entry::Outcome::Pass {
        result.outcome = entry::Outcome::Error;
    }
    result.ending = Some(ending);
    let reason =
        stop.map_or_else(|| gate_messages::WAITS_FOR_SUBAGENT.to_owned(), gate_messages::ending_reason);
    if !reason.is_empty() {
        summary += &format!(": {reason}");
        result.ending_reason = Some(reason);
    }
    let audit_files: Vec<_> = stop.iter().flat_map(|stop| &stop.changed_audit_files).cloned().collect();
    let changed_files: Vec<_> = stop.iter().flat_map(|stop| &stop.changed_by_checks).cloned().collect();
    // `trail log` shows only the summary, where either of these would look like a plain pass.
    for (words, files) in [("changed by checks", &changed_files), ("audit files changed", &audit_files)] {
        match &files[..] {
            [] => {}
            [file] => summary += &format!("; {words}: {file}"),
            [file, others @ ..] => summary += &format!("; {words}: {file} and {} more", others.len()),
        }
    }
    result.audit_files_changed = Some(audit_files.into_iter().take(MAX_LISTED_FILES).collect());
    result.changed_by_checks = Some(changed_files.into_iter().take(MAX_LISTED_FILES).collect());
    result.chosen_checks.clone_from(&arguments.check);
    if let Some(stop) = stop {
        add_review_fields(&mut result, stop);
    }
    (summary, result)
}

fn add_review_fields(result: &mut AuditResult, stop: &StopResult) {
    result.idle = stop.is_idle;
    result.stashes = stop.stashes.iter().map(|stash| format!("{} ({})", stash.name, stash.subject)).collect();
    let needed = stop.needed_files.iter().cloned();
    result.uncommitted_needs =
        needed.map(|file| entry::NeededFile { path: file.path, needed_by: file.needed_by }).collect();
    if stop.decision.ending != Ending::Blocked {
        let loaded = stop.runs.iter().filter(|run| !run.audit.problems.has_errors());
        result.trees = loaded
            .map(|run| passed_files::record(&run.audit.tree, stop.decision.ending == Ending::Passed))
            .collect();
    }
}

pub(super) fn is_recording() -> bool {
    trail_setup::is_on() && !environment::is_inside_judge() && !matches!(trail_setup::configured(), Ok(None))
}

#[derive(Default)]
struct Totals {
    checks: Vec<CheckResult>,
    tally: Tally,
    cost_usd: Option<f64>,
    tests_run: Option<usize>,
    /// Why a run could not start.
    error: Option<String>,
    mistakes: Vec<String>,
    may_lower_test_counts: bool,
}

impl Totals {
    fn new(event: Option<&Event>) -> Self {
        Self { may_lower_test_counts: test_counts::is_trusted_run(event), ..Self::default() }
    }

    fn add(&mut self, audit: &LoadedAudit, report: Result<&Report, &str>, work_tree: Option<&str>) {
        let plan = &audit.plan;
        let errors = audit.problems.iter().filter(|problem| matches!(problem.severity, Severity::Error));
        for error in errors.take(MAX_MISTAKES) {
            let text = problems::render(std::iter::once(error), &audit.project.dir, Paint::NONE);
            self.mistakes.push(shortened(text.trim_end().to_owned(), MAX_REASON_BYTES));
        }
        let report = match report {
            Ok(report) => report,
            Err(cause) => {
                self.error = Some(cause.trim().to_owned());
                return;
            }
        };
        if let Some(cost) = report.cost_usd() {
            *self.cost_usd.get_or_insert_default() += cost;
        }
        for (check, result) in plan.checks.iter().zip(&report.results) {
            let outcome = &result.outcome;
            self.tally.add(outcome, check.is_warning(outcome));
            let reason = wording::reason(plan, outcome).filter(|_| !matches!(outcome, Outcome::Pass(_)));
            let tests_run = outcome.verdict().and_then(|verdict| verdict.tests_run);
            if let Some(tests) = tests_run {
                *self.tests_run.get_or_insert_default() += tests;
            }
            // A run that failed may have ended early.
            let may_lower = self.may_lower_test_counts && matches!(outcome, Outcome::Pass(_));
            let tests_before =
                outcome.verdict().and_then(|_| test_counts::swap_count(audit, check, tests_run, may_lower));
            self.checks.push(CheckResult {
                name: check.label.clone(),
                outcome: match outcome {
                    _ if check.is_warning(outcome) => entry::Outcome::Warn,
                    Outcome::Pass(_) => entry::Outcome::Pass,
                    Outcome::Fail(_) => entry::Outcome::Fail,
                    Outcome::Skip(_) => entry::Outcome::Skip,
                    Outcome::Error(_) => entry::Outcome::Error,
                },
                cached: result.is_cached,
                reason: reason.map(|reason| shortened(reason, MAX_REASON_BYTES)),
                failing_lines: failing_lines::select(outcome)
                    .into_iter()
                    .map(|line| shortened(line, MAX_LINE_BYTES))
                    .collect(),
                tests_run,
                tests_before,
                work_tree: work_tree.map(str::to_owned),
            });
        }
    }

    /// Returns the entry's summary and its details.
    fn finish(self, audit: &str, event: Option<&Event>) -> (String, AuditResult) {
        let outcome = if self.tally.failed > 0 {
            entry::Outcome::Fail
        } else if self.tally.errors > 0 || self.error.is_some() {
            entry::Outcome::Error
        } else {
            entry::Outcome::Pass
        };
        let error = self.error.filter(|_| outcome == entry::Outcome::Error);
        let summary = error.unwrap_or_else(|| wording::summary(self.tally, Paint::NONE));
        let result = AuditResult {
            audit: audit.to_owned(),
            outcome,
            hook_event: event.and_then(|event| event.name.clone()),
            cost_usd: self.cost_usd,
            checks: self.checks,
            mistakes: self.mistakes,
            tests_run: self.tests_run,
            ..AuditResult::default()
        };
        (format!("audit {audit}: {summary}"), result)
    }
}

/// Redacts and then shortens. In the other order, a secret that was cut would not be recognised.
fn shortened(mut text: String, max_bytes: usize) -> String {
    ccaudit_secrets::redact_in_place(&mut text);
    keep_ends(text, max_bytes, |_| " […] ".to_owned())
}
