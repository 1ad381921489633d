//! Findings that were there before, and that no longer fail a check.
//!
//! A baseline fails closed: a failure becomes a pass only if all of it is accounted for.

mod claims;
mod compare;
mod file;
mod format_1;
mod record;
mod renames;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ccaudit_config::Problems;
use ccaudit_git::slashed;

use crate::plan::Check;
use crate::{Context, Finding, Outcome, Plan};
pub use file::MAX_BASELINE_MIB;
use file::Records;
use record::Record;

pub(crate) const FILE: &str = "baseline.json";

#[derive(Debug, Default)]
pub struct Baseline {
    records: Records,
    /// While a baseline is being made, every finding that can be known is.
    is_open: bool,
}

/// A baseline that was made anew.
pub struct UpdatedBaseline {
    /// The content of its file.
    pub text: String,
    pub findings: usize,
    /// The indexes of the checks that keep what the earlier baseline had, because they did not finish.
    pub kept: Vec<usize>,
}

impl Baseline {
    /// The audit's own, together with those of the audits that it includes.
    pub fn load(plan: &Plan, problems: &mut Problems) -> Self {
        let mut baseline = Self::default();
        for folder in &plan.folders {
            let path = folder.join(FILE);
            if path.symlink_metadata().is_err() {
                continue;
            }
            for (id, record) in seen_from_root(file::read(&path, problems), folder, plan) {
                match baseline.records.get_mut(&id) {
                    Some(known) => known.merge(record),
                    None => drop(baseline.records.insert(id, record)),
                }
            }
        }
        baseline
    }

    pub fn accepting_all() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    pub fn file(plan: &Plan) -> PathBuf {
        plan.folders.first().map_or(Path::new(""), PathBuf::as_path).join(FILE)
    }

    /// Whether a failure of this check will be compared with the baseline, or recorded in it.
    pub(crate) fn concerns(&self, check: &Check) -> bool {
        self.is_open || self.records.contains_key(&check.id)
    }

    /// The findings that format 1 sees in a check's output, if its record is of that format.
    pub(crate) fn read_as_format_1(
        &self,
        output: [&str; 2],
        check: &Check,
        context: &Context,
    ) -> Vec<Finding> {
        match self.records.get(&check.id) {
            Some(record) if record.is_format_1 => format_1::read(output, check, context),
            _ => Vec::new(),
        }
    }

    /// Sets known findings aside. A failure that has nothing else to it becomes a pass.
    pub(crate) fn apply(&self, check: &Check, outcome: Outcome, context: &Context) -> Outcome {
        match (outcome, self.records.get(&check.id)) {
            (Outcome::Fail(verdict), _) if self.is_open => compare::accept(verdict),
            (Outcome::Fail(verdict), Some(record)) => compare::compare(verdict, record, context),
            (Outcome::Pass(mut verdict), Some(record)) => {
                verdict.fixed = compare::count_fixed(&record.findings, context);
                Outcome::Pass(verdict)
            }
            (outcome, _) => outcome,
        }
    }

    /// The baseline after a run with an [`accepting_all`](Self::accepting_all) one. A check that gave no verdict, or whose
    /// findings may be incomplete, keeps what it had.
    pub fn updated<'a>(&self, plan: &Plan, outcomes: impl Iterator<Item = &'a Outcome>) -> UpdatedBaseline {
        let (mut records, mut kept) = (Records::new(), Vec::new());
        for (index, (check, outcome)) in plan.checks.iter().zip(outcomes).enumerate() {
            let is_complete = outcome.verdict().is_some_and(|verdict| verdict.remainder.gaps.is_empty());
            let record = match self.records.get(&check.id) {
                Some(earlier) if !is_complete => {
                    kept.push(index);
                    // A judge's findings are the same in both formats.
                    Some(Record { is_format_1: earlier.is_format_1 && !check.is_judged(), ..earlier.clone() })
                }
                _ => outcome.verdict().and_then(Record::of),
            };
            records.extend(record.map(|record| (check.id.clone(), record)));
        }
        let counts = records.values().flat_map(|record| record.findings.values().copied());
        UpdatedBaseline {
            findings: counts.fold(0, usize::saturating_add),
            text: file::render(&records),
            kept,
        }
    }
}

/// A package with a `.ccaudit` of its own names its checks and files from there. When the project's root
/// includes its audit, they need the names that the root knows them by.
fn seen_from_root(records: Records, audit_dir: &Path, plan: &Plan) -> Records {
    let Some((project_dir, package_dir)) =
        plan.folders.first().and_then(|it| holder(it)).zip(holder(audit_dir))
    else {
        return records;
    };
    let package = match package_dir.strip_prefix(project_dir) {
        Ok(below) if below != Path::new("") => format!("{}/", slashed(below)),
        _ => return records,
    };
    let audits_dir = package_dir.join(".ccaudit/audits");
    let ids: HashMap<String, &String> =
        plan.checks.iter().map(|check| (check.id_from(&audits_dir), &check.id)).collect();
    let mut renamed = Records::new();
    for (id, mut record) in records {
        let Some(&id) = ids.get(&id) else { continue };
        for (mut identity, count) in std::mem::take(&mut record.findings) {
            if identity.test.is_empty() {
                identity.file = joined(&package, &identity.file);
            }
            record.findings.insert(identity, count);
        }
        renamed.insert(id.clone(), record);
    }
    renamed
}

/// The folder whose `.ccaudit` holds an audit.
fn holder(audit_dir: &Path) -> Option<&Path> {
    audit_dir.ancestors().find(|folder| folder.ends_with(".ccaudit"))?.parent()
}

/// `file` from `folder`, which is empty or ends in `/`, with each leading `..` resolved where it can be.
fn joined(folder: &str, mut file: &str) -> String {
    let mut parts: Vec<&str> = folder.split_terminator('/').collect();
    while let Some(rest) = file.strip_prefix("../")
        && parts.pop().is_some()
    {
        file = rest;
    }
    parts.push(file);
    parts.join("/")
}
