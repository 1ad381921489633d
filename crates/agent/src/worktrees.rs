//! The linked worktrees that agents make for themselves inside a project.

use std::path::Path;

use crate::AGENTS;

/// Where an agent keeps its worktrees.
pub struct Worktrees {
    /// The folders that hold worktrees, relative to the project's root.
    pub folders: &'static [&'static str],
    /// The start of the name of a worktree that was made for a single subagent.
    pub subagent_prefix: Option<&'static str>,
}

fn all() -> impl Iterator<Item = &'static Worktrees> {
    AGENTS.iter().filter_map(|agent| agent.worktrees())
}

/// `folder` without the part that leads into an agent's worktree, since work there is work on the project.
pub fn project_part(folder: &str) -> &str {
    let slashed = folder.replace('\\', "/") + "/";
    let markers = all().flat_map(|worktrees| worktrees.folders);
    let start = markers.filter_map(|marker| slashed.find(&format!("/{marker}/"))).min();
    &folder[..start.map_or(folder.len(), |start| start.max(1))]
}

/// Whether an agent made this worktree for a subagent to work in alone.
pub fn is_for_subagent(top: &Path) -> bool {
    let (Some(parent), Some(name)) = (top.parent(), top.file_name()) else { return false };
    all().any(|worktrees| {
        worktrees.folders.iter().any(|folder| parent.ends_with(folder))
            && worktrees
                .subagent_prefix
                .is_some_and(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
    })
}
