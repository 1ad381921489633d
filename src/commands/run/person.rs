//! An audit in a terminal or in CI: the verdict is the exit status.

use std::fmt::Write;
use std::process::ExitCode;

use ccaudit_audit::{Forecast, Hook, LoadedAudit, Occasion, Plan, Project, Report};

use super::trail_entry;
use crate::audit_setup;
use crate::cli::RunArguments;
use crate::commands::exit_code;
use crate::folders;
use crate::output::Format;
use crate::output::formats::{self, Results};
use crate::output::text::{count, printable_line};
use crate::output::{Stdout, print_warning, problems, reporter, wording};

pub(super) fn execute(
    arguments: &RunArguments,
    hook: Option<&Hook>,
    format: Format,
) -> anyhow::Result<ExitCode> {
    let (here, name) = (folders::current()?, &arguments.audit);
    let project = if hook.is_some() { super::hook_place::project(name, hook) } else { Project::find(&here) };
    let mut audit = audit_setup::load(project, name);
    let is_broken = audit.problems.has_errors() && !audit.plan.folders.is_empty();
    let occasion = super::occasion::prepare(arguments, &mut audit, hook);
    problems::print(audit.problems.iter(), &here);
    let record = |report| {
        let fault = trail_entry::record(name, &audit, report, hook.map(|hook| &hook.event), false);
        fault.inspect(|fault| print_warning(fault));
    };
    let publish = |plan, report| {
        formats::publish(
            format,
            &Results { audit: name, plan, report, problems: &audit.problems, tree: &audit.tree },
        )
    };
    let (no_plan, no_report) = (Plan::default(), Report::default());
    if audit.problems.has_errors() {
        // A slip on the command line is no event in the audit's history.
        if is_broken && !arguments.dry_run {
            record(Err("it has mistakes"));
        }
        return publish(&no_plan, &no_report).map(|()| ExitCode::FAILURE);
    } else if arguments.dry_run {
        return Stdout::print_all(&dry_run(name, &audit, &occasion)).map(|()| ExitCode::SUCCESS);
    }
    let mut reporter = reporter(format, name, &audit.plan);
    let report = audit_setup::run(&audit, &occasion, &mut |event| {
        reporter.iter_mut().for_each(|it| it.observe(event));
    })?;
    record(Ok(&report));
    for warning in
        super::hook_reply::missing_transcript_warnings(&audit, &report, hook.map(|hook| &hook.event))
    {
        print_warning(&warning);
    }
    reporter.map(|it| it.close(&report)).transpose()?;
    publish(&audit.plan, &report)?;
    Stdout::print_all(super::baseline_offer::text(name, &audit.plan, &report, format))?;
    report.interrupt.inspect(|interrupt| interrupt.resume());
    Ok(exit_code(report.tally.is_success()))
}

fn dry_run(name: &str, audit: &LoadedAudit, occasion: &Occasion) -> String {
    let (plan, mut text, mut to_run) = (&audit.plan, String::new(), 0);
    let forecasts = audit_setup::with_context(audit, occasion, |context| {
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
                let why = if check.paths.is_some() && occasion.changes.is_some() {
                    ", since its `paths` changed"
                } else {
                    ""
                };
                (
                    "RUN   ",
                    format!(
                        "{}{why}{}",
                        wording::kind(check),
                        wording::after(plan, check).map(|it| format!(" {it}")).unwrap_or_default()
                    ),
                )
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
