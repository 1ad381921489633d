//! `ccaudit baseline`: accepts today's findings.

use std::fmt::Write;
use std::process::ExitCode;

use anyhow::bail;
use ccaudit_audit::{
    Baseline, BaselineTooLarge, Outcome, Plan, Project, Report, RunEvent, RunOptions, UpdatedBaseline,
    Verdict,
};

use super::exit_code;
use crate::audit_setup;
use crate::folders;
use crate::output::text::{count, printable_line};
use crate::output::{Progress, Stdout, plain, problems};

pub(crate) fn execute(name: &str) -> anyhow::Result<ExitCode> {
    let here = folders::current()?;
    let mut audit = audit_setup::load(Project::find(&here), name);
    let file = Baseline::file(&audit.plan);
    // Ignore problems in the baseline itself: running this command again is how to fix one that a merge broke.
    let others = || audit.problems.iter().filter(|problem| problem.file != file);
    problems::print(others(), &here);
    if others().any(|problem| problem.severity == ccaudit_config::Severity::Error) {
        return Ok(ExitCode::FAILURE);
    }
    audit.baseline = Baseline::accepting_all();
    let (mut progress, mut done) = (Progress::new("Finished check"), 0);
    let report = audit_setup::run(&audit, &RunOptions::default(), &mut |event| {
        done += usize::from(matches!(event, RunEvent::Finished(..)));
        progress.show(done, audit.plan.checks.len());
    })?;
    drop(progress);
    if let Some(interrupt) = report.interrupt {
        interrupt.resume();
    }

    let updated = match Baseline::updated(&audit.plan, report.results.iter().map(|result| &result.outcome)) {
        Ok(updated) => updated,
        Err(error) => bail!("cannot write `{}`: {error}; {}", file.display(), BaselineTooLarge::HINT),
    };
    ccaudit_sys::files::rewrite(&file, updated.text.as_bytes())?;
    let mut text = not_recorded(&audit.plan, &report, &updated);
    let shown = printable_line(&file.strip_prefix(&here).unwrap_or(&file).to_string_lossy());
    let findings = count(updated.findings, "finding");
    let advice = match updated.findings {
        0 => "There was nothing to accept, so any finding will fail.",
        _ => "Commit it, and only new ones will fail.",
    };
    let _ = writeln!(text, "Wrote {findings} to {shown}. {advice}");
    Stdout::print_all(&text)?;
    Ok(exit_code(report.tally.errors == 0))
}

/// Describes the failures that the new baseline does not cover, and why.
fn not_recorded(plan: &Plan, report: &Report, updated: &UpdatedBaseline) -> String {
    let (mut text, mut notes) = (String::new(), String::new());
    for (index, result) in report.results.iter().enumerate() {
        let mut note = |sentence: &str| {
            let _ =
                writeln!(notes, "{}", printable_line(&format!("{}: {sentence}", plan.checks[index].label)));
        };
        if !matches!(result.outcome, Outcome::Pass(_)) {
            text += &plain::render(plan, index, result);
        }
        if let Outcome::Fail(verdict) = &result.outcome {
            note(why_it_still_fails(verdict));
            if updated.kept.contains(&index) {
                note("It keeps the findings that it had.");
            }
        }
        for caution in result.outcome.verdict().iter().flat_map(|verdict| &verdict.cautions) {
            note(caution);
        }
    }
    if report.tally.errors + report.tally.skipped > 0 {
        notes += "A check that gave no verdict keeps the findings that it had.\n";
    }
    text + &notes
}

fn why_it_still_fails(verdict: &Verdict) -> &'static str {
    let has_errors = verdict.findings.iter().any(|finding| !finding.is_warning);
    if has_errors {
        "It still fails: only a failing test, or a finding that matches a line in its file, can be baselined."
    } else if verdict.known > 0 {
        "It still fails, because its findings do not explain the whole failure."
    } else if !verdict.findings.is_empty() {
        "It still fails: its only findings are warnings, which do not explain why it failed."
    } else if verdict.is_from_shell() {
        "It still fails, because it has no findings. Have it print `file:line: message`, or name a `report`."
    } else {
        "It still fails, because it has no findings."
    }
}
