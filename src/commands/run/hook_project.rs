//! Finds the project that an audit's hook runs in.

use std::path::PathBuf;

use ccaudit_audit::{Hook, Project};
use ccaudit_config::Problem;

/// The project, in the work tree that the agent is in.
pub(super) fn project(audit: &str, hook: Option<&Hook>) -> Result<Project, Problem> {
    Project::find_for_hook(&session_dir(hook), &agent_dir(hook), audit)
}

/// The folder where the session began. If the event does not say, it is the nearest project.
pub(super) fn session_dir(hook: Option<&Hook>) -> PathBuf {
    hook.and_then(|hook| hook.event.session_dir.clone()).unwrap_or_else(|| {
        let folders = [Some(agent_dir(hook)), std::env::current_dir().ok()];
        let project = folders.iter().flatten().find_map(|dir| Project::find(dir).ok());
        project.map_or_else(|| agent_dir(hook), |project| project.dir)
    })
}

fn agent_dir(hook: Option<&Hook>) -> PathBuf {
    let from_event = hook.and_then(|hook| hook.event.cwd.as_deref()).map(PathBuf::from);
    from_event.or_else(|| std::env::current_dir().ok()).unwrap_or_default()
}
