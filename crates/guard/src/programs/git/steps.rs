//! Turns git commands into steps that can be replayed in a private repository, for an audit before a commit
//! or a push.
//!
//! Only the options listed here are passed on, so a replay opens no editor and signs nothing. A command with
//! any other option is recorded as an unpredictable change.

use std::path::PathBuf;

use ccaudit_git::{Action, PushRequest};
use ccaudit_sys::files::native_form;

use super::options::{is_dry_run, parse};
use crate::analysis::Analysis;
use crate::arguments::Arguments;
use crate::places::is_under;
use crate::value::{HOLE, Value};
use crate::wildcard::{PatternList, is_pattern, matches_any};

/// Commands that leave the files, the index and the local branches as they are.
const HARMLESS: PatternList = "status diff diff-* difftool log show show-* shortlog whatchanged blame annotate grep describe \
    ls-* rev-* cat-file for-each-ref name-rev merge-base merge-tree range-diff cherry check-* count-objects fsck \
    verify-* var version help fetch remote reflog gc prune repack maintenance notes hash-object write-tree \
    commit-tree credential* request-pull lfs clone";
const CHANGE_FILES: PatternList = "clean format-patch archive bundle checkout-index";
const CHANGE_INDEX: PatternList = "stash apply update-index read-tree sparse-checkout submodule mergetool";
const CHANGE_HISTORY: PatternList = "merge pull rebase cherry-pick revert am bisect init update-ref symbolic-ref replace \
    filter-* fast-import worktree";
/// Commands that `actions` handles one by one.
const REPLAYED: PatternList =
    "add stage rm mv reset restore checkout switch branch tag commit push subtree send-pack config";
/// Settings that decide what is staged or pushed.
const DECIDING_SETTINGS: PatternList = "push.default remote.*.push remote.*.mirror remote.pushdefault branch.*.pushremote \
    core.excludesfile core.worktree";
const LOCATION_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];
/// Options that only change what is printed.
const VERBOSITY_OPTIONS: PatternList = "-q --quiet -v --verbose";
/// Stands for the unknown part of a new branch's or tag's name, so that a later step can name it too.
const UNKNOWN_NAME: &str = "unknown-name";

/// Whether `verb` is one of git's own commands. An alias cannot override those.
pub(super) fn is_built_in(verb: &str) -> bool {
    [HARMLESS, CHANGE_FILES, CHANGE_INDEX, CHANGE_HISTORY, REPLAYED]
        .iter()
        .any(|verbs| matches_any(verbs, verb))
}

/// Records the steps of one git command. Returns its output if it only prints the branch, which needs no
/// further analysis.
pub(super) fn note(analysis: &mut Analysis, outer: &Arguments) -> Option<Value> {
    let (verb, words) = (outer.word(0), outer.after(1));
    if verb.is_empty() {
        return None;
    } else if verb.contains(HOLE) {
        analysis.note_unread_command();
        return None;
    } else if let Some(branch) = printed_branch(analysis, verb, words) {
        return Some(Value::known(&branch));
    }
    let is_deciding = |setting: &Value| {
        matches_any(
            DECIDING_SETTINGS,
            &setting.text.split('=').next().unwrap_or_default().to_ascii_lowercase(),
        )
    };
    let mut actions = actions(analysis, verb, words);
    let has_own_rules = outer.values("-c").any(is_deciding) || outer.has("--*-pathspecs");
    if has_own_rules && !actions.is_empty()
        || verb == "config" && words.len() > 1 && words.iter().any(is_deciding)
    {
        actions.insert(0, Action::ChangeHistory);
    }
    let is_redirected = outer.has("--git-dir --work-tree")
        || LOCATION_VARIABLES.iter().any(|name| analysis.state.variables.contains_key(*name));
    let is_in_new_tree = analysis.git.new_trees.iter().any(|top| is_under(&analysis.state.cwd, top));
    analysis.git.has_added_worktree |=
        verb == "worktree" && words.first().is_some_and(|word| word.text == "add");
    // A repository that the call makes or clones is not the project's, but a worktree that it adds is.
    if !is_in_new_tree || analysis.git.has_added_worktree {
        for action in actions {
            analysis.note_step(action, !is_redirected && !is_in_new_tree);
        }
    }
    None
}

/// The current branch, if the command prints it, as in `git push origin "$(git branch --show-current)"`.
fn printed_branch(analysis: &Analysis, verb: &str, words: &[Value]) -> Option<String> {
    let words: Vec<&str> = words
        .iter()
        .map(|word| word.text.as_str())
        .filter(|word| !matches_any(VERBOSITY_OPTIONS, word))
        .collect();
    match (verb, &words[..]) {
        ("branch", ["--show-current"])
        | ("rev-parse", ["--abbrev-ref", "HEAD"])
        | ("symbolic-ref", ["--short", "HEAD"] | ["HEAD", "--short"]) => {
            analysis.git.branch.clone().or_else(|| analysis.places.world.branch(&analysis.state.cwd))
        }
        _ => None,
    }
}

