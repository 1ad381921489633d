//! Git commands that lose work, rewrite shared history, or make git run other programs.

mod aliases;
mod options;
mod publishing;
mod settings;
mod steps;

use publishing::is_shared;

use super::{Arguments, Model, Programs};
use crate::analysis::{Analysis, SavedWork};
use crate::effect::{Act, Change, Effect, Loss};
use crate::places::{Site, Zone, file_name, is_under, normalize};
use crate::value::{GitOutput, HOLE, Value};
use crate::wildcard::{is_pattern, matches_any};

pub(super) const PROGRAMS: Programs = &[("git", Model::Custom(git))];

#[cfg(test)]
pub(super) const EXAMPLES: super::examples::Examples = {
    use crate::Response::Ask;
    &[("git", "PROGRAM push --force origin main", Some((Ask, "rewrite-history")))]
};

const EDITS: Loss = Loss { edits: true, untracked: false, ignored: false };

pub(super) fn git(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    let outer = Arguments::leading(words, "-C -c --git-dir --work-tree --namespace");
    if outer.has("-h --help -v --version") {
        return Value::unknown();
    }
    let (verb, rest) = (outer.word(0), outer.after(1));
    let mut expanded = None;
    let output = analysis.in_subshell(|analysis| {
        for folder in outer.values("-C --work-tree") {
            analysis.change_folder(folder);
        }
        for (key, value) in outer.values("-c").filter_map(|setting| setting.split_once('=')) {
            settings::configure(analysis, key, &value, false);
        }
        if let Some(alias) = aliases::find(analysis, verb) {
            if let Some(code) = alias.strip_prefix('!') {
                return analysis.nested(|analysis| aliases::run_in_shell(analysis, code, rest));
            }
            let own_options = &words[..words.len() - outer.operands.len()];
            expanded = Some([own_options, &aliases::split(&alias), rest].concat());
            return None;
        }
        if analysis.places.notes_steps
            && let Some(printed) = steps::note(analysis, &outer)
        {
            return Some(printed);
        }
        Some(subcommand(analysis, verb, rest))
    });
    match expanded {
        Some(words) => analysis.nested(|analysis| git(analysis, "git", &words)),
        None => output,
    }
    .unwrap_or_else(Value::unknown)
}

fn subcommand(analysis: &mut Analysis, verb: &str, words: &[Value]) -> Value {
    let arguments = options::parse(verb, words);
    if options::is_dry_run(verb, &arguments) {
        return Value::unknown();
    }
    if changes_many_files(verb, &arguments) {
        analysis.note(Effect::ChangeUnknownFiles);
    }
    let forced = arguments.has("-f --force");
    match (verb, arguments.word(0)) {
        ("rev-parse", _) if arguments.has("--show-toplevel") => return top(analysis),
        ("ls-files", "") if words.iter().all(|word| word.text == "-z") => return Value::known("**"),
        ("ls-files", "") if arguments.has("-m --modified") => {
            return Value::git_output(GitOutput::EditedFiles);
        }
        ("ls-files", "") if arguments.has("-o --others") => {
            return Value::git_output(GitOutput::UntrackedFiles);
        }
        ("diff", "" | "HEAD") if arguments.has("--name-only") && !arguments.has("--diff-filter") => {
            return Value::git_output(GitOutput::EditedFiles);
        }
        ("diff", _)
            if words.iter().all(|word| matches_any("HEAD --binary --no-color --no-ext-diff", &word.text)) =>
        {
            return Value::git_output(GitOutput::Patch);
        }
        ("apply", "")
            if arguments.has("-R --reverse")
                && analysis.stdin().taint.git_output == Some(GitOutput::Patch) =>
        {
            discard(analysis, &[], EDITS);
        }
        ("clone", source) => {
            let named_after_source = Value::known(file_name(source).trim_end_matches(".git"));
            make_tree(analysis, arguments.operands.get(1).unwrap_or(&named_after_source));
        }
        ("worktree", "add") => make_tree(analysis, &Value::known(arguments.word(1))),
        ("init", folder) => make_tree(analysis, &Value::known(if folder.is_empty() { "." } else { folder })),
        ("status", _) if arguments.has("-s --short --porcelain") => {
            return Value::git_output(GitOutput::ChangedFiles);
        }
        ("branch", _) if arguments.has("--merged") => return Value::git_output(GitOutput::MergedBranches),
        ("show" | "cat-file" | "diff" | "log" | "blame", _) => return show(analysis, verb, &arguments),
        ("grep", _) => {
            return super::text::grep(
                analysis,
                "rg",
                &words[..words.iter().position(|word| word.text == "--").unwrap_or(words.len())],
            );
        }
        ("reset", _) if arguments.has("--ha*") => discard(analysis, &[], EDITS),
        ("checkout" | "switch", _) => switch(analysis, verb, &arguments),
        ("restore", _) if !arguments.has("-S --staged") || arguments.has("-W --worktree") => {
            discard(analysis, &arguments.operands, EDITS);
        }
        ("rm", _) if !arguments.has("--cached") => {
            if forced {
                discard(analysis, &arguments.operands, EDITS);
            }
            for path in &arguments.operands {
                remove_path(analysis, path, arguments.has("-r"));
            }
        }
        ("mv", _) if let Some((target, sources)) = arguments.operands.split_last() => {
            for path in sources {
                remove_path(analysis, path, true);
            }
            note_edit(analysis, target);
        }
        ("checkout-index" | "read-tree", _) if forced || arguments.has("--reset") && arguments.has("-u") => {
            discard(analysis, &[], EDITS);
        }
        ("clean", _) if forced => {
            let here = [Value::known(".")];
            let loss =
                Loss { edits: false, untracked: !arguments.has("-X"), ignored: arguments.has("-x -X") };
            discard(analysis, if arguments.operands.is_empty() { &here } else { &arguments.operands }, loss);
        }
        ("worktree", "remove") if forced => remove_worktree(analysis, arguments.word(1)),
        ("add" | "stage", _) => add(analysis, &arguments),
        ("commit", _) => {
            if arguments.operands.is_empty() {
                let (top, added) = (analysis.work_tree_root(), analysis.git.added.clone());
                analysis
                    .saved
                    .committed
                    .extend(added.into_iter().filter(|path| is_under(path, &top) && *path != top));
            }
            publishing::commit(analysis, &arguments);
            let takes_all = analysis.git.all_staged_in == Some(analysis.work_tree_root())
                && arguments.operands.is_empty();
            let takes_edits = arguments.has("-a --all") || std::mem::take(&mut analysis.git.has_added_edits);
            let saved = analysis.saved_in_work_tree();
            saved.edits |= takes_all || takes_edits;
            saved.untracked |= takes_all;
        }
        ("stash", _) => stash(analysis, &arguments),
        ("branch", _) if arguments.has("-D") || forced && arguments.has("-d --delete") => {
            let folder = analysis.place(".", true);
            for name in arguments.operands.iter().filter(|name| {
                !arguments.has("-r --remotes") && name.taint.git_output != Some(GitOutput::MergedBranches)
            }) {
                analysis.note(Effect::DeleteBranch { folder: folder.clone(), name: name.text.to_string() });
            }
        }
        ("push", _) => publishing::push(analysis, &arguments),
        ("config", _) => settings::config(analysis, &arguments),
        ("submodule", "foreach") => {
            let command =
                words.iter().skip_while(|word| word.text == "foreach" || word.text.starts_with('-'));
            return analysis.shell(&Value::joined(&command.cloned().collect::<Vec<_>>(), " "));
        }
        ("rebase", _) => {
            for code in arguments.values("-x --exec") {
                analysis.shell(code);
            }
        }
        ("filter-branch" | "filter-repo", _) if !arguments.has("--analyze") => note_history_rewrite(analysis),
        ("reflog", "expire" | "drop") | ("prune", _) => note_history_rewrite(analysis),
        ("gc", _) if arguments.value("--prune").is_some_and(|when| matches_any("now all", &when.text)) => {
            note_history_rewrite(analysis);
        }
        ("update-ref", name) if arguments.has("-d") && (name == "HEAD" || is_shared(name)) => {
            note_history_rewrite(analysis);
        }
        _ => {}
    }
    if matches_any("commit push", verb) && arguments.has("--no-verify")
        || verb == "commit" && arguments.has("-n")
    {
        analysis.note(Effect::Act(Act::SkipVerification));
    }
    Value::unknown()
}

