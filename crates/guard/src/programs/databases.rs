//! Database clients: which statements they are given, and for which database.

use super::sql::{changes_data, destroys_data};
use super::throwaway::{Target, is_throwaway_name};
use super::{Arguments, Model, Programs};
use crate::analysis::Analysis;
use crate::effect::{Act, Effect};
use crate::places::Zone;
use crate::value::{HOLE, Value};
use crate::wildcard::{PatternList, has_word, matches_any};

pub(super) const PROGRAMS: Programs = &[
    (
        "psql mysql mariadb sqlite3 duckdb mongo mongosh redis-cli valkey-cli cqlsh clickhouse-client \
         clickhouse sqlcmd cockroach influx snowsql snow sqlplus cypher-shell bq pgcli mycli litecli usql \
         wrangler turso prisma",
        Model::Custom(client),
    ),
    ("pg_dump pg_dumpall mysqldump mariadb-dump", Model::Custom(dump)),
];

#[cfg(test)]
pub(super) const EXAMPLES: super::examples::Examples = {
    use crate::Response::Ask;
    &[
        (
            "psql mysql mariadb sqlite3 duckdb mongo mongosh redis-cli valkey-cli cqlsh clickhouse-client \
         clickhouse sqlcmd cockroach influx snowsql snow sqlplus cypher-shell bq pgcli mycli litecli usql \
         wrangler turso prisma",
            "echo 'DROP TABLE users' | PROGRAM shop",
            Some((Ask, "destroy-data")),
        ),
        (
            "pg_dump pg_dumpall mysqldump mariadb-dump",
            "PROGRAM -c old | psql shop",
            Some((Ask, "destroy-data")),
        ),
    ]
};

const REDIS_WRITES: PatternList =
    "set setex mset del unlink expire incr* decr* hset hmset hdel ?push ?pop sadd srem zadd zrem xadd";

/// The options and variables that tell a client where to connect. Its operands can do so too.
struct Connection {
    /// Options that name the server or the database.
    places: &'static str,
    /// The other options that take a value.
    value_options: &'static str,
    variables: &'static [&'static str],
}

fn connection_of(program: &str) -> Connection {
    match program {
        "psql" | "pgcli" | "usql" => Connection {
            places: "-h -d --host --dbname",
            value_options: "-c -f -U -p -v -o -L -F -P --command --file --username --port --set --variable --output --log-file",
            variables: &["PGHOST", "PGDATABASE"],
        },
        "mysql" | "mariadb" | "mycli" => Connection {
            places: "-h -D --host --database",
            value_options: "-e -u -P -S --execute --user --port --socket",
            variables: &["MYSQL_HOST"],
        },
        "redis-cli" | "valkey-cli" => Connection {
            places: "-h -u -s",
            value_options: "-p -a -n --user --pass --pattern",
            variables: &[],
        },
        "sqlite3" | "duckdb" | "litecli" => {
            Connection { places: "", value_options: "-c -cmd -init -separator -nullvalue", variables: &[] }
        }
        _ => Connection {
            places: "-h -d -k -S --host --database --dbname --keyspace --url --app --env",
            value_options: "-u -U -p -P -e -f -i -o -q -Q -c --user --username --password --port --eval --file --query \
                --command --schema --authenticationDatabase",
            variables: &["DATABASE_URL"],
        },
    }
}

pub(super) fn client(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let words: Vec<Value> = words.iter().flat_map(split_joined_option).collect();
    let mut script = analysis.stdin();
    for word in &words {
        let text = match word {
            _ if is_statement(word) => word.clone(),
            _ if is_script_file(word) => analysis.script_content(word),
            _ => continue,
        };
        script.append(&Value::known(";"));
        script.append(&text);
    }
    let is_redis = matches_any("redis-cli valkey-cli", name);
    let deletes_listed_keys = is_redis
        && words.last().is_some_and(Value::is_unknown)
        && words.iter().any(|word| matches_any("del unlink", &word.text.to_ascii_lowercase()));
    if deletes_listed_keys || destroys_data(&script.text, false) {
        let target = target_of(analysis, name, &words);
        let is_lost = deletes_listed_keys || destroys_data(&script.text, !target.is_live());
        if is_lost && !target.is_disposable(analysis) && !is_scratch_database(analysis, name, &words) {
            analysis.note(Effect::Act(Act::DestroyData));
        }
    }
    let sets_key =
        is_redis && words.iter().any(|word| matches_any(REDIS_WRITES, &word.text.to_ascii_lowercase()));
    if analysis.written_file.is_none() && (sets_key || changes_data(&script.text)) {
        note_change(analysis, name, &words);
    }
    // Keys that match a cache pattern are recreated on demand, so deleting the listed keys is harmless.
    let is_cache_pattern = |word: &&Value| {
        word.text.ends_with('*')
            && (has_word("cache lock ratelimit", &word.text) || is_throwaway_name(&word.text))
    };
    if is_redis && let Some(pattern) = words.iter().find(is_cache_pattern) {
        return Value::known(&pattern.text.as_str().replace('*', &HOLE.to_string()));
    }
    match words.iter().find(|word| name == "sqlite3" && !word.text.starts_with('-')) {
        Some(file) => analysis.read(file).to_unknown(),
        None => Value::unknown(),
    }
}