fn actions(analysis: &mut Analysis, verb: &str, words: &[Value]) -> Vec<Action> {
    let arguments = parse(verb, words);
    if is_dry_run(verb, &arguments) {
        return Vec::new();
    }
    let action =
        match verb {
            "commit" => return commit(analysis, &arguments),
            "push" => return Vec::from_iter(push(&arguments)),
            "subtree" if arguments.word(0) == "push" => Action::Push(PushRequest::default()),
            "send-pack" => return vec![Action::ChangeHistory, Action::Push(PushRequest::default())],
            "add" | "stage" => add(analysis, &arguments).unwrap_or(Action::ChangeIndex),
            "rm" => remove(analysis, &arguments).unwrap_or(Action::ChangeIndex),
            "mv" => rename(analysis, &arguments).unwrap_or(Action::ChangeIndex),
            "restore" if !arguments.has("-S --staged") => Action::ChangeFiles,
            "restore" => replayed_command(analysis, "restore", &arguments, "-S --staged")
                .unwrap_or(Action::ChangeIndex),
            "reset" => replayed_command(analysis, "reset", &arguments, "--soft --mixed")
                .unwrap_or(Action::ChangeHistory),
            "checkout" | "switch" => switch(&arguments),
            "branch" | "tag" => return Vec::from_iter(name_commit(verb, &arguments)),
            "fetch" if arguments.after(1).iter().any(|word| word.text.contains(':')) => Action::ChangeHistory,
            "stash" | "worktree" | "submodule" if matches_any("list show status", arguments.word(0)) => {
                return Vec::new();
            }
            _ if verb == "config" || matches_any(HARMLESS, verb) => return Vec::new(),
            _ if matches_any(CHANGE_FILES, verb) => Action::ChangeFiles,
            _ if matches_any(CHANGE_INDEX, verb) => Action::ChangeIndex,
            _ => Action::ChangeHistory,
        };
    vec![action]
}

/// The operands as git would get them. `None` if one is unknown.
fn operands(analysis: &mut Analysis, words: &[Value]) -> Option<Vec<String>> {
    let mut operands = Vec::new();
    for word in words {
        if word.text.contains(HOLE) {
            return None;
        }
        // The shell expands an unquoted wildcard in one folder. Git also matches a quoted one in all
        // subfolders.
        let is_bare = analysis.part.split_whitespace().any(|written| word.text == written);
        let expanded = if is_bare { analysis.matching_files(word) } else { vec![word.clone()] };
        let native = |word: &Value| native_form(&word.text).to_string_lossy().into_owned();
        operands.extend(expanded.iter().map(native));
    }
    Some(operands)
}

/// The files and folders that these paths may select. With none, that is the whole work tree.
fn selected(analysis: &mut Analysis, paths: &[String]) -> Vec<PathBuf> {
    if paths.is_empty() || paths.iter().any(|path| is_pattern(path) || path.starts_with(':')) {
        return vec![native_form(&analysis.work_tree_root())];
    }
    paths.iter().map(|path| native_form(&analysis.place(path, false).path)).collect()
}

/// The options to pass on. `None` if one is neither in `known` nor a verbosity option.
fn options(arguments: &Arguments, known: &str) -> Option<Vec<String>> {
    let names = arguments.option_names().filter(|name| !matches_any(VERBOSITY_OPTIONS, name));
    names.map(|name| matches_any(known, name).then(|| name.to_owned())).collect()
}

fn command_line(start: &[&str], options: Vec<String>, paths: &[String]) -> Vec<String> {
    let start = start.iter().map(|word| (*word).to_owned());
    start.chain(options).chain(["--".to_owned()]).chain(paths.iter().cloned()).collect()
}

fn add(analysis: &mut Analysis, arguments: &Arguments) -> Option<Action> {
    let known = "-A --all -u --update -f --force -N --intent-to-add --no-all --ignore-removal --ignore-errors \
        --renormalize --sparse";
    let paths = operands(analysis, &arguments.operands)?;
    let arguments = command_line(&["add"], options(arguments, known)?, &paths);
    Some(Action::Update { arguments, reads: selected(analysis, &paths) })
}

fn remove(analysis: &mut Analysis, arguments: &Arguments) -> Option<Action> {
    let options = options(arguments, "-r -f --force --cached --ignore-unmatch")?;
    let start = ["rm", "--cached", "--force", "--ignore-unmatch"];
    let arguments = command_line(&start, options, &operands(analysis, &arguments.operands)?);
    Some(Action::Update { arguments, reads: Vec::new() })
}

fn rename(analysis: &mut Analysis, arguments: &Arguments) -> Option<Action> {
    let options = options(arguments, "-f --force -k")?;
    Some(Action::Move(command_line(&[], options, &operands(analysis, &arguments.operands)?)))
}

