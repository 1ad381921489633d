//! Turns an audit's results into a hook's reply: one text for the agent, and one for the user.

use ccaudit_agent::{AUDIT_REPLY_PREFIX, Event, EventKind, Reply};
use ccaudit_audit::gate::{CheckAction, Ending, Status, StopResult, TreeRun};
use ccaudit_audit::{LoadedAudit, Outcome, Report, Skip};

use crate::output::feedback::{self, Section};
use crate::output::text::printable_line;
use crate::output::{Paint, gate_messages, problems};
use crate::state;

/// A check, or a whole run that could not start.
struct Item {
    status: Status,
    /// The check's whole output. `None` if there is nothing to report.
    for_user: Option<Section>,
    /// The part of the output that the agent's own changes caused.
    for_agent: Option<Section>,
}

pub(super) fn build(audit: &str, result: &StopResult, event: &Event, trail_error: Option<String>) -> Reply {
    let StopResult { facts, decision, .. } = result;
    let all_items: Vec<Item> = result.runs.iter().flat_map(items).collect();
    let mut remarks: Vec<String> = result.runs.iter().flat_map(|run| remarks_on_run(run, event)).collect();
    remarks.extend(gate_messages::remarks(result));
    remarks.extend(trail_error);
    let remarks: Vec<Section> = remarks.into_iter().map(Section::note).collect();

    let opening = format!("{AUDIT_REPLY_PREFIX}{}`", printable_line(audit));
    let is_blocked = decision.ending == Ending::Blocked;
    // Failures come first, then errors, then the checks that these held up.
    let mut items: Vec<(&Item, CheckAction)> =
        all_items.iter().zip(decision.actions.iter().copied()).collect();
    items.sort_by_key(|(item, _)| (item.status == Status::Skipped, item.status != Status::Failed));

    let (mut for_agent, mut for_user) = (Vec::new(), Vec::new());
    for (item, action) in items {
        let is_error = matches!(item.status, Status::Error | Status::TimedOut);
        let goes_to_agent =
            is_blocked && !matches!(action, CheckAction::NotBlocked(_)) && item.status != Status::Warned;
        if goes_to_agent {
            // A strict audit sends the whole failure to the agent, whoever caused it.
            for_agent.extend(if facts.policy.is_strict { &item.for_user } else { &item.for_agent });
        }
        if is_error || !goes_to_agent {
            for_user.extend(&item.for_user);
        }
    }
    let uncertain = gate_messages::uncertain_files(&result.uncertain_files).filter(|_| is_blocked);
    let block = is_blocked.then(|| {
        let request = gate_messages::request(&event.kind, facts, decision);
        let uncertain = uncertain.as_ref().map_or("", |_| gate_messages::UNCERTAIN_FILES_FOR_AGENT);
        feedback::for_agent(&format!("{opening} {request}{uncertain}"), for_agent)
    });
    let uncertain = uncertain.map(Section::note);
    for_user.extend(uncertain.iter().chain(&remarks));
    let headline = format!("{opening} {}", gate_messages::headline_for_user(facts, decision));
    let notice = (!for_user.is_empty()).then(|| feedback::for_user(&headline, for_user));
    Reply { block, notice, ..Reply::default() }
}

/// One item for each check, in the same order as the decision's `actions`.
fn items(run: &TreeRun) -> Vec<Item> {
    let in_tree = |title: &str| match &run.label {
        Some(tree) => format!("{title} (in the work tree {})", printable_line(tree)),
        None => title.to_owned(),
    };
    let report = match &run.report {
        Ok(report) => report,
        Err(cause) => {
            let section = if run.audit.problems.has_errors() {
                let title = in_tree("No check ran, because the audit has mistakes");
                Section { title, body: render_problems(&run.audit), hint: None }
            } else {
                Section::note(cause.clone())
            };
            return vec![Item {
                status: Status::Error,
                for_user: Some(section.clone()),
                for_agent: Some(section),
            }];
        }
    };
    let section = |index, outcome| {
        let section = Section::about(&run.audit.plan, index, outcome)?;
        Some(Section { title: in_tree(&section.title), ..section })
    };
    let checks = run.checks.iter().zip(&report.results).enumerate();
    checks
        .map(|(index, (check, result))| Item {
            status: check.facts.status,
            for_user: section(index, &result.outcome),
            for_agent: section(index, &check.for_agent),
        })
        .collect()
}

fn render_problems(audit: &LoadedAudit) -> String {
    problems::render(audit.problems.iter(), &audit.project.dir, Paint::NONE)
}

fn remarks_on_run(run: &TreeRun, event: &Event) -> Vec<String> {
    let mut remarks = Vec::new();
    if run.label.is_none() && !run.audit.problems.has_errors() {
        remarks.extend(Some(render_problems(&run.audit)).filter(|warnings| !warnings.is_empty()));
        if run.audit.plan.checks.is_empty() {
            remarks.push("It has no checks.".to_owned());
        }
    }
    if let Ok(report) = &run.report {
        remarks.extend(skip_warnings(&run.audit, report, Some(event)));
    }
    remarks
}

/// Warnings for skipped checks that suggest a wrong setup. Each is shown once in a session.
fn skip_warnings(audit: &LoadedAudit, report: &Report, event: Option<&Event>) -> Vec<String> {
    let mut warnings = missing_transcript_warnings(audit, report, event);
    for (check, result) in audit.plan.checks.iter().zip(&report.results) {
        if result.outcome == Outcome::Skip(Skip::NoSuchFiles) {
            warnings
                .push(format!("`{}` did not run: no file in the project matches its `paths`.", check.label));
        }
    }
    let session = event.and_then(|event| event.session_id.as_deref());
    warnings.retain(|warning| state::is_first_time(&format!("{session:?}{warning}")));
    warnings
}

/// Warnings for checks that were skipped because the event's transcript is missing. There are none at a prompt, since
/// the file does not exist before the first one.
pub(super) fn missing_transcript_warnings(
    audit: &LoadedAudit,
    report: &Report,
    event: Option<&Event>,
) -> Vec<String> {
    let named = event
        .filter(|event| !matches!(event.kind, EventKind::Prompt(_)))
        .and_then(|event| event.transcript.as_deref());
    let Some(transcript) = named else { return Vec::new() };
    let checks = audit.plan.checks.iter().zip(&report.results);
    let skipped = checks.filter(|(_, result)| result.outcome == Outcome::Skip(Skip::NoTranscript));
    skipped
        .map(|(check, _)| {
            format!("`{}` did not run: the transcript {} is missing.", check.label, transcript.display())
        })
        .collect()
}