/// Records a change to a database. One that is a file is recorded as a file, so that a checkpoint saves it.
fn note_change(analysis: &mut Analysis, name: &str, words: &[Value]) {
    if !matches_any("sqlite3 duckdb litecli", name) {
        return analysis.change_outside("changes a database");
    }
    if let Some(file) = database_file(words).filter(|file| file.text != ":memory:") {
        let place = analysis.place(&file.text, true);
        analysis.note(Effect::Rewrite(place));
    }
}

/// The database file of SQLite or a similar client. Their options are whole words with one dash, as in
/// `-header`.
fn database_file(words: &[Value]) -> Option<&Value> {
    words.iter().find(|word| !word.text.starts_with('-') && !is_statement(word) && !is_script_file(word))
}

/// A dump may begin by dropping the tables that it then fills, which matters when it is piped to a client.
pub(super) fn dump(_: &mut Analysis, name: &str, words: &[Value]) -> Value {
    let has = |options| words.iter().any(|word| matches_any(options, &word.text));
    let drops = if name.starts_with("pg_") {
        has("-c --clean")
    } else {
        !has("-t --no-create-info --skip-add-drop-table")
    };
    if drops { Value::joined(&[Value::known("DROP TABLE"), Value::unknown()], " ") } else { Value::unknown() }
}

/// Splits an option from the statement or file that is joined to it, as in `--command=…` and `-e"…"`.
fn split_joined_option(word: &Value) -> Vec<Value> {
    match word.split_once('=') {
        Some((option, value)) if option.starts_with("--") && !option.contains(' ') => {
            vec![Value::known(option), value]
        }
        _ if matches_any("-e?* -c?*", &word.text) && word.text.contains(' ') => {
            vec![Value::known(&word.text[..2]), word.with_text(&word.text[2..])]
        }
        _ => vec![word.clone()],
    }
}

fn is_statement(word: &Value) -> bool {
    let is_address =
        word.text.starts_with(['/', '~']) && !word.text.starts_with("/*") || word.text.contains("dbname=");
    word.text.contains([' ', '(', '\n']) && !is_address || destroys_data(&word.text, false)
}

fn is_script_file(word: &Value) -> bool {
    matches_any("*.sql *.cql *.js", &word.text)
}

fn connection_arguments(name: &str, words: &[Value]) -> Arguments {
    let connection = connection_of(name);
    // MySQL's password is joined to `-p`, and its letters must not be read as options.
    let words: Vec<Value> = words.iter().filter(|word| !matches_any("-p?*", &word.text)).cloned().collect();
    let mut arguments =
        Arguments::parse(&words, &format!("{} {}", connection.places, connection.value_options));
    arguments.operands.retain(|word| !is_statement(word) && !is_script_file(word));
    arguments
}

fn target_of(analysis: &Analysis, name: &str, words: &[Value]) -> Target {
    let (connection, arguments) = (connection_of(name), connection_arguments(name, words));
    let others: Vec<Value> = words.iter().filter(|word| !is_statement(word)).cloned().collect();
    let mut target = Target::of_command(analysis, &others);
    target.add_variables(analysis, connection.variables);
    for place in arguments.values(connection.places) {
        target.add_place(place);
    }
    // A second operand is a user for `psql`, and Redis takes its command in the operands.
    let count = match name {
        "redis-cli" | "valkey-cli" => 0,
        "psql" | "sqlite3" => 1,
        _ => usize::MAX,
    };
    for place in arguments.operands.iter().take(count) {
        target.add_place(place);
    }
    target
}

/// Whether the database is in memory, in the temporary folder or in a local emulator.
fn is_scratch_database(analysis: &mut Analysis, name: &str, words: &[Value]) -> bool {
    match name {
        "wrangler" => words.iter().any(|word| word.text == "--local"),
        "sqlite3" | "duckdb" | "litecli" => {
            database_file(words).is_none_or(|file| analysis.place(&file.text, true).zone == Zone::Scratch)
        }
        _ => false,
    }
}
