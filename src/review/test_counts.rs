//! Remembers how many tests each check last ran, so that a session's first stop can notice that tests were removed.

use ccaudit_agent::{AGENTS, Environment, Event};
use ccaudit_audit::{Check, LoadedAudit};
use ccaudit_git::WorkTree;
use ccaudit_sys::files;
use serde::{Deserialize, Serialize};

use crate::environment::Process;
use crate::state;

#[derive(PartialEq, Serialize, Deserialize)]
struct LastRun {
    tests: usize,
    commit: Option<String>,
}

/// Whether a passing run may lower the remembered count. A gate may, because it records the drop as a doubt, and so
/// may a person. Any other run by the agent would hide the drop from the gate.
pub(crate) fn is_trusted_run(event: Option<&Event>) -> bool {
    match event {
        Some(event) => event.stop().is_some_and(|stop| !stop.is_subagent),
        None => AGENTS
            .iter()
            .filter_map(|agent| agent.session_variable())
            .all(|name| Process.variable(name).is_none()),
    }
}

/// Stores this run's count, and returns the previous one if it was higher.
pub(crate) fn swap_count(
    audit: &LoadedAudit,
    check: &Check,
    tests: Option<usize>,
    may_lower: bool,
) -> Option<usize> {
    if check.is_judged() {
        return None;
    }
    let file =
        state::file("test-counts", &format!("{}\0{}", audit.tree.root.display(), check.id), "json").ok()?;
    let last: Option<LastRun> = state::read_json(&file);
    if last.is_none() && tests.is_none() || chooses_its_tests(check) {
        return None;
    }
    let git = audit.tree.git.as_ref();
    let this = LastRun { tests: tests.unwrap_or(0), commit: git.and_then(WorkTree::head_if_known) };
    let higher = last.as_ref().filter(|last| last.tests > this.tests && is_on_this_branch(git, last, &this));
    if (may_lower || higher.is_none()) && last.as_ref() != Some(&this) {
        let _ = files::replace_private(&file, &serde_json::to_vec(&this).ok()?);
    }
    higher.map(|last| last.tests)
}

/// Whether the check picks its tests from the changed files. Its counts cannot be compared between sessions.
fn chooses_its_tests(check: &Check) -> bool {
    check.script().contains("CCAUDIT_CHANGED_FILES")
}

/// Whether the last count came from an ancestor of this commit. Another branch may simply have more tests.
fn is_on_this_branch(git: Option<&WorkTree>, last: &LastRun, this: &LastRun) -> bool {
    match git.zip(last.commit.as_ref()).filter(|_| last.commit != this.commit) {
        Some((git, commit)) => {
            git.not_reached_from([commit], &this.commit).is_ok_and(|ahead| ahead.is_empty())
        }
        None => true,
    }
}
