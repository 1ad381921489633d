//! What git's read-only commands print, for a later command that uses it, as in `git ls-files -m | xargs rm`.

use crate::analysis::Analysis;
use crate::arguments::Arguments;
use crate::programs::text::grep;
use crate::value::{GitOutput, Value};
use crate::wildcard::{is_pattern, matches_any};

/// What the command prints. `None` if it may change something, or if the guard does not know its output.
pub(super) fn of(
    analysis: &mut Analysis,
    verb: &str,
    arguments: &Arguments,
    words: &[Value],
) -> Option<Value> {
    const PATCH_WORDS: &str = "HEAD --binary --no-color --no-ext-diff";
    Some(match (verb, arguments.word(0)) {
        ("rev-parse", _) if arguments.has("--show-toplevel") => top_folder(analysis),
        ("ls-files", "") if words.iter().all(|word| word.text == "-z") => Value::known("**"),
        ("ls-files", "") if arguments.has("-m --modified") => Value::git_output(GitOutput::EditedFiles),
        ("ls-files", "") if arguments.has("-o --others") => Value::git_output(GitOutput::UntrackedFiles),
        ("diff", "" | "HEAD") if arguments.has("--name-only") && !arguments.has("--diff-filter") => {
            Value::git_output(GitOutput::EditedFiles)
        }
        ("diff", _) if words.iter().all(|word| matches_any(PATCH_WORDS, &word.text)) => {
            Value::git_output(GitOutput::Patch)
        }
        ("status", _) if arguments.has("-s --short --porcelain") => {
            Value::git_output(GitOutput::ChangedFiles)
        }
        ("branch", _) if arguments.has("--merged") => Value::git_output(GitOutput::MergedBranches),
        ("show" | "cat-file" | "diff" | "log" | "blame", _) => show(analysis, verb, arguments),
        ("grep", _) => {
            let end = words.iter().position(|word| word.text == "--").unwrap_or(words.len());
            grep(analysis, "rg", &words[..end])
        }
        _ => return None,
    })
}

fn top_folder(analysis: &Analysis) -> Value {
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
