//! A tool that removes the git worktree in which the agent works.

use crate::analysis::Analysis;
use crate::effect::{Effect, Loss};
use crate::limits::MAX_NESTING;
use crate::places::{file_name, parent};
use crate::world::World;

impl Analysis<'_> {
    /// The same effects as `git worktree remove --force` and `git branch -D`.
    pub(super) fn discard_worktree(&mut self) {
        let world = self.places.world;
        let Some(top) = enclosing_linked_worktree(world, &self.state.cwd) else { return };
        self.part = format!("remove the worktree {}", file_name(&top)).into();
        let folder = self.place(&top, true);
        let loss = Loss { edits: true, untracked: true, ignored: false };
        self.note(Effect::Discard { folder: folder.clone(), paths: Vec::new(), loss });
        let name = world.branch(&top).unwrap_or_else(|| "HEAD".to_owned());
        self.note(Effect::DeleteBranch { folder, name });
    }
}

/// Looks past submodules and nested repositories. A repository's main tree is never removed.
fn enclosing_linked_worktree(world: &dyn World, folder: &str) -> Option<String> {
    let trees = std::iter::successors(world.work_tree(folder), |top| world.work_tree(parent(top)));
    trees.take(MAX_NESTING).find(|top| {
        // Its `.git` is a file that says `gitdir: REPOSITORY/.git/worktrees/NAME`.
        let link = world.read(&format!("{top}/.git"));
        link.is_some_and(|link| file_name(parent(link.trim())) == "worktrees")
    })
}