/// Whether the command may change any file in the work tree, or leave objects unreachable so that git drops
/// them.
fn changes_many_files(verb: &str, arguments: &Arguments) -> bool {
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

fn top(analysis: &Analysis) -> Value {
    analysis
        .can_check_disk()
        .then(|| analysis.places.world.work_tree(&analysis.state.cwd))
        .flatten()
        .map_or_else(Value::unknown, |top| Value::known(&top))
}

/// The output of `git show` and similar commands. For `REV:path` or a path, it includes that file's content.
fn show(analysis: &mut Analysis, verb: &str, arguments: &Arguments) -> Value {
    let mut output = Value::unknown();
    if !arguments.has("--stat --name-* --quiet") && (verb != "log" || arguments.has("-p --patch")) {
        for operand in arguments.operands.iter().filter(|word| {
            word.text.contains(['.', '/']) && !word.text.contains("..") && !is_pattern(&word.text)
        }) {
            output.taint.merge(
                &analysis.read(&Value::known(operand.text.rsplit(':').next().unwrap_or_default())).taint,
            );
        }
    }
    output
}

fn make_tree(analysis: &mut Analysis, folder: &Value) {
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

fn note_history_rewrite(analysis: &mut Analysis) {
    if analysis.place(".", true).zone != Zone::Scratch {
        analysis.note(Effect::Act(Act::RewriteHistory));
    }
}

fn discard(analysis: &mut Analysis, paths: &[Value], loss: Loss) {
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

fn remove_worktree(analysis: &mut Analysis, path: &str) {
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

/// Records `git rm` or `git mv` of a path. Git keeps the content, so this usually counts as an edit. An
/// agent's settings stop working once they are gone, so for those it counts as a deletion.
fn remove_path(analysis: &mut Analysis, path: &Value, whole: bool) {
    if matches!(analysis.place(&path.text, false).role, Some(crate::places::Role::AgentSettings(_))) {
        analysis.delete(path, whole);
    } else {
        note_edit(analysis, path);
    }
}

fn note_edit(analysis: &mut Analysis, path: &Value) {
    analysis.write(path, &Value::unknown(), Change::Edit);
}

fn switch(analysis: &mut Analysis, verb: &str, arguments: &Arguments) {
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

fn add(analysis: &mut Analysis, arguments: &Arguments) {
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

fn stash(analysis: &mut Analysis, arguments: &Arguments) {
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
        "clear" => note_history_rewrite(analysis),
        _ => {}
    }
}
