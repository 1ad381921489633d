//! Findings that were there before, and that no longer fail a check.
//!
//! A baseline fails closed: a failure becomes a pass only if all of it is accounted for.

mod compare;
mod file;
mod format_1;
mod matcher;
mod renames;

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use ccaudit_config::{Problem, Problems};
use ccaudit_git::slashed;

use crate::baseline_record::{BaselineTooLarge, Size};
use crate::plan::Check;
use crate::project::project_dir_of;
use crate::{Context, Finding, Outcome, Plan};
use file::Records;
use matcher::Matcher;

pub(crate) const FILE: &str = "baseline.json";

#[derive(Debug, Default)]
pub struct Baseline {
    records: Records,
    /// Set while a baseline is being made. Every finding that can be recorded then counts as known.
    accepts_all: bool,
}

/// The result of `ccaudit baseline`.
pub struct UpdatedBaseline {
    /// The content of `baseline.json`.
    pub text: String,
    pub findings: usize,
    /// The indexes of the checks that keep what the earlier baseline had, because they did not finish.
    pub kept: Vec<usize>,
}

impl Baseline {
    /// Loads the audit's own baseline, merged with those of the audits that it includes.
    pub fn load(plan: &Plan, problems: &mut Problems) -> Self {
        let mut baseline = Self::default();
        for folder in &plan.folders {
            let path = folder.join(FILE);
            if path.symlink_metadata().is_err() {
                continue;
            }
            for (id, record) in renamed_for_root(file::read(&path, problems), folder, plan) {
                match baseline.records.get_mut(&id) {
                    Some(known) => known.merge(record),
                    None => {
                        baseline.records.insert(id, record);
                    }
                }
            }
            let mut size = Size::default();
            for record in baseline.records.values() {
                size.add(record.size());
            }
            if size.is_over_limit() {
                let message = format!("with those of the included audits, {BaselineTooLarge}");
                problems.add(Problem::about(&path, message, BaselineTooLarge::HINT));
                return Self::default();
            }
        }
        baseline
    }

    /// The baseline for a run whose results will make a new one.
    pub fn accepting_all() -> Self {
        Self { accepts_all: true, ..Self::default() }
    }

    /// The path of the audit's own `baseline.json`.
    pub fn file(plan: &Plan) -> PathBuf {
        plan.folders.first().map_or(Path::new(""), PathBuf::as_path).join(FILE)
    }

    /// Whether a failure of this check will be compared with the baseline, or recorded in it.
    pub(crate) fn applies_to(&self, check: &Check) -> bool {
        self.accepts_all || self.records.contains_key(&check.id)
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

    /// Removes known findings from a failure. If nothing else failed, the outcome becomes a pass.
    pub(crate) fn apply(&self, check: &Check, outcome: Outcome, context: &Context) -> Outcome {
        match (outcome, self.records.get(&check.id)) {
            (Outcome::Fail(verdict), _) if self.accepts_all => compare::accept_all(verdict),
            (Outcome::Pass(mut verdict), _) if self.accepts_all => {
                verdict.record = compare::record_of(&verdict);
                Outcome::Pass(verdict)
            }
            (Outcome::Fail(verdict), Some(record)) => compare::compare(verdict, record, context),
            (Outcome::Pass(mut verdict), Some(record)) => {
                verdict.fixed = Matcher::new(&record.findings, context).count_fixed();
                Outcome::Pass(verdict)
            }
            (outcome, _) => outcome,
        }
    }

    /// The baseline after a run with an [`accepting_all`](Self::accepting_all) one. A check that gave no verdict, or whose
    /// findings may be incomplete, keeps what it had.
    pub fn updated<'a>(
        plan: &Plan,
        outcomes: impl Iterator<Item = &'a Outcome>,
    ) -> Result<UpdatedBaseline, BaselineTooLarge> {
        // The earlier baseline is loaded only now, and only if needed, so that it takes no memory during the run.
        let mut earlier = LazyCell::new(|| Self::load(plan, &mut Problems::default()).records);
        let (mut records, mut kept, mut size) = (BTreeMap::new(), Vec::new(), Size::default());
        for (index, (check, outcome)) in plan.checks.iter().zip(outcomes).enumerate() {
            let is_complete = outcome.verdict().is_some_and(|verdict| verdict.remainder.gaps.is_empty());
            let record = if !is_complete && let Some(mut record) = earlier.remove(&check.id) {
                kept.push(index);
                // A judge's findings are the same in both formats.
                record.is_format_1 &= !check.is_judged();
                Cow::Owned(record)
            } else if let Some(record) = outcome.verdict().and_then(|verdict| verdict.record.as_ref()) {
                Cow::Borrowed(record)
            } else {
                continue;
            };
            size.add(record.size());
            if size.is_over_limit() {
                return Err(BaselineTooLarge);
            }
            records.insert(check.id.as_str(), record);
        }
        drop(earlier);
        let counts = records.values().flat_map(|record| record.findings.values().copied());
        Ok(UpdatedBaseline {
            findings: counts.fold(0, usize::saturating_add),
            text: file::render(&records)?,
            kept,
        })
    }
}

/// A package with a `.ccaudit` of its own names its checks and files from there. When the project's root
/// includes its audit, they need the names that the root knows them by.
fn renamed_for_root(records: Records, audit_dir: &Path, plan: &Plan) -> Records {
    let Some((project_dir, package_dir)) =
        plan.folders.first().and_then(|own_dir| project_dir_of(own_dir)).zip(project_dir_of(audit_dir))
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
                identity.file = joined(&package, &identity.file).into();
            }
            record.findings.insert(identity, count);
        }
        renamed.insert(id.clone(), record);
    }
    renamed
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
