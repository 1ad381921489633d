//! Tells a database or a cluster that was made to be thrown away from one that is for keeping.

use crate::analysis::Analysis;
use crate::value::Value;
use crate::wildcard::{listed, mentions};

pub(super) const LIVE_WORDS: &str = "prod production live";
const THROWAWAY_WORDS: &str =
    "test tests testing testdb e2e tmp temp scratch memory minikube localstack 4566";
/// These say who acts, and nothing of the target.
const ACTOR_OPTIONS: &str = "-u -U --user --username --profile";

/// Whether a command's words or settings say so.
pub(super) fn is_throwaway(analysis: &Analysis, target: &str) -> bool {
    let words: Vec<&str> = target.split(' ').collect();
    let names_target = |&index: &usize| {
        let is_side_file =
            listed("/* *=/*", words[index]) && !listed("*.db *.sqlite* *.duckdb", words[index]);
        !is_side_file && (index == 0 || !listed(ACTOR_OPTIONS, words[index - 1]))
    };
    let variables = analysis
        .state
        .variables
        .iter()
        .filter(|(name, _)| mentions("env url host pghost pgdatabase workspace", name));
    let settings: Vec<&str> =
        variables.take(64).flat_map(|(_, values)| values.first()).map(|value| &*value.text).collect();
    let context = (0..words.len())
        .filter(names_target)
        .map(|index| words[index])
        .chain(settings)
        .collect::<Vec<_>>()
        .join(" ");
    let is_local = mentions("localhost 127 sqlite sqlite3 db local", &context) || !context.contains('.');
    !mentions(LIVE_WORDS, &format!("{target} {context}"))
        && (mentions(THROWAWAY_WORDS, &context)
            || context.contains("kind-")
            || context.contains("docker-desktop")
            || is_local && mentions("dev development local", &context))
}

/// Remembers what a command makes, such as the `x` of `createdb x`, so that removing it again loses nothing.
pub(super) fn note_creation(analysis: &mut Analysis, name: &str, words: &[Value]) {
    if name == "createdb" || words.iter().take(2).any(|word| word.text == "create") && name != "gh" {
        analysis.created.extend(last_operand(words).map(str::to_owned));
    }
}

pub(super) fn was_just_created(analysis: &Analysis, words: &[Value]) -> bool {
    last_operand(words).is_some_and(|name| analysis.created.contains(name))
}

fn last_operand(words: &[Value]) -> Option<&str> {
    words
        .iter()
        .rfind(|word| !word.text.starts_with('-'))
        .filter(|word| !word.is_unknown())
        .map(|word| &*word.text)
}
