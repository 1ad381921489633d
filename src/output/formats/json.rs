//! `--output json`.

use std::path::Path;

use ccaudit_audit::{Check, CheckResult, Finding, Outcome, Tally, Verdict};
use ccaudit_config::{Problem, Severity};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{Results, level, relative};
use crate::output::wording;

/// The format's version. It changes only if a key is removed or changes its meaning.
pub(crate) const VERSION: u32 = 1;

#[derive(Serialize)]
struct RunJson<'a> {
    version: u32,
    audit: &'a str,
    outcome: &'static str,
    summary: Value,
    duration_ms: u64,
    cost_usd: Option<f64>,
    checks: Vec<CheckJson<'a>>,
    audits_from: Option<&'a str>,
    audit_files_changed: &'a [String],
    problems: Value,
}

#[derive(Serialize)]
struct CheckJson<'a> {
    name: &'a str,
    file: String,
    kind: &'static str,
    outcome: &'static str,
    reason: Option<String>,
    output: Option<&'a str>,
    failures: Vec<&'a str>,
    hint: Option<&'a str>,
    findings: FindingsJson<'a>,
    findings_left_out: usize,
    known: usize,
    fixed: usize,
    tests_run: Option<usize>,
    cached: bool,
    duration_ms: u64,
    cost_usd: Option<f64>,
}

/// Each finding becomes JSON only as it is written, because thousands of JSON trees take hundreds of megabytes.
struct FindingsJson<'a> {
    check: &'a Check,
    findings: &'a [Finding],
}

impl Serialize for FindingsJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.findings.iter().map(|found| finding(found, self.check)))
    }
}

pub(super) fn document<'a>(results: &'a Results) -> impl Serialize + 'a {
    let Tally { passed, failed, errors, skipped, warnings, known, fixed } = results.report.tally;
    RunJson {
        version: VERSION,
        audit: results.audit,
        outcome: if results.problems.has_errors() { "error" } else { results.report.tally.outcome_name() },
        summary: json!({ "passed": passed, "failed": failed, "errors": errors, "warnings": warnings, "skipped": skipped, "known": known, "fixed": fixed }),
        duration_ms: results.report.elapsed.as_millis() as u64,
        cost_usd: results.report.cost_usd(),
        checks: results.checks().map(|(check, result)| check_json(results, check, result)).collect(),
        audits_from: results.project.audits_commit(),
        audit_files_changed: results.changed_audit_files,
        problems: results.problems.iter().map(|found| problem(found, &results.tree.root)).collect(),
    }
}

fn check_json<'a>(results: &Results, check: &'a Check, result: &'a CheckResult) -> CheckJson<'a> {
    let verdict = result.outcome.verdict();
    let reason = match &result.outcome {
        Outcome::Error(cause) => Some(cause.clone()),
        Outcome::Skip(skip) => Some(wording::skip_cause(results.plan, *skip)),
        _ => verdict.and_then(Verdict::reason).map(str::to_owned),
    };
    CheckJson {
        name: &check.label,
        file: relative(&results.project.in_working_tree(&check.file), &results.tree.root),
        kind: check.kind.name(),
        outcome: check.outcome_name(&result.outcome),
        reason,
        output: verdict.and_then(Verdict::output),
        failures: verdict.into_iter().flat_map(Verdict::failures).collect(),
        hint: verdict.and_then(Verdict::hint),
        findings: FindingsJson { check, findings: verdict.map_or(&[], |verdict| &verdict.findings) },
        findings_left_out: verdict.map_or(0, |verdict| verdict.left_out.count),
        known: verdict.map_or(0, |verdict| verdict.known),
        fixed: verdict.map_or(0, |verdict| verdict.fixed),
        tests_run: verdict.and_then(|verdict| verdict.tests_run),
        cached: result.is_cached,
        duration_ms: result.elapsed.as_millis() as u64,
        cost_usd: result.cost_usd,
    }
}

fn finding(finding: &Finding, check: &Check) -> Value {
    json!({
        "file": finding.file,
        "line": finding.line,
        "quote": finding.quote,
        "message": finding.message,
        "verified": finding.is_verified(),
        "rule": finding.rule,
        "test": finding.test,
        "severity": level(finding.is_warning || check.only_warns),
    })
}

pub(crate) fn problem(problem: &Problem, root: &Path) -> Value {
    json!({
        "severity": if problem.severity == Severity::Error { "error" } else { "warning" },
        "file": relative(&problem.file, root),
        "line": problem.at.map(|at| at.line),
        "column": problem.at.map(|at| at.column),
        "message": problem.message,
        "hint": problem.hint,
    })
}
