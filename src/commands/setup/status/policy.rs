//! Under company policy: where the settings come from, and whether the user's own hooks do all that their company requires.

use std::path::Path;

use ccaudit_agent::wiring::Wiring;

use super::report::Report;
use crate::environment::Process;
use crate::{company_file, managed_hooks, settings};

pub(super) fn check(project_dir: &Path, report: &mut Report) {
    if company_file::source().is_none() {
        return;
    }
    for origin in settings::origins(project_dir) {
        report.fine(&origin);
    }
    // Entries from before the policy are missing on the events that only the other job needs.
    let required = settings::required_jobs();
    for wiring in <dyn Wiring>::all().filter(|wiring| managed_hooks::entries(*wiring).is_empty()) {
        if let Some(jobs) = wiring.user_jobs(&Process).filter(|jobs| jobs.union(required) != *jobs) {
            let fact = format!(
                "company policy in {} requires {}, but your hooks in {} have only {}",
                company_file::path().display(),
                required.in_words(),
                wiring.agent().title(),
                jobs.in_words()
            );
            report.fault(&fact, &format!("run `{}`", jobs.union(required).install_command(wiring)));
        }
    }
}
