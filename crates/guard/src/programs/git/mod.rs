//! Git commands that lose work, rewrite shared history, or make git run other programs.

mod aliases;
mod history;
mod options;
mod output;
mod publishing;
mod saving;
mod settings;
mod steps;
mod work_tree;

use work_tree::{EDITS, discard, make_tree};

use super::{Arguments, Model, Programs};
use crate::analysis::Analysis;
use crate::effect::{Act, Effect};
use crate::places::file_name;
use crate::value::{GitOutput, Value};
use crate::wildcard::matches_any;

pub(super) const PROGRAMS: Programs = &[("git", Model::Custom(git))];

#[cfg(test)]
pub(super) const EXAMPLES: super::examples::Examples = {
    use crate::Response::Ask;
    &[("git", "PROGRAM push --force origin main", Some((Ask, "rewrite-history")))]
};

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

/// Records the effects of one of git's own commands, and returns what it prints.
fn subcommand(analysis: &mut Analysis, verb: &str, words: &[Value]) -> Value {
    let arguments = options::parse(verb, words);
    if options::is_dry_run(verb, &arguments) {
        return Value::unknown();
    }
    if work_tree::changes_many_files(verb, &arguments) {
        analysis.note(Effect::ChangeUnknownFiles);
    }
    if let Some(printed) = output::of(analysis, verb, &arguments, words) {
        return printed;
    }
    if verb == "submodule" && arguments.word(0) == "foreach" {
        let command = words.iter().skip_while(|word| word.text == "foreach" || word.text.starts_with('-'));
        return analysis.shell(&Value::joined(&command.cloned().collect::<Vec<_>>(), " "));
    }
    note_changes(analysis, verb, &arguments);
    if matches_any("commit push", verb) && arguments.has("--no-verify")
        || verb == "commit" && arguments.has("-n")
    {
        analysis.note(Effect::Act(Act::SkipVerification));
    }
    Value::unknown()
}

/// Records what a command changes in the work tree, the repository or a remote.
fn note_changes(analysis: &mut Analysis, verb: &str, arguments: &Arguments) {
    let forced = arguments.has("-f --force");
    match (verb, arguments.word(0)) {
        ("clone", source) => {
            let named_after_source = Value::known(file_name(source).trim_end_matches(".git"));
            make_tree(analysis, arguments.operands.get(1).unwrap_or(&named_after_source));
        }
        ("init", folder) => make_tree(analysis, &Value::known(if folder.is_empty() { "." } else { folder })),
        ("worktree", "add") => make_tree(analysis, &Value::known(arguments.word(1))),
        ("worktree", "remove") if forced => work_tree::remove_worktree(analysis, arguments.word(1)),
        ("apply", "")
            if arguments.has("-R --reverse")
                && analysis.stdin().taint.git_output == Some(GitOutput::Patch) =>
        {
            discard(analysis, &[], EDITS);
        }
        ("reset", _) if arguments.has("--ha*") => discard(analysis, &[], EDITS),
        ("restore", _) if !arguments.has("-S --staged") || arguments.has("-W --worktree") => {
            discard(analysis, &arguments.operands, EDITS);
        }
        ("checkout-index" | "read-tree", _) if forced || arguments.has("--reset") && arguments.has("-u") => {
            discard(analysis, &[], EDITS);
        }
        ("checkout" | "switch", _) => work_tree::switch(analysis, verb, arguments),
        ("rm", _) if !arguments.has("--cached") => work_tree::remove(analysis, arguments),
        ("mv", _) => work_tree::rename(analysis, arguments),
        ("clean", _) if forced => work_tree::clean(analysis, arguments),
        ("add" | "stage", _) => saving::add(analysis, arguments),
        ("commit", _) => saving::commit(analysis, arguments),
        ("stash", _) => saving::stash(analysis, arguments),
        ("branch", _) if arguments.has("-D") || forced && arguments.has("-d --delete") => {
            history::delete_branches(analysis, arguments);
        }
        ("push", _) => publishing::push(analysis, arguments),
        ("config", _) => settings::config(analysis, arguments),
        ("rebase", _) => {
            for code in arguments.values("-x --exec") {
                analysis.shell(code);
            }
        }
        _ if history::is_rewrite(verb, arguments) => history::note_rewrite(analysis),
        _ => {}
    }
}
