//! Separates the options of git's commands from their values, so that the message in `-m --dry-run` is not
//! read as an option.

use crate::arguments::Arguments;
use crate::value::Value;
use crate::wildcard::matches_any;

pub(super) fn parse(verb: &str, words: &[Value]) -> Arguments {
    let value_options = match verb {
        "checkout" | "switch" => "-b -B -c -C --orphan --create --force-create",
        "restore" => "-s --source",
        "clean" => "-e --exclude",
        "push" => "-o --push-option --repo --receive-pack --exec --recurse-submodules",
        "config" => "-f --file --type",
        "commit" => {
            "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer --template --cleanup \
             --reuse-message --reedit-message --pathspec-from-file"
        }
        "stash" | "merge" => "-m -F --message --file",
        "tag" => "-m -F -u --message --file --local-user --trailer",
        "clone" => "-b -o -c -j --branch --origin --config --depth --filter --reference --jobs",
        "worktree" => "-b -B --reason",
        "rebase" => "-x --exec",
        _ => "",
    };
    // In `git commit`, the letters after `-u` and `-S` are a value and not more options, as in `-uall`.
    let without_value = |word: &Value| match word.text.get(..2) {
        Some(option @ ("-u" | "-S")) if verb == "commit" => Value::known(option),
        _ => word.clone(),
    };
    Arguments::parse(&words.iter().map(without_value).collect::<Vec<_>>(), value_options)
}

/// Whether the command is a dry run or only prints its help.
pub(super) fn is_dry_run(verb: &str, arguments: &Arguments) -> bool {
    let has_short_form = matches_any("add stage rm mv push clean prune", verb);
    let is_on = |name: &str| name.starts_with("--dry") || has_short_form && name == "-n";
    let last = arguments.option_names().filter(|name| is_on(name) || name.starts_with("--no-dry")).last();
    arguments.has("-h --help") || last.is_some_and(is_on)
}
