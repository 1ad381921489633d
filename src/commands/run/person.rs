//! An audit in a terminal or in CI: the verdict is the exit status.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use ccaudit_audit::{Base, Changes, Forecast, Hook, Plan, Project, Report};
use ccaudit_claude::transcript;
use ccaudit_config::Problem;

use super::session::Memory;
use super::trail_entry;
use crate::audit_setup::{AuditSetup, Occasion};
use crate::cli::{Format, RunArguments};
use crate::commands::{current_dir, exit_code};
use crate::environment;
use crate::output::formats::{self, Results};
use crate::output::text::{count, printable_line};
use crate::output::{Stdout, print_warning, problems, reporter, wording};

pub(super) fn execute(
    arguments: &RunArguments,
    hook: Option<&Hook>,
    format: Format,
) -> anyhow::Result<ExitCode> {
    let (here, name) = (current_dir()?, &arguments.audit);
    let project = if hook.is_some() { super::hook::project(name, hook) } else { Project::find(&here) };
    let mut audit = AuditSetup::load(project, name);
    let occasion = prepare(arguments, &mut audit, hook);
    problems::print(audit.problems.iter(), &here);
    let record = |report| {
        let fault = trail_entry::record(name, &audit.plan, report, hook.map(|hook| &hook.event));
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
        if !arguments.dry_run {
            record(Err("it has mistakes"));
        }
        return publish(&no_plan, &no_report).map(|()| ExitCode::FAILURE);
    } else if arguments.dry_run {
        return Stdout::print_all(&dry_run(name, &audit, &occasion)).map(|()| ExitCode::SUCCESS);
    }
    let mut reporter = reporter(format, name, &audit.plan);
    let report = audit.run(&occasion, &mut |event| reporter.iter_mut().for_each(|it| it.observe(event)))?;
    record(Ok(&report));
    reporter.map(|it| it.close(&report)).transpose()?;
    publish(&audit.plan, &report)?;
    report.interrupt.inspect(|interrupt| interrupt.resume());
    Ok(exit_code(report.tally.is_success()))
}

/// Applies the flags. One that cannot be met becomes a problem of the audit's.
pub(super) fn prepare<'a>(
    arguments: &RunArguments,
    audit: &mut AuditSetup,
    hook: Option<&'a Hook>,
) -> Occasion<'a> {
    audit.keep_only(&arguments.check);
    let mut occasion = Occasion {
        hook,
        deadline: arguments.deadline,
        bypasses_cache: arguments.no_cache,
        ..Occasion::default()
    };
    if audit.problems.has_errors() {
        return occasion;
    }
    let mut note = |error: anyhow::Error, hint| {
        audit.problems.add(Problem::about(&audit.project.root, format!("{error:#}"), hint));
    };
    match chosen_transcript(arguments, &audit.project.root) {
        Ok(file) => occasion.transcript = file,
        Err(error) => note(error, "Claude Code keeps transcripts in ~/.claude/projects, for 30 days"),
    }
    let changes = |reference: &Option<String>| -> anyhow::Result<Changes> {
        Ok(audit.tree.changes(Base::committed(&audit.tree, reference.as_deref())?)?)
    };
    match arguments.changed.as_ref().map(changes).transpose() {
        Ok(changes) => occasion.changes = changes,
        Err(error) => note(error, "without `--changed`, every check runs on all files"),
    }
    // An audit that a check starts has recorded no base, and HEAD would hide the session's commits.
    let is_automatic = occasion.changes.is_none() && !environment::is_inside_check();
    let stop = hook.map(|hook| &hook.event).filter(|event| event.kind().is_stop() && is_automatic);
    if let Some(event) = stop {
        occasion.changes = Memory::new(event, &arguments.audit).changes(audit);
    }
    occasion
}

fn chosen_transcript(arguments: &RunArguments, root: &Path) -> anyhow::Result<Option<PathBuf>> {
    if let Some(file) = &arguments.transcript {
        let mut session = transcript::Session::open(file, None)?;
        if session.next().transpose()?.is_none() {
            bail!("`{}` is no Claude Code transcript: it holds no prompt and no reply", file.display());
        }
        return Ok(Some(std::path::absolute(file)?));
    }
    let Some(id) = &arguments.session else { return Ok(None) };
    let claude_dir = environment::claude_config_dir().context("there is no home folder")?;
    if id.eq_ignore_ascii_case("latest") {
        return transcript::latest(&claude_dir, &[root, &current_dir()?])
            .context("no session has run in this project")
            .map(Some);
    }
    match &transcript::by_id(&claude_dir, id)[..] {
        [file] => Ok(Some(file.clone())),
        [] => bail!("there is no session `{id}`"),
        several => bail!("{} start with `{id}`", count(several.len(), "session id")),
    }
}

fn dry_run(name: &str, audit: &AuditSetup, occasion: &Occasion) -> String {
    let (plan, mut text, mut to_run) = (&audit.plan, String::new(), 0);
    let forecasts = audit.with_context(occasion, |context| ccaudit_audit::forecast(plan, context));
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
