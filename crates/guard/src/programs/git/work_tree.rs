//! Git commands that make a work tree, or that overwrite or remove the files in one.

use crate::analysis::Analysis;
use crate::arguments::Arguments;
use crate::effect::{Change, Effect, Loss};
use crate::places::{Role, Site, Zone, is_under, normalize};
use crate::value::{HOLE, Value};
use crate::wildcard::{is_pattern, matches_any};

pub(super) const EDITS: Loss = Loss { edits: true, untracked: false, ignored: false };

/// Whether the command may change any file in the work tree, or leave objects unreachable so that git drops
/// them.
pub(super) fn changes_many_files(verb: &str, arguments: &Arguments) -> bool {
    match verb {
        // A new branch at the present commit leaves the files as they are.
        "checkout" | "switch" => !arguments.has("-b -c --create") || !arguments.operands.is_empty(),
        "stash" => !matches_any("list show", arguments.word(0)),
        "commit" => arguments.has("--amend"),
        "apply" => !arguments.has("--check --stat --numstat --summary") || arguments.has("--apply"),
        "reflog" => matches_any("expire delete drop", arguments.word(0)),
        "submodule" => matches_any("add update deinit", arguments.word(0)),
        "bisect" | "sparse-checkout" => !matches_any("log list visualize view", arguments.word(0)),
        "maintenance" => arguments.word(0) == "run",
        "worktree" => matches_any("remove move", arguments.word(0)),
        "rebase" | "merge" | "pull" | "reset" | "am" | "cherry-pick" | "revert" | "gc" | "prune"
        | "repack" | "filter-branch" | "filter-repo" | "read-tree" | "checkout-index" | "mergetool" => true,
        _ => false,
    }
}

pub(super) fn make_tree(analysis: &mut Analysis, folder: &Value) {
    let top = normalize(&analysis.absolute(&folder.text));
    if analysis.state.site == Site::Local && !top.contains(HOLE) && analysis.kind(&top).is_none() {
        analysis.make_folder(folder);
        analysis.git.new_trees.push(top);
    }
}

/// Whether the command runs in a work tree that this call has created, where there is no older work to lose.
fn is_in_new_tree(analysis: &Analysis) -> bool {
    analysis.git.new_trees.iter().any(|top| is_under(&analysis.state.cwd, top))
}

/// Records that git throws away uncommitted work in `paths`, or in the whole tree if there are none.
pub(super) fn discard(analysis: &mut Analysis, paths: &[Value], loss: Loss) {
    let saved = analysis.saved.in_git.get(&analysis.work_tree_root()).copied().unwrap_or_default();
    let loss =
        Loss { edits: loss.edits && !saved.edits, untracked: loss.untracked && !saved.untracked, ..loss };
    // An unknown path could be any path, so it counts as the whole tree.
    let paths = if paths.iter().any(Value::is_unknown) { &[] } else { paths };
    let paths = paths.iter().map(|path| path.text.as_str().replace(HOLE, "*")).collect();
    if loss != Loss::default() && !is_in_new_tree(analysis) {
        let folder = analysis.place(".", true);
        analysis.note(Effect::Discard { folder, paths, loss });
    }
}

pub(super) fn remove_worktree(analysis: &mut Analysis, path: &str) {
    let mut folder = analysis.place(path, true);
    let is_unknown = folder.path.contains(HOLE) || is_pattern(&folder.path);
    let saved = analysis.saved.in_git.get(&folder.path).copied().unwrap_or_default();
    let is_new = analysis.files.has_created_under(&folder.path) && analysis.kind(path).is_none();
    if is_new {
        // The call created this worktree, so it holds only what the call put there. That may be a moved file.
        analysis.delete(&Value::known(path), true);
    } else if (is_unknown || analysis.kind(path).is_some()) && !(saved.edits && saved.untracked) {
        // A worktree holds the project's work, even in a temporary folder.
        if folder.zone == Zone::Scratch && !is_unknown {
            folder.zone = Zone::Outside;
        }
        analysis.note(Effect::Discard { folder, paths: Vec::new(), loss: Loss { untracked: true, ..EDITS } });
    }
}

pub(super) fn clean(analysis: &mut Analysis, arguments: &Arguments) {
    let here = [Value::known(".")];
    let loss = Loss { edits: false, untracked: !arguments.has("-X"), ignored: arguments.has("-x -X") };
    discard(analysis, if arguments.operands.is_empty() { &here } else { &arguments.operands }, loss);
}

/// `git rm`.
pub(super) fn remove(analysis: &mut Analysis, arguments: &Arguments) {
    if arguments.has("-f --force") {
        discard(analysis, &arguments.operands, EDITS);
    }
    for path in &arguments.operands {
        remove_path(analysis, path, arguments.has("-r"));
    }
}

/// `git mv`.
pub(super) fn rename(analysis: &mut Analysis, arguments: &Arguments) {
    let Some((target, sources)) = arguments.operands.split_last() else { return };
    for path in sources {
        remove_path(analysis, path, true);
    }
    note_edit(analysis, target);
}

/// Records `git rm` or `git mv` of a path. Git keeps the content, so this usually counts as an edit. An
/// agent's settings stop working once they are gone, so for those it counts as a deletion.
fn remove_path(analysis: &mut Analysis, path: &Value, whole: bool) {
    if matches!(analysis.place(&path.text, false).role, Some(Role::AgentSettings(_))) {
        analysis.delete(path, whole);
    } else {
        note_edit(analysis, path);
    }
}

fn note_edit(analysis: &mut Analysis, path: &Value) {
    analysis.write(path, &Value::unknown(), Change::Edit);
}

pub(super) fn switch(analysis: &mut Analysis, verb: &str, arguments: &Arguments) {
    let paths = match arguments.before_dashes {
        _ if verb == "switch" || arguments.has("--ours --theirs -p --patch") => &[],
        Some(start) => arguments.after(start),
        None if is_pattern(arguments.word(0))
            || arguments.operands.first().is_some_and(|word| analysis.kind(&word.text).is_some()) =>
        {
            arguments.after(0)
        }
        None if arguments.has("-b -B") => &[],
        None => arguments.after(1),
    };
    if !paths.is_empty() {
        // With a commit before the paths, the files get that commit's content.
        if arguments.operands.len() > paths.len() {
            for path in paths {
                note_edit(analysis, path);
            }
        }
        return discard(analysis, paths, EDITS);
    }
    if arguments.has("-f --force --discard-changes") {
        discard(analysis, &[], EDITS);
    }
    let branch = arguments.value("-b -B -c -C --orphan --create").or(arguments.operands.first());
    analysis.git.branch = branch.map(|name| name.text.to_string()).or(analysis.git.branch.take());
}
