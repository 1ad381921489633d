//! `ccaudit baseline`: accepts today's findings.

use std::fmt::Write;
use std::process::ExitCode;

use anyhow::bail;
use ccaudit_audit::{Baseline, Event, Outcome, Project};
use ccaudit_config::MAX_FILE_MIB;

use super::{current_dir, exit_code};
use crate::audit_setup::{AuditSetup, Occasion};
use crate::output::text::{count, printable_line};
use crate::output::{Progress, Stdout, plain, problems};

pub(crate) fn execute(name: &str) -> anyhow::Result<ExitCode> {
    let here = current_dir()?;
    let mut audit = AuditSetup::load(Project::find(&here), name);
    let file = Baseline::file(&audit.plan);
    // A baseline that a merge has broken is mended by making it again.
    let others = || audit.problems.iter().filter(|problem| problem.file != file);
    problems::print(others(), &here);
    if others().any(|problem| problem.severity == ccaudit_config::Severity::Error) {
        return Ok(ExitCode::FAILURE);
    }
    let earlier = std::mem::replace(&mut audit.baseline, Baseline::open());
    let (mut progress, mut done) = (Progress::new("Finished check"), 0);
    let report = audit.run(&Occasion::default(), &mut |event| {
        done += usize::from(matches!(event, Event::Finished(..)));
        progress.show(done, audit.plan.checks.len());
    })?;
    drop(progress);
    report.interrupt.inspect(|interrupt| interrupt.resume());

    let (content, findings) = earlier.renewed(&audit.plan, report.conclusions.iter().map(|it| &it.outcome));
    if content.len() as u64 > MAX_FILE_MIB << 20 {
        bail!(
            "{findings} findings make a baseline over the limit of {MAX_FILE_MIB} MiB; narrow the checks, or split the audit"
        );
    }
    ccaudit_sys::files::rewrite(&file, content.as_bytes())?;
    let left =
        report.conclusions.iter().enumerate().filter(|(_, it)| !matches!(it.outcome, Outcome::Pass(_)));
    let mut text: String =
        left.map(|(index, conclusion)| plain::render(&audit.plan, index, conclusion)).collect();
    if report.tally.failed > 0 {
        text += "What is shown as failing still fails: only a verified finding, at a `file:line`, can be baselined.\n";
    }
    if report.tally.errors + report.tally.skipped > 0 {
        text += "A check that gave no verdict keeps the findings that it had.\n";
    }
    let shown = printable_line(&file.strip_prefix(&here).unwrap_or(&file).to_string_lossy());
    let _ = writeln!(
        text,
        "Wrote {} to {shown}. Commit it, and only new ones will fail.",
        count(findings, "finding")
    );
    Stdout::print_all(&text)?;
    Ok(exit_code(report.tally.errors == 0))
}
