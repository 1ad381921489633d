//! An audit in a terminal or in CI: the verdict is the exit status.

use std::fmt::Write;
use std::path::Path;
use std::process::ExitCode;

use ccaudit_audit::{Forecast, Hook, LoadedAudit, Plan, Project, Report, RunOptions};
use ccaudit_git::WorkTree;

use super::trail_entry;
use crate::audit_setup;
use crate::cli::RunArguments;
use crate::commands::exit_code;
use crate::output::Format;
use crate::output::formats::{self, Results};
use crate::output::text::{count, printable_line};
use crate::output::{Stdout, audit_changes, print_warning, problems, reporter, wording};
use crate::{environment, folders};

pub(super) fn execute(
    arguments: &RunArguments,
    hook: Option<&Hook>,
    format: Format,
) -> anyhow::Result<ExitCode> {
    let (here, name) = (folders::current()?, &arguments.audit);
    let mut audit = match (audits_reference(arguments, &here), hook) {
        (Some(reference), _) => audit_setup::load_from_commit(&reference, &here, name),
        (None, Some(_)) => audit_setup::load(super::hook_project::project(name, hook), name),
        (None, None) => audit_setup::load(Project::find(&here), name),
    };
    let is_broken = audit.problems.has_errors() && !audit.plan.folders.is_empty();
    let options = super::options::prepare(arguments, &mut audit, hook);
    audit.problems = audit.problems_to_show();
    problems::print(audit.problems.iter(), &here);
    let changed_audit_files = changed_audit_files(arguments, &audit, &options);
    if let Some(sentence) = audit_changes::sentence(&changed_audit_files)
        && matches!(format, Format::Interactive | Format::Plain | Format::Github)
    {
        Stdout::print_all(&format!("{sentence}\n"))?;
    }
    let record = |report| {
        if let Some(error) = trail_entry::record(name, &audit, report, hook.map(|hook| &hook.event), false) {
            print_warning(&error);
        }
    };
    let publish = |plan, report| {
        let results = Results {
            audit: name,
            plan,
            report,
            problems: &audit.problems,
            tree: &audit.tree,
            project: &audit.project,
            changed_audit_files: &changed_audit_files,
        };
        formats::publish(format, &results)?;
        if let Some(file) = &arguments.sarif {
            formats::write_sarif(file, &results)?;
        }
        anyhow::Ok(())
    };
    let (no_plan, no_report) = (Plan::default(), Report::default());
    if audit.problems.has_errors() {
        // Record a broken audit in the trail, but not a typo on the command line.
        if is_broken && !arguments.dry_run {
            record(Err("it has mistakes"));
        }
        return publish(&no_plan, &no_report).map(|()| ExitCode::FAILURE);
    } else if arguments.dry_run {
        return Stdout::print_all(&dry_run(name, &audit, &options)).map(|()| ExitCode::SUCCESS);
    }
    let mut reporter = reporter(format, name, &audit.plan);
    let report = audit_setup::run(&audit, &options, &mut |event| {
        if let Some(reporter) = &mut reporter {
            reporter.observe(event);
        }
    })?;
    record(Ok(&report));
    for warning in
        super::hook_reply::missing_transcript_warnings(&audit, &report, hook.map(|hook| &hook.event))
    {
        print_warning(&warning);
    }
    reporter.map_or(Ok(()), |reporter| reporter.close(&report))?;
    publish(&audit.plan, &report)?;
    Stdout::print_all(super::baseline_offer::text(name, &audit.plan, &report, format))?;
    // Resuming a signal ends the process without destructors, so remove the audit's temporary files first.
    drop(audit);
    if let Some(interrupt) = report.interrupt {
        interrupt.resume();
    }
    Ok(exit_code(report.tally.is_success()))
}

/// The commit to take the audit from. A nested run inherits the outer `--audits-from`, unless it is in another
/// repository.
fn audits_reference(arguments: &RunArguments, here: &Path) -> Option<String> {
    let is_known_here = |commit: &String| {
        WorkTree::enclosing(here).next().is_some_and(|git| !matches!(git.find_commit(commit), Ok(None)))
    };
    arguments.audits_from.clone().or_else(|| environment::inherited_audits_commit().filter(is_known_here))
}

fn changed_audit_files(arguments: &RunArguments, audit: &LoadedAudit, options: &RunOptions) -> Vec<String> {
    match &options.changes {
        Some(changes) => audit.changed_audit_files(changes),
        // The change may be what broke the audit.
        None if audit.problems.has_errors() && !audit.plan.folders.is_empty() => {
            let changes = super::options::changes(arguments, &audit.tree, options.hook).ok().flatten();
            changes.map(|changes| audit.changed_audit_files(&changes)).unwrap_or_default()
        }
        None => Vec::new(),
    }
}

fn dry_run(name: &str, audit: &LoadedAudit, options: &RunOptions) -> String {
    let (plan, mut text, mut to_run) = (&audit.plan, String::new(), 0);
    let forecasts = audit_setup::with_context(audit, options, |context| {
        ccaudit_audit::forecast(plan, &audit.baseline, context)
    });
    for (check, forecast) in plan.checks.iter().zip(forecasts) {
        let (word, why) = match forecast {
            Forecast::Skip(skip) => ("SKIP  ", wording::skip_cause(plan, skip)),
            Forecast::Cached(outcome) => {
                ("CACHED", format!("nothing has changed since its {}", outcome.name()))
            }
            Forecast::Run => {
                to_run += 1;
                let why = if check.paths.is_some() && options.changes.is_some() {
                    ", since its `paths` changed"
                } else {
                    ""
                };
                let after = wording::after(plan, check).map(|text| format!(" {text}")).unwrap_or_default();
                ("RUN   ", format!("{}{why}{after}", wording::kind(check)))
            }
        };
        let _ = writeln!(text, "{word} {}: {why}", printable_line(&check.label));
    }
    format!(
        "{text}audit {}: {to_run} of {} would run\n",
        printable_line(name),
        count(plan.checks.len(), "check")
    )
}
