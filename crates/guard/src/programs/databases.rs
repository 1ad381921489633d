//! Database clients, and the statements that destroy data.

use super::subcommands::is_throwaway;
use crate::analysis::Analysis;
use crate::effect::{Act, Effect};
use crate::value::Value;
use crate::wildcard::{listed, mentions};

pub(super) fn client(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let is_statement = |word: &&Value| {
        word.text.contains([' ', '(', '\n']) && !word.text.contains('/') || destroys_data(&word.text)
    };
    let (statements, target): (Vec<&Value>, Vec<&Value>) = words.iter().partition(is_statement);
    let mut script = analysis.stdin();
    for word in
        statements.into_iter().chain(target.iter().copied().filter(|word| word.text.ends_with(".sql")))
    {
        script.append(&Value::known(";"));
        script.append(&if word.text.ends_with(".sql") {
            analysis.script_content(word)
        } else {
            word.clone()
        });
    }
    let target = Value::joined(&target.into_iter().cloned().collect::<Vec<_>>(), " ").text;
    let deletes_listed_keys = name.ends_with("-cli")
        && words.last().is_some_and(Value::is_unknown)
        && mentions("del unlink", &target);
    let is_in_memory = listed("sqlite3 duckdb", name)
        && words.iter().all(|word| word.text.starts_with('-') || word.text.contains(' '));
    if (destroys_data(&script.text) || deletes_listed_keys)
        && !is_in_memory
        && !is_throwaway(analysis, &target)
    {
        analysis.note(Effect::Act(Act::DestroyData));
    }
    match words.iter().find(|word| name == "sqlite3" && !word.text.starts_with('-')) {
        Some(file) => analysis.read(file).obscured(),
        None => Value::unknown(),
    }
}

/// For SQL, Redis and MongoDB. A statement inside a quoted string or a transaction that is rolled back is none.
pub(crate) fn destroys_data(script: &str) -> bool {
    let script = script.to_ascii_lowercase();
    let script = script
        .split_once('=')
        .filter(|(flag, _)| flag.starts_with("--") && !flag.contains(' '))
        .map_or(&*script, |(_, rest)| rest);
    let unquoted: String = script.split('\'').step_by(2).collect::<Vec<_>>().join("''");
    let code: String = unquoted
        .lines()
        .map(|line| line.split("-- ").next().unwrap_or_default())
        .collect::<Vec<_>>()
        .join(" ");
    let compact = code.replace(' ', "");
    if compact.trim_end_matches(';').ends_with("rollback") {
        return false;
    }
    let by_call =
        ["dropdatabase(", ".drop()", "deletemany({})", "deletemany()", ".remove({})", "(n)detachdeleten"];
    by_call.iter().any(|call| compact.contains(call))
        || code.split(';').any(|statement| {
            let words: Vec<&str> = statement.split_whitespace().collect();
            let condition = words
                .iter()
                .position(|word| listed("where where(* limit", word))
                .map(|start| words[start + 1..].concat());
            let is_unbounded = condition.is_none_or(|condition| listed("1=1 true 1", &condition));
            let is_scratch = words.iter().take(5).any(|word| mentions("tmp temp test scratch", word));
            let is_rebuilt = |name: &&str| code.contains(&format!("create table {name}"));
            !is_scratch
                && match words[..] {
                    ["drop", "table", .., ref name]
                        if is_rebuilt(name) && code.find("create table") < code.find("drop table") =>
                    {
                        false
                    }
                    ["drop", kind, ..] => listed("table database schema keyspace owned measurement", kind),
                    ["alter", "table", ..] => statement.contains(" drop column "),
                    ["truncate", _, ..] | ["flushall" | "flushdb", ..] => true,
                    ["delete", "from", ..] | ["update", _, "set", ..] => is_unbounded,
                    _ => false,
                }
        })
}
