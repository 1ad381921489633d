//! Collects what the runs of one hook call found, and turns it into the reply.

use std::collections::BTreeSet;

use ccaudit_agent::{AUDIT_OPENING, Event, EventKind, Reply};
use ccaudit_audit::gate::{Blame, CheckFacts, Decision, Ending, Facts, Handling, Status};
use ccaudit_audit::{Conclusion, Outcome, Policy, Report, Skip};

use crate::audit_setup::{AuditSetup, Occasion};
use crate::output::feedback::{self, Section};
use crate::output::text::printable_line;
use crate::output::{Paint, gate as words, problems};
use crate::state;

#[derive(Default)]
pub(super) struct Results {
    items: Vec<Item>,
    /// For the user alone.
    remarks: Vec<Section>,
    /// Files that are judged as the agent's, though we cannot tell who changed them.
    doubts: BTreeSet<String>,
}

/// A check, or a whole run that could not start.
struct Item {
    facts: CheckFacts,
    /// All that it had to say. `None` if that is no news.
    for_user: Option<Section>,
    /// The part that the agent has to answer for.
    for_agent: Option<Section>,
}

impl Results {
    /// Runs an audit, and notes its mistakes and what kept it from running. The caller adds the report's checks.
    pub(super) fn run(
        &mut self,
        audit: &AuditSetup,
        occasion: &Occasion,
        tree: Option<&str>,
    ) -> Result<Report, String> {
        let mistakes = problems::render(audit.problems.iter(), &audit.project.dir, Paint::NONE);
        if audit.problems.has_errors() {
            let title = in_tree("No check ran, because the audit has mistakes", tree);
            self.add_error(&Section { title, body: mistakes, hint: None });
            return Err("it has mistakes".to_owned());
        }
        if tree.is_none() {
            self.add_remarks((!mistakes.is_empty()).then_some(mistakes));
            self.add_remarks(audit.plan.checks.is_empty().then(|| "It has no checks.".to_owned()));
        }
        let run = audit.run(occasion, &mut |_| {}).map_err(|error| format!("{error:#}"));
        match &run {
            Ok(report) => {
                report.interrupt.inspect(|interrupt| interrupt.resume());
                self.add_remarks(skip_warnings(audit, report, occasion.hook.map(|hook| &hook.event)));
            }
            Err(error) => self.add_error(&Section::note(error.clone())),
        }
        run
    }

    /// `shown` is the outcome as the agent should see it.
    pub(super) fn add_check(
        &mut self,
        audit: &AuditSetup,
        index: usize,
        (conclusion, shown): (&Conclusion, &Outcome),
        (blame, has_new_work): (Blame, bool),
        tree: Option<&str>,
    ) {
        let section = |outcome| {
            let section = Section::about(&audit.plan, index, outcome)?;
            Some(Section { title: in_tree(&section.title, tree), ..section })
        };
        self.items.push(Item {
            facts: CheckFacts { status: Status::of(conclusion), blame, has_new_work },
            for_user: section(&conclusion.outcome),
            for_agent: section(shown),
        });
    }

    /// For an event that is about one call or prompt, where a timeout is no sign of an endless loop.
    pub(super) fn add_without_blame(&mut self, audit: &AuditSetup, run: Result<&Report, &String>) {
        for (index, conclusion) in run.iter().flat_map(|report| &report.conclusions).enumerate() {
            let conclusion = Conclusion { has_timed_out: false, ..conclusion.clone() };
            self.add_check(audit, index, (&conclusion, &conclusion.outcome), (Blame::Agent, true), None);
        }
    }

    pub(super) fn add_remarks(&mut self, remarks: impl IntoIterator<Item = String>) {
        self.remarks.extend(remarks.into_iter().map(Section::note));
    }

    pub(super) fn add_doubts(&mut self, files: impl IntoIterator<Item = String>) {
        self.doubts.extend(files);
    }

