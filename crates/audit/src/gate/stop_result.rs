//! The result of a stop, as plain data for the reply and the trail.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::{Blame, CheckFacts, Decision, Facts, LeftBranch, NeededFile, Status, decide};
use crate::{CheckResult, LoadedAudit, Outcome, Report};

pub struct StopResult {
    /// One run for each audited work tree, starting with the one that the agent is in.
    pub runs: Vec<TreeRun>,
    pub facts: Facts,
    pub decision: Decision,
    pub gaps: Vec<Gap>,
    pub notes: Vec<Note>,
    /// Failing files that are judged as the agent's, though we cannot tell who changed them.
    pub uncertain_files: BTreeSet<String>,
    pub changed_audit_files: BTreeSet<String>,
    pub changed_by_checks: Vec<String>,
    /// The stashes made during the session. No check sees the work in them.
    pub stashes: Vec<ccaudit_git::Stash>,
    pub needed_files: Vec<NeededFile>,
    /// Whether the agent made no call in this turn that could write. `None` without a transcript.
    pub is_idle: Option<bool>,
}

/// The audit in one work tree.
pub struct TreeRun {
    pub audit: LoadedAudit,
    /// Names a tree that the agent is not in.
    pub label: Option<String>,
    /// `Err` holds the cause if no check could run.
    pub report: Result<Report, String>,
    /// One for each result in the report.
    pub checks: Vec<BlamedCheck>,
}

pub struct BlamedCheck {
    pub facts: CheckFacts,
    /// The part of the outcome that the agent caused.
    pub for_agent: Outcome,
}

/// A way in which some of the agent's work may have escaped the checks.
pub enum Gap {
    GitFailed(ccaudit_git::Error),
    /// There is no record of the session's start, and no transcript to work it out from.
    StartUnknown,
    /// A subagent worked alone in this tree.
    SubagentTree(PathBuf),
    LeftBranch(LeftBranch),
}

/// Something that the user should know, though all the work was audited.
pub enum Note {
    /// There is no record of the session's start, so it was worked out from the transcript.
    StartInferred,
    ChangesByChecksUnknown(ccaudit_git::Error),
    MemoryNotSaved(std::io::Error),
}

impl StopResult {
    /// The result for an event about one call or prompt. Every failure blocks, however often, and a timeout is an
    /// ordinary error.
    pub fn without_memory(audit: LoadedAudit, report: Result<Report, String>) -> Self {
        let mut checks = Vec::new();
        for (check, result) in audit.plan.checks.iter().zip(report.iter().flat_map(|report| &report.results))
        {
            let result = CheckResult { has_timed_out: false, ..result.clone() };
            let facts =
                CheckFacts { status: Status::of(check, &result), blame: Blame::Agent, has_new_work: true };
            checks.push(BlamedCheck { facts, for_agent: result.outcome });
        }
        let runs = vec![TreeRun { audit, label: None, report, checks }];
        let mut facts = facts_of(&runs);
        facts.policy.max_blocks = usize::MAX;
        Self {
            runs,
            decision: decide(&facts),
            facts,
            gaps: Vec::new(),
            notes: Vec::new(),
            uncertain_files: BTreeSet::new(),
            changed_audit_files: BTreeSet::new(),
            changed_by_checks: Vec::new(),
            stashes: Vec::new(),
            needed_files: Vec::new(),
            is_idle: None,
        }
    }

    /// Decides again, after the blame for a check has changed.
    pub(super) fn decide_again(&mut self) {
        self.facts.checks = facts_of(&self.runs).checks;
        self.decision = decide(&self.facts);
    }
}

/// A run that could not start counts as one check with an error.
pub(super) fn facts_of(runs: &[TreeRun]) -> Facts {
    let mut checks = Vec::new();
    for run in runs {
        if run.report.is_err() {
            checks.push(CheckFacts { status: Status::Error, blame: Blame::Agent, has_new_work: true });
        }
        checks.extend(run.checks.iter().map(|check| check.facts));
    }
    Facts {
        policy: runs[0].audit.plan.policy,
        checks,
        blocks_used: Some(0),
        may_edit: true,
        is_complete: true,
    }
}
