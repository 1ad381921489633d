//! `ccaudit status`: checks that the hooks, settings, audits, checkpoints and trail work. It never runs a command
//! from a project's settings, only the ccaudit hook of the user or their company.

mod agent;
mod audit_hooks;
mod checkpoints;
mod git;
mod hooks;
mod last_runs;
mod policy;
mod programs;
mod report;
mod trail;
mod user_hooks;

use std::path::Path;
use std::process::ExitCode;

use ccaudit_agent::Agent;
use ccaudit_agent::judge::{JudgeContext, MARKER_VARIABLE, judges};
use ccaudit_agent::wiring::{Jobs, Wiring};
use ccaudit_audit::{Kind, Project};
use ccaudit_config::Problems;

use self::report::Report;
use super::agents;
use crate::commands::exit_code;
use crate::environment::Process;
use crate::hook_support::stable_copy;
use crate::output::Stdout;
use crate::output::text::count;
use crate::{environment, folders, settings};

pub(crate) fn execute(named: Option<&'static dyn Agent>, as_json: bool) -> anyhow::Result<ExitCode> {
    let mut report = Report::default();
    let (here, project_dir) = (folders::current()?, folders::project()?);
    let mut covered = if named.is_some() { Vec::new() } else { in_use(&project_dir) };
    if covered.is_empty() {
        covered.push(agents::wiring_of(named)?);
    }
    // A user who has the guard in one agent may want only a project's audits in another, so a missing guard is then
    // no fault.
    let expects_guard = named.is_some() || !covered.iter().any(|wiring| hooks::is_set_up(*wiring));
    for &wiring in &covered {
        if covered.len() == 1 && wiring.is_default() {
            report.start_section("Hooks");
        } else {
            report.start_section(&format!("Hooks in {}", wiring.agent().title()));
        }
        hooks::check(wiring, &here, &project_dir, expects_guard, &mut report)?;
    }
    let is_covered =
        |wiring: &dyn Wiring| covered.iter().any(|other| other.agent().name() == wiring.agent().name());
    for wiring in <dyn Wiring>::all().filter(|wiring| named.is_none() && !is_covered(*wiring)) {
        if which::which(wiring.program()).is_ok() {
            let (title, command) = (wiring.agent().title(), Jobs::BOTH.install_command(wiring));
            report.add_note(&format!(
                "{title} is on this machine, and has no ccaudit hooks; `{command}` adds them"
            ));
        }
    }
    if environment::is_inside_judge() {
        report.add_fault(
            &format!("`{MARKER_VARIABLE}` in your environment {}", hooks::MARKER_EFFECT),
            "unset it",
        );
    }
    if let Some(outdated_warning) = stable_copy::outdated_warning() {
        report.add_fault(&outdated_warning, &format!("run `{}`", stable_copy::update_command()));
    }
    report.start_section("Settings and audits");
    policy::check(&project_dir, named, &mut report);
    check_settings_and_audits(&project_dir, &mut report);
    report.start_section("Git");
    git::check(&here, &mut report);
    report.start_section("Checkpoints");
    checkpoints::check(&here, <dyn Wiring>::all().any(user_hooks::is_guarding), &mut report);
    report.start_section("Trail");
    trail::check(<dyn Wiring>::all().any(user_hooks::is_recording), &mut report);

    Stdout::print_all(&if as_json { report.as_json() } else { report.as_text() })?;
    Ok(exit_code(report.faults == 0))
}

/// The agents to check. A project's hooks for an agent that is not on this machine belong to a teammate, and are
/// skipped.
fn in_use(project_dir: &Path) -> Vec<&'static dyn Wiring> {
    let is_in_project = |wiring: &'static dyn Wiring| {
        wiring.project_paths(project_dir).iter().any(|file| wiring.may_run_ccaudit_from(file, &Process))
    };
    let is_in_use = |wiring: &&'static dyn Wiring| {
        hooks::is_set_up(*wiring) || is_in_project(*wiring) && agents::is_on_this_machine(*wiring)
    };
    <dyn Wiring>::all().filter(is_in_use).collect()
}

fn check_settings_and_audits(project_dir: &Path, report: &mut Report) {
    let project = Project::find(project_dir).ok();
    let mut problems = Problems::default();
    settings::load::<ccaudit_guard::Settings>(Some(project_dir), &mut problems);
    settings::load::<ccaudit_trail::Settings>(None, &mut problems);
    let audit_settings: ccaudit_audit::Settings = settings::load(Some(project_dir), &mut problems);
    for problem in problems.iter() {
        report.add_problem(problem);
    }
    if let Some(fault) = crate::review::notify::last_error() {
        report.add_fault(
            &fault,
            "fix `notify` in ~/.ccaudit/settings.json; this is shown until it next succeeds",
        );
    }

    let (judge, program) = (audit_settings.judge.info(), &audit_settings.judge_command()[0]);
    match which::which(program) {
        Ok(path) => report.add_ok(&format!("`{}` is {}", judge.name, path.display())),
        Err(_) if project.as_ref().is_some_and(has_agent_checks) => {
            let is_other = |name: &&str| *name != judge.name && which::which(name).is_ok();
            let other = judges().map(|judge| judge.info().name).find(is_other);
            let other = other.map(|name| format!("; or set `judge` to `{name}` there")).unwrap_or_default();
            report.add_fault(&format!("`{program}` was not found"), &(judge.how_to_install() + &other));
        }
        Err(_) => report.add_note(&format!("`{program}` was not found, and agent checks would need it")),
    }
    check_login(&audit_settings, project_dir, project.as_ref(), report);
    let Some(project) = project else { return report.add_note("there are no audits here") };
    let names = project.audit_names().unwrap_or_else(|error| {
        report.add_fault(&error.to_string(), "make that folder readable");
        Vec::new()
    });
    for name in names {
        let mut problems = Problems::default();
        let plan = ccaudit_audit::load(&project, &name, &mut problems);
        ccaudit_audit::Baseline::load(&plan, &mut problems);
        if !problems.has_errors() {
            report.add_ok(&format!("audit `{name}` loads, with {}", count(plan.checks.len(), "check")));
            programs::check(&name, &plan, report);
        }
        for problem in problems.iter() {
            report.add_problem(problem);
        }
    }
}

/// A judge that cannot log in is a fault only where there is something to judge.
fn check_login(
    settings: &ccaudit_audit::Settings,
    project_dir: &Path,
    project: Option<&Project>,
    report: &mut Report,
) {
    let gaps = settings.judge.login_problems(JudgeContext {
        command: settings.judge_command(),
        cwd: project_dir,
        projects: &[project_dir.to_owned()],
        environment: &Process,
    });
    for gap in gaps {
        if gap.is_certain && project.is_some_and(has_agent_checks) {
            report.add_fault(&gap.fact, &gap.fix);
        } else {
            report.add_note(&format!("{}; for agent checks, {}", gap.fact, gap.fix));
        }
    }
}

fn has_agent_checks(project: &Project) -> bool {
    project.audit_names().unwrap_or_default().iter().any(|name| {
        let plan = ccaudit_audit::load(project, name, &mut Problems::default());
        plan.checks.iter().any(|check| matches!(check.kind, Kind::Agent { .. }))
    })
}
