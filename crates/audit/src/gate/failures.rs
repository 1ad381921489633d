//! Works out which part of a check's failure the agent caused.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use ccaudit_diagnostics::may_come_from_other_file;
use ccaudit_git::{Changes, Tree};
use ccaudit_sys::files::real_path;

use super::{Blame, CheckAction, NoBlockReason, Status, Work};
use crate::{Check, CheckResult, Finding, OnError, Outcome, Policy, Verdict};

impl Status {
    pub(super) fn of(check: &Check, result: &CheckResult) -> Self {
        match result.outcome {
            _ if check.is_warning(&result.outcome) => Self::Warned,
            Outcome::Pass(_) => Self::Passed,
            Outcome::Fail(_) => Self::Failed,
            Outcome::Skip(_) => Self::Skipped,
            Outcome::Error(_) if result.has_timed_out => Self::TimedOut,
            Outcome::Error(_) => Self::Error,
        }
    }
}

impl Work {
    /// Returns who caused a failure, and the outcome to show the agent. That outcome omits findings in others' files,
    /// and findings with which the agent was already allowed to stop.
    pub(super) fn blame(&self, check: &Check, result: &CheckResult, tree: &Tree) -> (Blame, Outcome) {
        let mut let_go: HashMap<&str, usize> = HashMap::new();
        for part in self.let_go.get(&check.id).into_iter().flatten() {
            *let_go.entry(part).or_default() += 1;
        }
        let mut has_let_go_part = false;
        let mut was_let_go = |part: &str| {
            let Some(left @ 1..) = let_go.get_mut(part) else { return false };
            *left -= 1;
            has_let_go_part = true;
            true
        };
        let new_unexplained_parts =
            unexplained_hashes(result).iter().filter(|part| !was_let_go(part)).count();

        let mut outcome = result.outcome.clone();
        let mut has_own_findings = false;
        if let Outcome::Fail(verdict) = &mut outcome {
            let others = OthersFiles::new(self, tree);
            verdict.retain_findings(|finding| !others.cause(finding) && !was_let_go(&finding.key()));
            has_own_findings = verdict.findings.iter().any(|finding| !finding.is_warning);
        }
        if has_own_findings {
            (Blame::Agent, outcome)
        } else if new_unexplained_parts > 0 {
            (Blame::Agent, result.outcome.clone())
        } else {
            (if has_let_go_part { Blame::AlreadyLetGo } else { Blame::Others }, outcome)
        }
    }

    /// The failing files whose author is uncertain. If there are no findings, any changed file may be the cause.
    pub(super) fn uncertain_files(&self, verdict: &Verdict, changes: &Changes, tree: &Tree) -> Vec<String> {
        if verdict.findings.is_empty() {
            let unsure = changes.files.iter().filter(|change| self.is_unsure_of(&change.path));
            return unsure.map(|change| change.path.to_string()).collect();
        }
        let paths = verdict.findings.iter().filter_map(|finding| path_in_tree(finding, tree));
        paths
            .filter(|path| self.is_unsure_of(path.as_bytes()) || self.others.contains(path.as_bytes()))
            .collect()
    }

    /// Remembers a failure for which the agent is let go, and forgets the parts of it that are repaired.
    pub(super) fn remember(
        &mut self,
        check: &Check,
        result: &CheckResult,
        action: CheckAction,
        policy: Policy,
    ) {
        let status = Status::of(check, result);
        let mut parts = unexplained_hashes(result);
        parts.extend(result.outcome.verdict().iter().flat_map(|verdict| &verdict.findings).map(Finding::key));
        let is_only_attempt = status == Status::TimedOut && policy.on_error == OnError::Unset;
        match action {
            CheckAction::NotBlocked(NoBlockReason::OutOfBlocks) => {
                self.let_go.insert(check.id.clone(), parts);
            }
            CheckAction::SendBack if is_only_attempt => {
                self.let_go.entry(check.id.clone()).or_default().extend(parts);
            }
            // A check without a verdict does not show that anything was fixed.
            _ if !matches!(status, Status::Passed | Status::Failed) => {}
            _ => {
                let parts: HashSet<String> = parts.into_iter().collect();
                if let Some(known) = self.let_go.get_mut(&check.id) {
                    known.retain(|part| parts.contains(part));
                }
            }
        }
    }
}

/// Hashes of all that a failure or an error consists of besides its findings.
fn unexplained_hashes(result: &CheckResult) -> Vec<String> {
    let parts = match &result.outcome {
        Outcome::Pass(_) | Outcome::Skip(_) => Vec::new(),
        Outcome::Fail(verdict) if verdict.findings.is_empty() => {
            [verdict.unexplained(), vec!["failure".into()]].concat()
        }
        Outcome::Fail(verdict) => verdict.unexplained(),
        Outcome::Error(cause) => vec![cause.lines().next().unwrap_or_default().to_owned()],
    };
    parts.iter().map(|part| format!("{:.16}", ccaudit_sys::hash::of(part.as_bytes()))).collect()
}

struct OthersFiles<'a> {
    tree: &'a Tree,
    /// The files that others changed, from the top of the tree. They are text, as a finding's file is.
    changed: HashSet<String>,
    /// Other work trees that lie in this one, into which a tool may walk.
    inner_trees: Vec<PathBuf>,
}

impl<'a> OthersFiles<'a> {
    fn new(work: &Work, tree: &'a Tree) -> Self {
        let tops = tree.git.iter().flat_map(|git| git.work_trees()).map(|other| other.top);
        Self {
            tree,
            changed: work.others.iter().map(ToString::to_string).collect(),
            inner_trees: tops.filter(|top| top.starts_with(&tree.top) && *top != tree.top).collect(),
        }
    }

    /// Whether others' changes are sure to have caused a finding. A failing test or a type error in their file may
    /// still come from a change in the agent's.
    fn cause(&self, finding: &Finding) -> bool {
        let Some(path) = path_in_tree(finding, self.tree) else { return false };
        self.inner_trees.iter().any(|top| self.tree.top.join(&path).starts_with(top))
            || is_confined_to_its_file(finding) && self.changed.contains(&path)
    }
}

pub(super) fn is_confined_to_its_file(finding: &Finding) -> bool {
    let tool = finding.tool.as_deref().unwrap_or_default();
    finding.test.is_none() && !may_come_from_other_file(tool, finding.rule.as_deref())
}

pub(super) fn path_in_tree(finding: &Finding, tree: &Tree) -> Option<String> {
    let place = real_path(&tree.root.join(&finding.file));
    Some(ccaudit_git::slashed(place.strip_prefix(&tree.top).ok()?).to_string())
}
