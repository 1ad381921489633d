//! What the git commands in a call have done so far, which decides what later ones would commit or lose.

use super::files;

/// What earlier git commands in the same call have done.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct GitState {
    /// The paths that were added since the last commit.
    pub(crate) added: Vec<String>,
    /// The paths that were added with `--force`, which includes ignored files.
    pub(crate) forced: Vec<String>,
    /// The paths in which only tracked files were added.
    pub(crate) updated: Vec<String>,
    /// All edits were added, by `git add -u` with no path.
    pub(crate) has_added_edits: bool,
    /// The work tree in which everything is staged.
    pub(crate) all_staged_in: Option<String>,
    pub(crate) has_stashed: bool,
    pub(crate) has_applied_stash: bool,
    /// The tops of the repositories and worktrees that the call has made.
    pub(crate) new_trees: Vec<String>,
    pub(crate) has_added_worktree: bool,
    pub(crate) branch: Option<String>,
    /// The key and value of each alias that the call has set.
    pub(crate) aliases: Vec<(String, String)>,
}

impl GitState {
    /// Keeps what may be added in either, and what is staged in both.
    pub(super) fn join(&mut self, other: &Self) {
        files::add_missing(&mut self.added, &other.added);
        files::add_missing(&mut self.forced, &other.forced);
        files::add_missing(&mut self.updated, &other.updated);
        self.has_added_edits |= other.has_added_edits;
        self.all_staged_in.take_if(|top| other.all_staged_in.as_ref() != Some(top));
        self.has_applied_stash &= other.has_applied_stash;
        self.new_trees.retain(|top| other.new_trees.contains(top));
        self.has_stashed |= other.has_stashed;
        self.has_added_worktree |= other.has_added_worktree;
        files::add_missing(&mut self.aliases, &other.aliases);
    }
}
