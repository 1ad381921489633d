//! Reasons to doubt a pass: signs that the agent weakened the checks or hid work from them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::entry::{AuditResult, Outcome};

const MAX_NAMED: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Doubt {
    pub kind: DoubtKind,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DoubtKind {
    AuditEdited,
    FewerTests,
    Stashed,
    RewrittenByCheck,
    FileNotCommitted,
}

/// The doubts from all of a session's stops. A doubt lasts until a later run shows that its cause is gone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Doubts {
    /// What each gate's latest run found. A gate compares with the session's start, so each run replaces the last.
    by_gate: BTreeMap<String, Vec<Doubt>>,
    /// The files that checks have rewritten. They add up, because a formatter changes a file only once.
    rewritten: BTreeSet<String>,
    /// How many tests each check has run.
    tests: BTreeMap<String, TestCount>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct TestCount {
    most: usize,
    /// `None` after a failure, which may have ended the run early.
    at_latest_pass: Option<usize>,
}

impl Doubts {
    pub(super) fn add(&mut self, result: &AuditResult) {
        let mut found = Vec::new();
        if let Some(files) = result.audit_files_changed.as_ref().filter(|files| !files.is_empty()) {
            let reason = format!("a check or a baseline was edited: {}", abbreviated_list(files));
            found.push(Doubt { kind: DoubtKind::AuditEdited, reason });
        }
        if !result.stashes.is_empty() {
            let reason =
                format!("work was stashed, where no check sees it: {}", abbreviated_list(&result.stashes));
            found.push(Doubt { kind: DoubtKind::Stashed, reason });
        }
        for file in &result.uncommitted_needs {
            let reason =
                format!("the committed {} needs {}, which was never added", file.needed_by, file.path);
            found.push(Doubt { kind: DoubtKind::FileNotCommitted, reason });
        }
        self.by_gate.insert(result.gate_name(), found);
        self.rewritten.extend(result.changed_by_checks.iter().flatten().cloned());

        for check in result.checks.iter().filter(|check| check.outcome != Outcome::Skip) {
            let place = check.work_tree.as_ref().map(|tree| format!(" in {tree}")).unwrap_or_default();
            let count = self.tests.entry(format!("{}/{}{place}", result.audit, check.name)).or_default();
            count.most = count.most.max(check.tests_run.max(check.tests_before).unwrap_or(0));
            // A runner that finds no test may print no count at all.
            count.at_latest_pass = (check.outcome == Outcome::Pass).then(|| check.tests_run.unwrap_or(0));
        }
    }

    pub(super) fn list(&self) -> Vec<Doubt> {
        let mut doubts: BTreeSet<Doubt> = self.by_gate.values().flatten().cloned().collect();
        for (check, TestCount { most, at_latest_pass }) in &self.tests {
            if let Some(latest) = at_latest_pass.filter(|latest| latest < most) {
                let reason = format!("fewer tests ran than before: {latest} in {check}, down from {most}");
                doubts.insert(Doubt { kind: DoubtKind::FewerTests, reason });
            }
        }
        if !self.rewritten.is_empty() {
            let reason = format!(
                "a check rewrote files: {}",
                abbreviated_list(&Vec::from_iter(self.rewritten.clone()))
            );
            doubts.insert(Doubt { kind: DoubtKind::RewrittenByCheck, reason });
        }
        doubts.into_iter().collect()
    }
}

/// The first few names, and how many others there are.
pub fn abbreviated_list(names: &[String]) -> String {
    match names.split_at_checked(MAX_NAMED) {
        Some((first, others)) if !others.is_empty() => {
            format!("{} and {} more", first.join(", "), others.len())
        }
        _ => names.join(", "),
    }
}
