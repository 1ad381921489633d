//! `--output json`.

use std::path::Path;

use ccaudit_audit::{Check, CheckResult, Finding, Outcome, Tally};
use ccaudit_config::{Problem, Severity};
use serde_json::{Value, json};

use super::{Results, level, relative};
use crate::output::wording;

/// The format's version. It changes only if a key is removed or changes its meaning.
pub(crate) const VERSION: u32 = 1;

pub(super) fn render(results: &Results) -> Value {
    let Tally { passed, failed, errors, skipped, warnings, known, fixed } = results.report.tally;
    json!({
        "version": VERSION,
        "audit": results.audit,
        "outcome": if results.problems.has_errors() { "error" } else { results.report.tally.outcome_name() },
        "summary": { "passed": passed, "failed": failed, "errors": errors, "warnings": warnings, "skipped": skipped, "known": known, "fixed": fixed },
        "duration_ms": results.report.elapsed.as_millis() as u64,
        "cost_usd": results.report.cost_usd(),
        "checks": results.checks().map(|(check, result)| check_json(results, check, result)).collect::<Value>(),
        "audits_from": results.project.audits_commit(),
        "audit_files_changed": results.changed_audit_files,
        "problems": results.problems.iter().map(|it| problem(it, &results.tree.root)).collect::<Value>(),
    })
}

fn check_json(results: &Results, check: &Check, result: &CheckResult) -> Value {
    let verdict = result.outcome.verdict().cloned().unwrap_or_default();
    let reason = match &result.outcome {
        Outcome::Error(cause) => Some(cause.clone()),
        Outcome::Skip(skip) => Some(wording::skip_cause(results.plan, *skip)),
        _ => verdict.reason().map(str::to_owned),
    };
    json!({
        "name": check.label,
        "file": relative(&results.project.in_working_tree(&check.file), &results.tree.root),
        "kind": check.kind.name(),
        "outcome": check.outcome_name(&result.outcome),
        "reason": reason,
        "output": verdict.output(),
        "failures": verdict.failures().collect::<Value>(),
        "hint": verdict.hint(),
        "findings": verdict.findings.iter().map(|it| finding(it, check)).collect::<Value>(),
        "known": verdict.known.len(),
        "fixed": verdict.fixed,
        "tests_run": verdict.tests_run,
        "cached": result.is_cached,
        "duration_ms": result.elapsed.as_millis() as u64,
        "cost_usd": result.cost_usd,
    })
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
