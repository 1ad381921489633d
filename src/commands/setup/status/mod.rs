//! Whether it all really works. Of everything that settings name, only the user's own ccaudit hook is run.

mod audit_hooks;
mod hooks;
mod trail;

use std::fmt::Write;
use std::path::Path;
use std::process::ExitCode;

use ccaudit_audit::Project;
use ccaudit_config::{Problem, Problems, Severity};

use super::{claude_dir, project_dir};
use crate::commands::hook::Jobs;
use crate::commands::{current_dir, exit_code};
use crate::output::text::{count, printable_line};
use crate::output::{Paint, Stdout};
use crate::{settings, stable_copy};

struct Report {
    text: String,
    faults: usize,
    paint: Paint,
}

impl Report {
    fn section(&mut self, title: &str) {
        let _ =
            writeln!(self.text, "{}{}", if self.text.is_empty() { "" } else { "\n" }, self.paint.bold(title));
    }

    fn fine(&mut self, fact: &str) {
        self.line(&self.paint.green("ok   "), fact);
    }

    fn note(&mut self, fact: &str) {
        self.line(&self.paint.yellow("note "), fact);
    }

    fn fault(&mut self, fact: &str, fix: &str) {
        self.faults += 1;
        self.line(&self.paint.red("FAULT"), fact);
        self.line("     ", &format!("fix: {fix}"));
    }

    fn problem(&mut self, problem: &Problem) {
        let line = problem.at.map(|at| format!(":{}", at.line)).unwrap_or_default();
        let fact = format!("{}{line}: {}", problem.file.display(), problem.message);
        match problem.severity {
            Severity::Error => self.fault(&fact, &problem.hint),
            Severity::Warning => self.note(&format!("{fact}; {}", problem.hint)),
        }
    }

    fn line(&mut self, mark: &str, text: &str) {
        let _ = writeln!(self.text, "  {mark} {}", printable_line(text));
    }
}

pub(crate) fn execute() -> anyhow::Result<ExitCode> {
    let mut report = Report { text: String::new(), faults: 0, paint: Paint::stdout() };
    let (claude_dir, project_dir) = (claude_dir()?, project_dir()?);
    let project = Project::find(&project_dir).ok();

    report.section("Hooks");
    let jobs = hooks::check(&claude_dir, &current_dir()?, &project_dir, &mut report);
    if let Some(staleness) = stable_copy::staleness() {
        report.fault(&staleness, &format!("run `{}`", jobs.map_or("ccaudit install", Jobs::install_command)));
    }
    report.section("Settings and audits");
    check_settings_and_audits(&project_dir, project.as_ref(), &mut report);
    report.section("Trail");
    trail::check(jobs.is_some_and(|jobs| jobs.trail), &mut report);

    let verdict = if report.faults == 0 {
        "All is well.".to_owned()
    } else {
        format!("{}.", count(report.faults, "fault"))
    };
    Stdout::print_all(&format!("{}\n{verdict}\n", report.text))?;
    Ok(exit_code(report.faults == 0))
}

fn check_settings_and_audits(project_dir: &Path, project: Option<&Project>, report: &mut Report) {
    let mut problems = Problems::default();
    settings::for_guard(project_dir, &mut problems);
    settings::for_trail(&mut problems);
    let audit_settings = settings::for_audits(project_dir, &mut problems);
    problems.iter().for_each(|problem| report.problem(problem));

    let program = audit_settings.claude_program();
    match which::which(program) {
        Ok(path) => report.fine(&format!("`claude` is {}", path.display())),
        Err(_) => report.fault(
            &format!("`{program}` was not found"),
            "install Claude Code, or set `claudeCommand` in ~/.ccaudit/settings.json",
        ),
    }
    let Some(project) = project else { return report.note("there are no audits here") };
    let names = project.audit_names().unwrap_or_else(|error| {
        report.fault(&error.to_string(), "make that folder readable");
        Vec::new()
    });
    for name in names {
        let mut problems = Problems::default();
        let plan = ccaudit_audit::load(project, &name, &mut problems);
        ccaudit_audit::Baseline::load(&plan, &mut problems);
        if !problems.has_errors() {
            report.fine(&format!("audit `{name}` loads, with {}", count(plan.checks.len(), "check")));
        }
        problems.iter().for_each(|problem| report.problem(problem));
    }
}
