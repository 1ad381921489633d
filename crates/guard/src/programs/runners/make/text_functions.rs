//! Make's functions for text and file names, such as `$(patsubst …)` and `$(wildcard …)`.

use super::syntax::stem;
use crate::analysis::Analysis;
use crate::places::{file_name, normalize};
use crate::value::HOLE;
use crate::wildcard::is_pattern;

/// Evaluates the functions that work only on text and file names. Any other function's value is unknown.
pub(super) fn text_function(analysis: &mut Analysis, name: &str, arguments: &[&str]) -> String {
    let list = arguments.last().copied().unwrap_or_default();
    let longest = arguments.iter().rev().skip(1).map(|argument| argument.len()).max().unwrap_or_default();
    let repeats =
        if name == "subst" { list.matches(arguments[0]).count() } else { list.split_whitespace().count() };
    if !analysis.spend(repeats.saturating_mul(longest) / 64) {
        return HOLE.into();
    }
    let each = |change: &mut dyn FnMut(&str) -> Option<String>| {
        list.split_whitespace().filter_map(change).collect::<Vec<_>>().join(" ")
    };
    let is_listed =
        |patterns: &str, word: &str| patterns.split_whitespace().any(|pattern| stem(pattern, word).is_some());
    match (name, arguments) {
        ("subst", [old, new, _]) if !old.is_empty() => list.replace(old, new),
        ("addprefix", [prefix, _]) => each(&mut |word| Some(format!("{prefix}{word}"))),
        ("addsuffix", [suffix, _]) => each(&mut |word| Some(format!("{word}{suffix}"))),
        ("strip" | "sort", _) => each(&mut |word| Some(word.into())),
        ("firstword", _) => list.split_whitespace().next().unwrap_or_default().into(),
        ("lastword", _) => list.split_whitespace().last().unwrap_or_default().into(),
        _ if arguments.iter().any(|argument| argument.contains(HOLE)) => HOLE.into(),
        ("patsubst", [old, new, _]) => {
            each(&mut |word| Some(stem(old, word).map_or(word.into(), |stem| new.replacen('%', stem, 1))))
        }
        ("filter" | "filter-out", [patterns, _]) => {
            each(&mut |word| (is_listed(patterns, word) == (name == "filter")).then(|| word.into()))
        }
        ("findstring", [wanted, _]) => if list.contains(wanted) { *wanted } else { "" }.into(),
        ("dir", _) => each(&mut |word| Some(word.rfind('/').map_or("./", |slash| &word[..=slash]).into())),
        ("notdir", _) => each(&mut |word| Some(file_name(word).into())),
        ("abspath" | "realpath", _) => each(&mut |word| Some(normalize(&analysis.absolute(word)))),
        ("wildcard", _) => each(&mut |word| {
            let here = format!("{}/", analysis.state.cwd);
            let found = files(analysis, word);
            let names: Vec<&str> =
                found.iter().map(|path| path.strip_prefix(&here).unwrap_or(path)).collect();
            (!names.is_empty()).then(|| names.join(" "))
        }),
        _ => HOLE.into(),
    }
}

/// The files that exist and match a name or a wildcard.
pub(super) fn files(analysis: &mut Analysis, name: &str) -> Vec<String> {
    let path = normalize(&analysis.absolute(name));
    let mut paths =
        if is_pattern(&path) && analysis.spend(200) { analysis.places.matches(&path) } else { vec![path] };
    paths.retain(|path| analysis.kind(path).is_some());
    paths
}
