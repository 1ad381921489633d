//! The statements of SQL, Redis and MongoDB that destroy data.

use std::collections::BTreeSet;

use super::throwaway::is_throwaway_name;
use crate::wildcard::{PatternList, matches_any};

/// Destructive calls in MongoDB and Cypher, in lower case and without spaces.
const DESTRUCTIVE_CALLS: [&str; 7] = [
    "dropdatabase(",
    ".drop(",
    "deletemany({})",
    "deletemany()",
    "updatemany({},",
    ".remove({})",
    "(n)detachdeleten",
];

/// Conditions that every row meets, without spaces.
const ALWAYS_TRUE: PatternList = "1=1 true 1 ''='' id>0 id>=0 id>=1 idisnotnull";

/// The most words kept of one statement. A `WHERE` after that is not seen, so the guard asks.
const MAX_WORDS_KEPT: usize = 50_000;

/// Lower-case words. A string is `''`, and a bracket or a comma is a word of its own.
type Statement = Vec<String>;

/// Whether a script destroys data. Statements in a string, a comment, a function's body or a rolled-back
/// transaction do not count. With `spares_scratch`, nor do those that name only tables such as `tmp_import`.
pub(crate) fn destroys_data(script: &str, spares_scratch: bool) -> bool {
    let script = script.to_ascii_lowercase();
    let mut rest = script.as_str();
    // Tables that the script has created or copied, and so may drop. SQLite changes a column this way.
    let mut replaceable = BTreeSet::new();
    let (mut is_lost, mut would_be_lost, mut is_in_scratch, mut is_in_trigger) = (false, false, false, false);
    while !rest.is_empty() {
        let statement = take_statement(&mut rest);
        let words: Vec<&str> = statement.iter().map(String::as_str).collect();
        let compact = words.concat();
        is_lost |= DESTRUCTIVE_CALLS.iter().any(|call| compact.contains(call));
        match words[..] {
            ["end", ..] if is_in_trigger => is_in_trigger = false,
            _ if is_in_trigger => {}
            ["create", ..] => {
                is_in_trigger = words.contains(&"begin");
                replaceable
                    .extend(created_table(&words).into_iter().chain(copied_table(&words)).map(str::to_owned));
            }
            ["insert", "into", name, ..] if replaceable.contains(name) => {
                replaceable.extend(copied_table(&words).map(str::to_owned));
            }
            ["use", name] => is_in_scratch = spares_scratch && is_throwaway_name(name),
            ["begin" | "commit"] | ["begin" | "commit" | "start", "transaction" | "tran" | "work", ..] => {
                is_lost |= std::mem::take(&mut would_be_lost);
            }
            ["rollback"] | ["rollback", "transaction" | "tran" | "work"] => would_be_lost = false,
            _ if is_in_scratch && !words.contains(&"database") => {}
            _ => {
                let is_spared =
                    |name: &&str| replaceable.contains(*name) || spares_scratch && is_throwaway_name(name);
                let mut losses = commands_in(&words).into_iter().filter_map(destroyed_names);
                would_be_lost |= losses.any(|names| names.is_empty() || !names.iter().all(is_spared));
            }
        }
    }
    is_lost || would_be_lost
}

/// Whether any statement writes, however little.
pub(crate) fn changes_data(script: &str) -> bool {
    const VERBS: PatternList =
        "insert update delete replace merge create alter drop truncate grant revoke flushall flushdb";
    const CALLS: [&str; 6] = [".insert", ".update", ".delete", ".replaceone", ".drop", ".createindex"];
    let script = script.to_ascii_lowercase();
    let mut rest = script.as_str();
    while !rest.is_empty() {
        let statement = take_statement(&mut rest);
        let compact = statement.concat();
        let verbs = if statement.first().is_some_and(|verb| verb == "with") { statement.len() } else { 1 };
        if statement.iter().take(verbs).any(|word| matches_any(VERBS, word))
            || compact.starts_with("db") && CALLS.iter().any(|call| compact.contains(call))
        {
            return true;
        }
    }
    false
}

/// Reads the first statement of `script`, and leaves what follows it.
fn take_statement(script: &mut &str) -> Statement {
    let mut words = Statement::new();
    let mut has_ended = false;
    while !has_ended && let Some(first) = script.chars().next() {
        let rest = *script;
        let length_through =
            |start: usize, end: &str| rest[start..].find(end).map_or(rest.len(), |at| start + at + end.len());
        let length = match first {
            ';' | '\n' => {
                has_ended = first == ';' || ends_with_line(&words, &rest[1..]);
                1
            }
            '-' if rest.starts_with("--") => rest.find('\n').unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => length_through(2, "*/"),
            '\'' => {
                words.push("''".to_owned());
                length_through(1, "'")
            }
            // The body of `DO` runs now, and a function's does not.
            '$' if let Some(tag) = dollar_quote(rest) => match words.first() {
                Some(verb) if verb == "create" || verb == "insert" || verb == "select" => {
                    words.push("''".to_owned());
                    length_through(tag.len(), tag)
                }
                _ => {
                    has_ended = true;
                    tag.len()
                }
            },
            '(' | ')' | ',' => {
                words.push(first.into());
                1
            }
            _ if first.is_whitespace() => first.len_utf8(),
            _ => {
                let length = word_length(rest);
                words.push(rest[..length].replace(['"', '`'], ""));
                length
            }
        };
        *script = &rest[length..];
        words.truncate(MAX_WORDS_KEPT);
    }
    words
}

