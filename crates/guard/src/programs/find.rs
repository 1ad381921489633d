//! `find` and `fd`. Their results are modelled as one path: `root/**` for everything below a root, or `root/`
//! and an unknown name when tests filter the results.

use super::{Arguments, Model, Programs};
use crate::analysis::Analysis;
use crate::value::{HOLE, Value};
use crate::wildcard::{PatternList, matches_any};

pub(super) const PROGRAMS: Programs =
    &[("find gfind", Model::Custom(find)), ("fd fdfind", Model::Custom(fd))];

#[cfg(test)]
pub(super) const EXAMPLES: super::examples::Examples = {
    use crate::Response::Ask;
    &[
        ("find gfind", "PROGRAM ~/Documents -name '*.txt' -delete", Some((Ask, "delete-outside"))),
        ("fd fdfind", "PROGRAM -e txt . ~/Documents -x rm", Some((Ask, "delete-outside"))),
    ]
};

const FILTER_TESTS: PatternList = "-*time -*min -*newer* -size -empty -user -group -perm -regex -iregex -path -ipath -wholename -links -inum -xtype";

pub(super) fn find(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    let words = &words[words.iter().take_while(|word| matches_any("-H -L -P -E -x", &word.text)).count()..];
    let (roots, expression) =
        words.split_at(words.iter().take_while(|word| !word.text.starts_with(['-', '(', '!'])).count());
    let (mut names, mut has_filter, mut commands, mut deletes) = (Vec::new(), false, Vec::new(), false);
    let mut rest = expression.iter();
    while let Some(word) = rest.next() {
        match word.text.as_str() {
            // A negated test excludes few files, so it is skipped and the search still covers everything.
            "!" | "-not" => {
                rest.nth(1);
            }
            "-name" | "-iname" => {
                names.extend(rest.next().map(|name| name.text.as_str()).filter(|name| *name != "*"));
            }
            "-prune" if rest.as_slice().first().is_some_and(|next| next.text == "-o") => {
                (names, has_filter) = (Vec::new(), false);
            }
            // `-delete` acts at its position in the expression, so later tests do not limit it.
            "-delete" if names.is_empty() && !has_filter => {
                deletes = true;
                break;
            }
            "-delete" => deletes = true,
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                commands.push(
                    rest.by_ref()
                        .take_while(|word| word.text != ";" && word.text != "+")
                        .cloned()
                        .collect::<Vec<_>>(),
                );
            }
            "-type" => has_filter |= rest.next().is_some_and(|kind| kind.text == "l"),
            test => has_filter |= test.starts_with('-') && matches_any(FILTER_TESTS, test),
        }
    }
    let found = paths(analysis, roots, &names, has_filter);
    act_on(analysis, &found, deletes, &commands)
}

pub(super) fn fd(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    let (own, command) = words.split_at(
        words.iter().position(|word| matches_any("-x -X --exec*", &word.text)).unwrap_or(words.len()),
    );
    let arguments = Arguments::parse(own, "-e -t -d -E --extension --type --max-depth --exclude");
    let has_filter = arguments.has("-e --extension") || !["", "."].contains(&arguments.word(0));
    let found = paths(analysis, arguments.after(1), &[], has_filter);
    let mut command = command.get(1..).unwrap_or_default().to_vec();
    if !command.is_empty() && !command.iter().any(|word| word.text.contains('{')) {
        command.push(Value::known("{}"));
    }
    let commands = if command.is_empty() { Vec::new() } else { vec![command] };
    act_on(analysis, &found, false, &commands)
}

fn paths(analysis: &Analysis, roots: &[Value], names: &[&str], has_filter: bool) -> Vec<Value> {
    let here = [Value::known(".")];
    let tails: Vec<String> = match names {
        [] => vec![if has_filter { HOLE.to_string() } else { "**".to_owned() }],
        _ => names.iter().take(32).map(|name| format!("{HOLE}/{name}")).collect(),
    };
    let roots = if roots.is_empty() { &here } else { roots }
        .iter()
        .take(256)
        .map(|root| analysis.absolute(&root.text));
    roots.flat_map(|root| tails.iter().map(move |tail| Value::known(&format!("{root}/{tail}")))).collect()
}

fn act_on(analysis: &mut Analysis, found: &[Value], deletes: bool, commands: &[Vec<Value>]) -> Value {
    let mut output = if commands.is_empty() { Value::joined(found, "\n") } else { Value::default() };
    for path in found {
        if deletes {
            analysis.delete(path, false);
        }
        for command in commands {
            output.append(&super::wrappers::invoke_with(analysis, command, "{}", path));
        }
    }
    output
}