    fn add_error(&mut self, section: &Section) {
        let facts = CheckFacts { status: Status::Error, blame: Blame::Agent, has_new_work: true };
        self.items.push(Item { facts, for_user: Some(section.clone()), for_agent: Some(section.clone()) });
    }

    pub(super) fn facts(&self, policy: Policy) -> Facts {
        let checks = self.items.iter().map(|item| item.facts).collect();
        Facts { policy, checks, blocks_used: Some(0), may_edit: true, is_complete: true }
    }

    pub(super) fn reply(&self, audit: &str, kind: &EventKind, facts: &Facts, decision: &Decision) -> Reply {
        let opening = format!("{AUDIT_OPENING}{}`", printable_line(audit));
        let is_blocked = decision.ending == Ending::Blocked;
        // Failures come first, then errors, then the checks that these held up.
        let mut items: Vec<(&Item, Handling)> =
            self.items.iter().zip(decision.handlings.iter().copied()).collect();
        items.sort_by_key(|(item, _)| {
            (item.facts.status == Status::Skipped, item.facts.status != Status::Failed)
        });

        let (mut for_agent, mut for_user) = (Vec::new(), Vec::new());
        for (item, handling) in items {
            let is_error = matches!(item.facts.status, Status::Error | Status::TimedOut);
            let goes_to_agent = is_blocked && !matches!(handling, Handling::Excused(_));
            if goes_to_agent {
                // A strict audit asks for all of a failure, whoever caused it.
                for_agent.extend(if facts.policy.is_strict { &item.for_user } else { &item.for_agent });
            }
            if is_error || !goes_to_agent {
                for_user.extend(&item.for_user);
            }
        }
        let doubt = words::doubt(&self.doubts).filter(|_| is_blocked);
        let block = is_blocked.then(|| {
            let request = words::request(kind, facts, decision);
            let doubt = doubt.as_ref().map_or("", |_| words::DOUBT_FOR_AGENT);
            feedback::for_agent(&format!("{opening} {request}{doubt}"), for_agent)
        });
        let doubt = doubt.map(Section::note);
        for_user.extend(doubt.iter().chain(&self.remarks));
        let headline = format!("{opening} {}", words::headline_for_user(facts, decision));
        let notice = (!for_user.is_empty()).then(|| feedback::for_user(&headline, for_user));
        Reply { block, notice, ..Reply::default() }
    }
}

fn in_tree(title: &str, tree: Option<&str>) -> String {
    match tree {
        Some(tree) => format!("{title} (in the work tree {})", printable_line(tree)),
        None => title.to_owned(),
    }
}

/// Skips that may be a slip. Each is told once in a session.
fn skip_warnings(audit: &AuditSetup, report: &Report, event: Option<&Event>) -> Vec<String> {
    let mut warnings = missing_transcript_warnings(audit, report, event);
    for (check, conclusion) in audit.plan.checks.iter().zip(&report.conclusions) {
        if conclusion.outcome == Outcome::Skip(Skip::NoSuchFiles) {
            warnings
                .push(format!("`{}` did not run: no file in the project matches its `paths`.", check.label));
        }
    }
    warnings.retain(|warning| {
        state::is_news(&format!("{:?}{warning}", event.and_then(|event| event.session_id.as_deref())))
    });
    warnings
}

/// For the checks that were skipped because the transcript that the event names is not there. At a session's
/// first prompt that is to be expected.
pub(super) fn missing_transcript_warnings(
    audit: &AuditSetup,
    report: &Report,
    event: Option<&Event>,
) -> Vec<String> {
    let named = event
        .filter(|event| !matches!(event.kind, EventKind::Prompt(_)))
        .and_then(|event| event.transcript.as_deref());
    let Some(transcript) = named else { return Vec::new() };
    let checks = audit.plan.checks.iter().zip(&report.conclusions);
    let skipped = checks.filter(|(_, conclusion)| conclusion.outcome == Outcome::Skip(Skip::NoTranscript));
    skipped
        .map(|(check, _)| {
            format!("`{}` did not run: the transcript {} is missing.", check.label, transcript.display())
        })
        .collect()
}
