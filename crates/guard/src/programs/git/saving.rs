//! `git add`, `git commit` and `git stash`: which work they save, so that a later command cannot lose it.

use super::work_tree::{EDITS, discard};
use super::{history, publishing};
use crate::analysis::{Analysis, SavedWork};
use crate::arguments::Arguments;
use crate::effect::{Act, Effect};
use crate::places::{is_under, normalize};
use crate::value::HOLE;

pub(super) fn add(analysis: &mut Analysis, arguments: &Arguments) {
    let top = analysis.work_tree_root();
    let mut paths: Vec<String> =
        arguments.operands.iter().map(|path| normalize(&analysis.absolute(&path.text))).collect();
    // A name that another program prints could be any file's.
    let has_unknown = paths.iter().any(|path| path.contains(HOLE));
    if arguments.has("-u --update") {
        analysis.git.has_added_edits |= paths.is_empty();
        analysis.git.updated.extend(if has_unknown { vec![top] } else { paths });
        return;
    }
    if has_unknown || arguments.has("--pathspec-from-file") {
        analysis.git.added.push(top.clone());
    }
    if arguments.has("-A --all") && paths.is_empty() {
        paths.push(top.clone());
    }
    if paths.contains(&top) {
        analysis.git.all_staged_in = Some(top);
    }
    paths.retain(|path| !path.contains(HOLE));
    // Secret files are usually ignored, and git adds ignored files only with `--force`.
    if arguments.has("-f --force") {
        for path in &arguments.operands {
            let content = analysis.read(path);
            for secret in &content.taint.secrets {
                analysis.note(Effect::Expose(secret.clone()));
            }
        }
        analysis.git.forced.extend(paths.iter().cloned());
    }
    analysis.git.added.append(&mut paths);
}

pub(super) fn commit(analysis: &mut Analysis, arguments: &Arguments) {
    if arguments.operands.is_empty() {
        let (top, added) = (analysis.work_tree_root(), analysis.git.added.clone());
        analysis
            .saved
            .committed
            .extend(added.into_iter().filter(|path| is_under(path, &top) && *path != top));
    }
    publishing::commit(analysis, arguments);
    let takes_all =
        analysis.git.all_staged_in == Some(analysis.work_tree_root()) && arguments.operands.is_empty();
    let takes_edits = arguments.has("-a --all") || std::mem::take(&mut analysis.git.has_added_edits);
    let saved = analysis.saved_in_work_tree();
    saved.edits |= takes_all || takes_edits;
    saved.untracked |= takes_all;
}

pub(super) fn stash(analysis: &mut Analysis, arguments: &Arguments) {
    let takes_all = (arguments.operands.len() < 2 || arguments.word(0) == "save")
        && arguments.before_dashes.is_none_or(|count| count == arguments.operands.len())
        && !arguments.has("-S --staged -p --patch");
    match arguments.word(0) {
        "" | "push" | "save" if takes_all => {
            let has_staged_all = analysis.git.all_staged_in == Some(analysis.work_tree_root());
            analysis.git.has_stashed = true;
            let saved = analysis.saved_in_work_tree();
            saved.edits = true;
            saved.untracked |= has_staged_all || arguments.has("-u -a --include-untracked --all");
        }
        "pop" | "apply" => {
            (analysis.git.has_stashed, analysis.git.has_applied_stash) = (false, true);
            *analysis.saved_in_work_tree() = SavedWork::default();
        }
        "drop" if analysis.git.has_stashed => {
            *analysis.saved_in_work_tree() = SavedWork::default();
            discard(analysis, &[], EDITS);
        }
        "drop" if !analysis.git.has_applied_stash => analysis.note(Effect::Act(Act::DropStash)),
        "clear" => history::note_rewrite(analysis),
        _ => {}
    }
}
