//! Database clients, and the statements that destroy data.

use std::collections::BTreeSet;

use super::throwaway::{LIVE_WORDS, is_throwaway};
use crate::analysis::Analysis;
use crate::effect::{Act, Effect};
use crate::value::Value;
use crate::wildcard::{listed, mentions};

pub(super) fn client(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    // The statement may be joined to its option.
    let bare = |word: &Value| match word
        .text
        .split_once('=')
        .filter(|(flag, _)| flag.starts_with("--") && !flag.contains(' '))
    {
        Some((_, value)) if value.contains(' ') => word.with_text(value),
        _ if listed("-e*?* -c*?*", &word.text) && word.text.contains(' ') => word.with_text(&word.text[2..]),
        _ => word.clone(),
    };
    let words: &Vec<Value> = &words.iter().map(bare).collect();
    let is_statement = |word: &&Value| {
        word.text.contains([' ', '(', '\n']) && !word.text.contains('/') || destroys_data(&word.text, false)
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
    if (destroys_data(&script.text, !mentions(LIVE_WORDS, &target)) || deletes_listed_keys)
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
/// With `spares_scratch`, nor is one that names only tables such as `tmp_import`.
pub(crate) fn destroys_data(script: &str, spares_scratch: bool) -> bool {
    const CALLS: [&str; 7] = [
        "dropdatabase(",
        ".drop()",
        "deletemany({})",
        "deletemany()",
        "updatemany({},",
        ".remove({})",
        "(n)detachdeleten",
    ];
    let unquoted = script.to_ascii_lowercase().split('\'').step_by(2).collect::<Vec<_>>().join("''");
    let lines: Vec<&str> =
        unquoted.lines().map(|line| line.split("-- ").next().unwrap_or_default()).collect();
    let code: String = lines
        .join(" ")
        .split("/*")
        .map(|piece| piece.split_once("*/").map_or(piece, |(_, after)| after))
        .collect();
    let compact = code.replace(' ', "");
    let (mut is_lost, mut would_be_lost, mut created) =
        (CALLS.iter().any(|call| compact.contains(call)), false, BTreeSet::new());
    for statement in code.split(';') {
        let words: Vec<&str> =
            statement.split([' ', '\t', ',', '(']).filter(|word| !word.is_empty()).collect();
        let is_spared =
            |name: &&str| created.contains(name) || spares_scratch && mentions("tmp temp test scratch", name);
        match words[..] {
            ["create", ..]
                if let Some(name) =
                    words.windows(2).take(3).find(|pair| listed("table database schema", pair[0])) =>
            {
                _ = created.insert(name[1]);
            }
            ["begin" | "commit", ..] | ["start", "transaction", ..] => {
                is_lost |= std::mem::take(&mut would_be_lost);
            }
            ["rollback"] => would_be_lost = false,
            _ => {
                would_be_lost |=
                    victims(&words).is_some_and(|names| names.is_empty() || !names.iter().all(is_spared));
            }
        }
    }
    is_lost || would_be_lost
}

/// The names of what a statement destroys, if it destroys anything.
fn victims<'s>(words: &[&'s str]) -> Option<Vec<&'s str>> {
    let condition =
        words.iter().position(|word| listed("where limit", word)).map(|start| words[start + 1..].concat());
    let is_unbounded = condition.is_none_or(|condition| listed("1=1 true 1", &condition));
    let names = match words {
        ["drop", kind, names @ ..] if listed("table database schema keyspace owned measurement", kind) => {
            names
        }
        ["alter", "table", name, ..] => {
            let drops_column = |pair: &[&str]| {
                pair[0] == "drop"
                    && !listed("constraint index key primary foreign default not check identity", pair[1])
            };
            words.windows(2).any(drops_column).then_some(std::slice::from_ref(name))?
        }
        ["truncate", names @ ..] if !names.is_empty() => names,
        ["flushall" | "flushdb", ..] => &[],
        ["delete", "from", name, ..]
        | ["delete", name]
        | ["update", name, "set", ..]
        | ["update", name, _, "set", ..]
            if is_unbounded =>
        {
            std::slice::from_ref(name)
        }
        _ => return None,
    };
    Some(
        names
            .iter()
            .copied()
            .filter(|word| !listed("table if exists cascade restart identity only", word))
            .collect(),
    )
}