/// A client's own commands, such as `.mode` and `\set`, and those of Redis need no semicolon.
fn ends_with_line(words: &[String], next: &str) -> bool {
    words.first().is_some_and(|first| first.starts_with(['.', '\\']))
        || words.last().is_some_and(|last| last == "go")
        || next.trim_start_matches([' ', '\t']).starts_with("flush")
}

/// PostgreSQL's `$$` or `$tag$`.
fn dollar_quote(text: &str) -> Option<&str> {
    let end = 1 + text[1..].find(|character: char| !character.is_ascii_alphabetic() && character != '_')?;
    text[end..].starts_with('$').then(|| &text[..=end])
}

/// The length of the first word. A quoted name may contain any character.
fn word_length(text: &str) -> usize {
    let mut is_quoted = false;
    for (index, character) in text.char_indices() {
        is_quoted ^= matches!(character, '"' | '`');
        if !is_quoted && (character.is_whitespace() || ";'(),".contains(character)) {
            return index;
        }
    }
    text.len()
}

fn created_table<'s>(words: &[&'s str]) -> Option<&'s str> {
    let kind = words.iter().take(4).position(|word| matches_any("table database schema", word))?;
    let is_temporary = matches_any("temp temporary", words[kind - 1]);
    match words[kind + 1..] {
        ["if", "not", "exists", name, ..] => (is_temporary || name.ends_with("_new")).then_some(name),
        [name, ..] => Some(name),
        [] => None,
    }
}

/// The table from which every row is selected.
fn copied_table<'s>(words: &[&'s str]) -> Option<&'s str> {
    match words {
        [.., "from", name] if words.contains(&"select") => Some(name),
        _ => None,
    }
}

/// The commands that a statement runs: itself, or those behind `WITH`, `EXPLAIN ANALYZE` or a block's `BEGIN`.
fn commands_in<'w, 's>(words: &'w [&'s str]) -> Vec<&'w [&'s str]> {
    const MAX_COMMANDS: usize = 32;
    let holds_others = matches_any("with begin if for", words.first().unwrap_or(&""))
        || words.starts_with(&["explain"]) && words.iter().take(3).any(|word| *word == "analyze");
    let starts = (0..words.len()).filter(|&start| {
        start == 0
            || holds_others
                && matches_any("delete update drop truncate", words[start])
                && words[start - 1] != "do"
    });
    starts.take(MAX_COMMANDS).map(|start| &words[start..]).collect()
}

/// The names of what a command destroys, if it destroys anything.
fn destroyed_names<'s>(command: &[&'s str]) -> Option<Vec<&'s str>> {
    const KEYWORDS: PatternList =
        "table if exists cascade restrict restart continue identity only with sync ,";
    let words = outside_brackets(command);
    let names = match words[..] {
        ["drop", kind, ref names @ ..]
            if matches_any("table database schema keyspace owned measurement", kind) =>
        {
            names
        }
        ["alter", "table", ref rest @ ..] if rest.windows(2).any(drops_column) => {
            std::slice::from_ref(rest.iter().find(|word| !matches_any(KEYWORDS, word))?)
        }
        // ClickHouse's form of `DELETE` and `UPDATE`.
        ["alter", "table", ref name, "delete" | "update", ..] if !is_bounded(&words) => {
            std::slice::from_ref(name)
        }
        ["truncate", ref names @ ..] if !names.is_empty() => names,
        ["flushall" | "flushdb", ..] => &[],
        ["delete", "from", ref name, ..] | ["delete", ref name] if !is_bounded(&words) => {
            std::slice::from_ref(name)
        }
        ["update", ref name, ref rest @ ..]
            if rest.iter().take(4).any(|word| *word == "set") && !is_bounded(&words) =>
        {
            std::slice::from_ref(name)
        }
        _ => return None,
    };
    Some(names.iter().copied().filter(|word| !matches_any(KEYWORDS, word)).collect())
}

fn drops_column(pair: &[&str]) -> bool {
    pair[0] == "drop"
        && !matches_any(
            "constraint index key primary foreign default not check identity expression projection",
            pair[1],
        )
}

/// Drops everything in brackets, because a `WHERE` in a subquery does not limit the command around it.
fn outside_brackets<'s>(command: &[&'s str]) -> Vec<&'s str> {
    let (mut words, mut depth) = (Vec::new(), 0_usize);
    for &word in command {
        match (word, depth) {
            ("(", _) => depth += 1,
            (")", 0) => break,
            (")", _) => depth -= 1,
            (_, 0) => words.push(word),
            _ => {}
        }
    }
    words
}

fn is_bounded(words: &[&str]) -> bool {
    let Some(start) = words.iter().position(|word| matches_any("where limit join", word)) else {
        return false;
    };
    let condition: String =
        words[start + 1..].iter().copied().take_while(|word| *word != "returning").collect();
    words[start] != "where" || !matches_any(ALWAYS_TRUE, &condition)
}