/// Replays a command whose operands may be commits or paths, which means that `--` must keep its position.
fn replayed_command(
    analysis: &mut Analysis,
    verb: &str,
    arguments: &Arguments,
    known: &str,
) -> Option<Action> {
    let (before, after) =
        arguments.operands.split_at(arguments.before_dashes.unwrap_or(arguments.operands.len()));
    let mut words = [vec![verb.to_owned()], options(arguments, known)?, operands(analysis, before)?].concat();
    if arguments.before_dashes.is_some() {
        words.extend(command_line(&[], Vec::new(), &operands(analysis, after)?));
    }
    Some(Action::Update { arguments: words, reads: Vec::new() })
}

fn reference_name(word: &Value) -> String {
    word.text.as_str().replace(HOLE, UNKNOWN_NAME)
}

fn switch(arguments: &Arguments) -> Action {
    let is_plain = options(arguments, "-b -B -c -C --create --force-create -t --track --no-track").is_some();
    match (arguments.value("-b -B -c -C --create --force-create"), &arguments.operands[..]) {
        _ if arguments.before_dashes.is_some_and(|count| count < arguments.operands.len()) => {
            Action::ChangeIndex
        }
        (Some(branch), [] | [_]) if is_plain => Action::Switch {
            branch: reference_name(branch),
            start: Some(arguments.operands.first().map_or_else(|| "HEAD".to_owned(), reference_name)),
        },
        (None, [branch]) if is_plain => Action::Switch { branch: reference_name(branch), start: None },
        _ => Action::ChangeHistory,
    }
}

/// The step for `git branch` or `git tag`. `None` if it only lists or deletes.
fn name_commit(verb: &str, arguments: &Arguments) -> Option<Action> {
    let only_lists_or_deletes = "-l --list -d -D --delete --contains --no-contains --merged --no-merged --points-at \
        --set-upstream-to --unset-upstream --verify";
    if arguments.operands.is_empty()
        || arguments.has(only_lists_or_deletes)
        || verb == "branch" && arguments.has("-u -a -r")
    {
        return None;
    }
    let how = match verb {
        "branch" if arguments.has("-m -M --move") => "-M",
        "branch" if arguments.has("-c -C --copy") => "-C",
        _ => "--force",
    };
    let names: Vec<String> = arguments.operands.iter().map(reference_name).collect();
    Some(Action::Update { arguments: command_line(&[verb, how], Vec::new(), &names), reads: Vec::new() })
}

fn commit(analysis: &mut Analysis, arguments: &Arguments) -> Vec<Action> {
    if arguments.has("--short --porcelain --long") {
        return Vec::new();
    }
    let is_open = arguments.has("-p --patc* --int* --pathspec* --no-all --no-amend --no-include --no-only");
    let Some(paths) = operands(analysis, &arguments.operands).filter(|_| !is_open) else {
        return vec![Action::ChangeIndex, Action::Commit { arguments: Vec::new(), reads: Vec::new() }];
    };
    let only_rewords = arguments.value("--fixup").is_some_and(|word| word.text.starts_with("reword:"));
    let chosen = [
        ("--all", arguments.has("-a --all")),
        ("--amend", arguments.has("--am*")),
        ("--include", arguments.has("-i --inc*")),
        ("--only", arguments.has("-o --on*") || only_rewords),
    ];
    let options = chosen.iter().filter(|(_, is_chosen)| *is_chosen).map(|(name, _)| (*name).to_owned());
    let reads_files = arguments.has("-a --all") || !paths.is_empty();
    let reads = if reads_files { selected(analysis, &paths) } else { Vec::new() };
    vec![Action::Commit { arguments: command_line(&[], options.collect(), &paths), reads }]
}

/// The step for `git push`. `None` if it only deletes remote references.
fn push(arguments: &Arguments) -> Option<Action> {
    let mut refspecs = Vec::new();
    let mut words = arguments.after(1).iter().map(reference_name);
    while let Some(word) = words.next() {
        refspecs.push(if word == "tag" {
            format!("refs/tags/{}", words.next().unwrap_or_default())
        } else {
            word
        });
    }
    let is_deletion = |refspec: &String| refspec.len() > 1 && refspec.starts_with(':');
    if arguments.has("-d --de*")
        || !refspecs.is_empty() && refspecs.iter().all(is_deletion) && !arguments.has("--ta*")
    {
        return None;
    }
    for (options, refspec) in [("--al* --b*", "refs/heads/*"), ("--ta*", "refs/tags/*"), ("--m*", "refs/*")] {
        if arguments.has(options) {
            refspecs.push(refspec.to_owned());
        }
    }
    let remote = arguments.operands.first().or(arguments.value("--repo")).map(reference_name);
    Some(Action::Push(PushRequest { remote, refspecs }))
}
