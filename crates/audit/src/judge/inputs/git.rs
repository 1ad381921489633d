//! The inputs of a git command.

use super::call::{Call, is_among};
use super::input::{Input, places};

/// Commands whose output depends only on commits, references, the index, the settings and the work tree.
const GIT_COMMANDS: &str = "diff log show status blame grep ls-files ls-tree cat-file rev-parse rev-list merge-base \
    branch tag describe shortlog name-rev show-ref for-each-ref diff-tree diff-index";
/// Words that refer to the clock, to reflogs, or to references that `git for-each-ref` does not list.
const UNTRACED_GIT_WORDS: [&str; 10] =
    ["@{", "_HEAD", "relative", "human", "%ar", "%cr", "%ah", "%ch", "%g", "%G"];
const UNTRACED_GIT_FLAGS: &str = "since until after before walk-reflogs reflog ignored no-index \
    no-exclude-standard recurse-submodules submodule debug ext-diff textconv show-signature show-stash";

/// Returns `None` if the output may depend on something that is not tracked, such as the clock.
pub(super) fn inputs(call: &Call) -> Option<Vec<Input>> {
    let (mut folders, mut arguments) = (call.folders.to_vec(), call.arguments);
    let command = loop {
        match arguments {
            ["--no-pager" | "--no-optional-locks" | "-P", rest @ ..] => arguments = rest,
            ["-C", folder, rest @ ..] => (folders, arguments) = (places(&folders, folder), rest),
            _ => break *arguments.first()?,
        }
    };
    let call = Call { arguments: &arguments[1..], folders: &folders };
    let is_untraced_flag = |word: &&str| {
        let name = word.strip_prefix("--").and_then(|flag| flag.split('=').next());
        name.is_some_and(|name| is_among(name, UNTRACED_GIT_FLAGS)) || *word == "-g"
    };
    let lists_ignored = command == "ls-files"
        && (call.has_flag("i", &[])
            || call.has_flag("ok", &["others"]) && !call.mentions(&["--exclude-standard"]));
    if !is_among(command, GIT_COMMANDS)
        || lists_ignored
        || call.arguments.iter().any(is_untraced_flag)
        || call.mentions(&UNTRACED_GIT_WORDS)
    {
        return None;
    }
    // Given a folder outside its work tree, `git diff` compares whatever is there.
    let visited = folders.iter().cloned().chain(call.named().filter(|place| place.is_dir()));
    Some(visited.map(Input::Repository).chain(call.files()).chain([Input::Tree, Input::History]).collect())
}
