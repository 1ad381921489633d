//! Checks that git works here. Without it, audits cannot tell what changed, and the trail records no branch or
//! commit.

use std::path::Path;

use ccaudit_git::health::{self, OLDEST_GIT};
use ccaudit_git::{Error, WorkTree};

use super::report::Report;

pub(super) fn check(here: &Path, report: &mut Report) {
    let work_tree = WorkTree::enclosing(here).next();
    let install = format!("install git {}.{} or later", OLDEST_GIT.0, OLDEST_GIT.1);
    let (major, minor) = match health::version(here) {
        Ok(version) => version,
        Err(error) if work_tree.is_some() => return report.add_fault(&error.to_string(), &install),
        Err(error) => return report.add_note(&format!("{error}; a git repository would need it")),
    };
    if (major, minor) < OLDEST_GIT {
        return report.add_fault(&format!("git {major}.{minor} is too old"), &install);
    }
    let Some(work_tree) = work_tree else {
        return report.add_ok(&format!("git is {major}.{minor}, and this folder is in no repository"));
    };
    let top = work_tree.top.to_string_lossy();
    match health::open_repository(here) {
        Ok(()) => report.add_ok(&format!("git {major}.{minor} reads {top}")),
        // Match the setting's name, because the rest of git's message may be translated.
        Err(Error::Refused(words)) if words.contains("safe.directory") => report.add_fault(
            &format!(
                "git refuses {top}, which another user owns, so audits and the trail get no facts from git"
            ),
            &format!(
                "if you trust it, run `git config --global --add safe.directory {}`",
                shlex::try_quote(&top).unwrap_or_default()
            ),
        ),
        Err(error) => {
            report.add_fault(&format!("{top} cannot be read: {error}"), "make `git status` work there");
        }
    }
}
