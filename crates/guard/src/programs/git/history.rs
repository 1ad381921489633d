//! Git commands that make local commits unreachable, or remove them for good.

use super::publishing::is_shared;
use crate::analysis::Analysis;
use crate::arguments::Arguments;
use crate::effect::{Act, Effect};
use crate::places::Zone;
use crate::value::GitOutput;
use crate::wildcard::matches_any;

pub(super) fn is_rewrite(verb: &str, arguments: &Arguments) -> bool {
    match (verb, arguments.word(0)) {
        ("filter-branch" | "filter-repo", _) => !arguments.has("--analyze"),
        ("reflog", "expire" | "drop") | ("prune", _) => true,
        ("gc", _) => arguments.value("--prune").is_some_and(|when| matches_any("now all", &when.text)),
        ("update-ref", name) => arguments.has("-d") && (name == "HEAD" || is_shared(name)),
        _ => false,
    }
}

pub(super) fn note_rewrite(analysis: &mut Analysis) {
    if analysis.place(".", true).zone != Zone::Scratch {
        analysis.note(Effect::Act(Act::RewriteHistory));
    }
}

/// `git branch -D`. Deleting a remote-tracking branch, or one that `--merged` has listed, loses no commit.
pub(super) fn delete_branches(analysis: &mut Analysis, arguments: &Arguments) {
    let folder = analysis.place(".", true);
    for name in &arguments.operands {
        if !arguments.has("-r --remotes") && name.taint.git_output != Some(GitOutput::MergedBranches) {
            analysis.note(Effect::DeleteBranch { folder: folder.clone(), name: name.text.to_string() });
        }
    }
}
