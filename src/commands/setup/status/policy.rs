//! Under company policy, shows where the settings come from, and checks that the user's hooks do every required job.

use std::path::Path;

use ccaudit_agent::Agent;
use ccaudit_agent::wiring::{Jobs, Wiring};

use super::report::Report;
use super::user_hooks;
use crate::environment::Process;
use crate::settings::{self, company_file};

pub(super) fn check(project_dir: &Path, named: Option<&'static dyn Agent>, report: &mut Report) {
    if company_file::source().is_none() {
        return;
    }
    if settings::is_policy_empty() {
        report.add_note(&format!("company policy in {} sets nothing", company_file::path().display()));
    }
    for origin in settings::origins(project_dir) {
        report.add_ok(&origin);
    }
    let required = settings::required_jobs();
    let is_asked_about =
        |wiring: &&'static dyn Wiring| named.is_none_or(|agent| agent.name() == wiring.agent().name());
    for wiring in <dyn Wiring>::all().filter(is_asked_about) {
        let own = wiring.user_jobs(&Process);
        let jobs = own.unwrap_or(Jobs::NONE).union(user_hooks::company_jobs(wiring).unwrap_or(Jobs::NONE));
        if jobs.union(required) == jobs || jobs == Jobs::NONE && which::which(wiring.program()).is_err() {
            continue;
        }
        // Hooks that were installed before the policy lack the events of the job that they left out.
        let title = wiring.agent().title();
        let lack = match own {
            Some(own) => format!("your hooks in {title} have only {}", own.description()),
            None => format!("{title} has no ccaudit hooks that do that"),
        };
        let (file, needed) = (company_file::path(), required.description());
        let fact = format!("company policy in {} requires {needed}, but {lack}", file.display());
        let wanted = own.map_or(Jobs::BOTH, |own| own.union(required));
        report.add_fault(&fact, &format!("run `{}`", wanted.install_command(wiring)));
    }
}
