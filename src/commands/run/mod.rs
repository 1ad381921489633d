//! `ccaudit run`: chooses between a person and a hook, and runs the audit for them.

mod block_count;
mod hook;
mod trail_entry;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context as _, bail};
use ccaudit_audit::{Context, Event, Hook, Plan, Project, Report, Settings};
use ccaudit_claude::settings::Scopes;
use ccaudit_config::{Problem, Problems};

use super::exit_code;
use crate::cli::{Format, RunArguments};
use crate::output::{Reporter, interactive, plain, print_warning, problems};
use crate::{environment, hook_input, settings};

pub(crate) fn execute(arguments: &RunArguments) -> anyhow::Result<ExitCode> {
    let told_hook = arguments.output == Some(Format::Hook);
    let expected = told_hook || environment::claude_project_dir().is_some();
    let hook = match hook_input::read(expected) {
        Ok(input) => input.filter(|(event, _)| told_hook || event.name().is_some()),
        Err(error)
            if told_hook || expected && arguments.output.is_none() && !environment::is_inside_check() =>
        {
            return hook::report_bad_input(arguments, &error);
        }
        Err(error) => {
            log::debug!("ignoring standard input: {error:#}");
            None
        }
    };
    let hook = hook.map(|(event, payload)| Hook { event, payload });
    let format = arguments.output.unwrap_or(match &hook {
        // A check inherits the payload, but wants an exit status.
        Some(_) if environment::is_inside_check() => Format::Plain,
        Some(_) => Format::Hook,
        None if io::stdout().is_terminal() && !environment::is_dumb_terminal() => Format::Interactive,
        None => Format::Plain,
    });
    match format {
        Format::Hook => hook::execute(arguments, hook.as_ref()),
        _ if environment::is_inside_judge() => bail!("a judge cannot start an audit of its own"),
        _ => for_person(arguments, hook.as_ref(), format),
    }
}

fn for_person(arguments: &RunArguments, hook: Option<&Hook>, format: Format) -> anyhow::Result<ExitCode> {
    let here = std::env::current_dir().context("the current folder is gone")?;
    let project = if hook.is_some() { hook::project(&arguments.audit, hook) } else { Project::find(&here) };
    let audit = Audit::load(project, &arguments.audit);
    problems::print(audit.problems.iter(), &here);
    let record = |outcomes| {
        trail_entry::record(&arguments.audit, &audit.plan, outcomes, hook.map(|hook| &hook.event))
            .inspect(|fault| print_warning(fault));
    };
    if audit.problems.has_errors() {
        record(Err("it has mistakes"));
        return Ok(ExitCode::FAILURE);
    }
    let mut reporter: Box<dyn Reporter> = match format {
        Format::Interactive => Box::new(interactive::Interactive::new(&arguments.audit, &audit.plan)),
        _ => Box::new(plain::Plain::new(&arguments.audit, &audit.plan)),
    };
    let report = audit.run(hook, arguments.deadline, &mut |event| reporter.observe(event))?;
    record(Ok(&report.outcomes));
    reporter.close(report.tally)?;
    report.interrupt.inspect(|interrupt| interrupt.resume());
    Ok(exit_code(report.tally.is_success()))
}

/// An audit that is ready to run, unless its problems hold an error.
#[derive(Default)]
struct Audit {
    project: Project,
    settings: Settings,
    plan: Plan,
    problems: Problems,
}

impl Audit {
    fn load(project: Result<Project, Problem>, name: &str) -> Self {
        let mut audit = Self::default();
        match project {
            Err(problem) => audit.problems.add(problem),
            Ok(project) => {
                log::debug!("project: {}, auditing {}", project.dir.display(), project.root.display());
                audit.settings = settings::for_audits(&project.dir, &mut audit.problems);
                audit.plan = ccaudit_audit::load(&project, name, &mut audit.problems);
                audit.project = project;
            }
        }
        audit
    }

    fn run(
        &self,
        hook: Option<&Hook>,
        deadline: Option<Duration>,
        emit: &mut dyn FnMut(Event),
    ) -> anyhow::Result<Report> {
        let mut projects = vec![self.project.root.clone()];
        // Rules bind a worktree too, and `settings.local.json` is not copied there.
        projects.extend(hook.and(environment::claude_project_dir()).filter(|dir| *dir != self.project.root));
        let context = Context {
            project: &self.project,
            settings: &self.settings,
            hook,
            deadline,
            claude_scopes: Scopes { config_dir: environment::claude_config_dir(), projects },
            own_program: std::env::current_exe().unwrap_or_else(|_| "ccaudit".into()),
            temp_dir: environment::temp_dir(),
        };
        ccaudit_audit::run(&self.plan, &context, emit).context("cannot run the checks")
    }
}
