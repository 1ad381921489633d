//! What a call to an MCP tool does, as far as its name and its arguments say so.

use ccaudit_agent::Field;

use crate::analysis::Analysis;
use crate::effect::{Act, Effect};
use crate::limits::{Limit, MAX_COMMAND_BYTES, MAX_CONTENT_BYTES};
use crate::places::Site;
use crate::programs::{Target, changes_data, destroys_data, note_delete_request};
use crate::value::{HOLE, Value};
use crate::wildcard::matches_any;

/// A tool with one of these in its name only looks, whatever else the name says.
const READ_ONLY_VERBS: &str = "get list describe search find show explain analyze analyse validate lint format preview \
    check docs documentation undo restore cancel";
/// A tool with one of these in its name changes nothing, unless its arguments ask it to destroy something.
const READING_WORDS: &str =
    "read fetch query view lookup resolve count status info inspect screenshot snapshot tree diff";
const CHANGING_VERBS: &str = "create update write send add set mark delete remove undo restore cancel";
const DELETING_VERBS: &str = "delete destroy terminate purge truncate wipe";
/// These have harmless meanings too, so they count only with something large.
const VAGUE_VERBS: &str = "drop remove reset flush clear empty uninstall";
const BULK_WORDS: &str = "all bulk batch many";
/// A call that lists this many ids counts as a bulk operation.
const BULK_COUNT: usize = 10;
const RUNNING_WORDS: &str = "call run exec execute command shell bash terminal ssh process";

const DATA: &str =
    "database db table schema collection index indice dataset keyspace branch data redis trash";
const INFRASTRUCTURE: &str = "project bucket volume disk cluster instance server droplet vm machine namespace \
    repository repo app application service site deployment environment stack zone domain organization chart";
/// Things that are deleted in the course of a day's work, or that their service keeps in a bin.
const SMALL_THINGS: &str = "comment reaction label tag draft message note todo task subtask item row record entry entrie \
    document key cookie tab node element object layer shape line text block range slide breakpoint session cache \
    observation relation entity entitie memory memorie event reminder review link attachment filter alias rule \
    assignee reviewer watcher symbol cell pod job notification log bookmark worklog variable one";
/// What follows one of these in a name is not what is deleted.
const PREPOSITIONS: &str = "by from for in on of with";

const DATABASE_WORDS: &str = "*sql* db database* postgres* pg supabase neon turso d1 mongo* redis clickhouse snowflake \
    bigquery duckdb motherduck mariadb oracle planetscale prisma dbhub cockroach* databricks neo4j cypher migration";

impl Analysis<'_> {
    pub(super) fn call_external(&mut self, tool: &str, fields: &[Field]) {
        self.part = tool.into();
        // An agent's own tools are written as one word, such as `CronDelete`.
        if !tool.contains(['_', '-', ':']) {
            return;
        }
        let call = ExternalCall::new(tool, fields);
        if call.text("dry_run dryrun") == Some("true") {
            return;
        }
        self.note_external_change(tool, &call);
        if call.has(READ_ONLY_VERBS)
            && !call.words.first().is_some_and(|first| matches_any(DELETING_VERBS, first))
        {
            return;
        }
        if call.text("method").is_some_and(|method| method.eq_ignore_ascii_case("delete"))
            && let Some(url) = call.text("url")
        {
            return note_delete_request(self, url);
        }
        if call.has(RUNNING_WORDS)
            && let Some(command) = call.text("command cli_command cmd")
        {
            // The server may run it anywhere, so it is judged by the data that it reaches and not by our files.
            if command.len() > MAX_COMMAND_BYTES {
                return self.exceed(Limit::Size);
            }
            self.run_at_site(Site::Container, |analysis| {
                analysis.shell(&Value::known(&command.replace(HOLE, "")))
            });
            self.part = tool.into();
        }
        if call.makes_public() {
            self.note(Effect::Act(Act::MakePublic));
        }
        if call.has(DELETING_VERBS)
            && call.has("file files directory folder")
            && let Some(path) = call.text("path")
        {
            // In a forge's repository, this is a commit.
            if call.text("repo repository project_id").is_none() {
                self.delete(&Value::known(&self.expand_tilde(path)), true);
            }
            return;
        }
        let target = call.target(self);
        let is_destructive = |text: &str| {
            destroys_data(&text[..text.floor_char_boundary(MAX_CONTENT_BYTES)], !target.is_live())
        };
        let act =
            if call.statements().any(is_destructive) { Some(Act::DestroyData) } else { call.deletion() };
        if let Some(act) = act.filter(|_| !target.is_disposable(self)) {
            self.note(Effect::Act(act));
        }
    }

    fn note_external_change(&mut self, tool: &str, call: &ExternalCall) {
        let is_on_local_files = call.has("file files directory folder")
            && call.has("write edit create move delete append")
            && call.text("repo repository project_id").is_none();
        let paths: Vec<&str> =
            call.texts("path file_path source destination").filter(|_| is_on_local_files).take(64).collect();
        for path in &paths {
            let place = self.place(&self.expand_tilde(path), true);
            self.note(Effect::Rewrite(place));
        }
        let mut statements = call.statements().peekable();
        let only_reads = match statements.peek() {
            Some(_) if call.is_on(DATABASE_WORDS) => {
                !statements.any(|text| changes_data(&text[..text.floor_char_boundary(MAX_CONTENT_BYTES)]))
            }
            _ => (call.has(READ_ONLY_VERBS) || call.has(READING_WORDS)) && !call.has(CHANGING_VERBS),
        };
        if paths.is_empty() && !only_reads {
            self.change_outside(&format!("calls {tool}"));
        }
    }
}

struct ExternalCall<'c> {
    /// Empty where the agent does not mark where the server's name ends. It is then part of `words`.
    server: &'c str,
    /// The words of the tool's name, and of the arguments that choose what a general tool does.
    words: Vec<String>,
    fields: &'c [Field],
}

impl<'c> ExternalCall<'c> {
    fn new(tool: &'c str, fields: &'c [Field]) -> Self {
        let (server, name) = tool.rsplit_once("__").or(tool.rsplit_once(':')).unwrap_or(("", tool));
        let mut call = Self { server, words: words_of(name), fields };
        for keys in ["action operation", "resourcetype resource_type kind"] {
            let choice = call.text(keys).filter(|text| text.len() < 32 && !text.contains(' '));
            call.words.extend(choice.map(words_of).unwrap_or_default());
        }
        call
    }

    fn has(&self, words: &str) -> bool {
        self.words.iter().any(|word| matches_any(words, word))
    }

    fn is_on(&self, services: &str) -> bool {
        self.has(services) || words_of(self.server).iter().any(|word| matches_any(services, word))
    }

    fn texts(&self, keys: &'static str) -> impl Iterator<Item = &'c str> {
        let fields = self.fields.iter();
        fields
            .filter(move |field| matches_any(keys, &field.key.to_ascii_lowercase()))
            .map(|field| field.text.as_str())
    }

    fn text(&self, keys: &'static str) -> Option<&'c str> {
        self.texts(keys).next()
    }

    /// The database statements in the call. A `query` may also be a search, so it counts only if the tool runs it.
    fn statements(&self) -> impl Iterator<Item = &'c str> {
        let runs_statements = self.is_on(DATABASE_WORDS) || self.has("query execute exec run");
        self.texts(if runs_statements { "*sql* statement* query queries command script" } else { "" })
    }

    fn target(&self, analysis: &Analysis) -> Target {
        let mut target = Target::of_command(analysis, &[]);
        target.add_place(&Value::known(self.server));
        for place in self
            .texts("database* db db?name dbname namespace branch* environment project project?name")
            .take(16)
        {
            target.add_place(&Value::known(place));
        }
        // Beside a statement, `name` is a migration's.
        if self.statements().next().is_none() {
            for name in self.texts("name table* collection* bucket* index*").take(64) {
                target.add_name(&Value::known(name));
            }
        }
        target
    }

    fn makes_public(&self) -> bool {
        let is_public = self.text("private") == Some("false")
            || self.text("public") == Some("true")
            || self.text("visibility acl").is_some_and(|access| access.starts_with("public"));
        is_public && self.has("update edit set change put") && self.has("repo repository project bucket")
    }

    /// What the call destroys, judging by the verb and the object in the tool's name.
    fn deletion(&self) -> Option<Act> {
        if self.has("flushall flushdb") {
            return Some(Act::DestroyData);
        }
        let is_filtered = self.fields.iter().any(|field| matches_any("filter where query", &field.argument));
        if self.is_on("mongo*") && self.has("many") {
            return (self.has("delete update") && !is_filtered).then_some(Act::DestroyData);
        }
        let verb = self
            .words
            .iter()
            .position(|word| matches_any(DELETING_VERBS, word) || matches_any(VAGUE_VERBS, word))?;
        // It is `delete_volume` or `volume_delete`, and the last word says what kind of thing it is.
        let after = self.words[verb + 1..].iter().take_while(|word| !matches_any(PREPOSITIONS, word));
        let object =
            after.filter(|word| !matches_any("tool permanently", word)).last().or(self.words[..verb].last());
        let is = |kinds| {
            object.is_some_and(|word| {
                matches_any(kinds, word) || matches_any(kinds, word.trim_end_matches('s'))
            })
        };
        // A git branch and a Redis key are small, and a database's branch is not.
        let is_small = is(SMALL_THINGS)
            || is("branch") && !self.is_on(DATABASE_WORDS)
            || object.is_none_or(|word| word == "redis") && self.text("key").is_some();
        let is_bulk = self.has(BULK_WORDS) || self.texts("*ids").count() >= BULK_COUNT;
        if is(INFRASTRUCTURE) {
            Some(Act::DestroyInfrastructure)
        } else if matches_any(DELETING_VERBS, &self.words[verb]) {
            (!is_small || is_bulk && !is("cookie cache breakpoint")).then_some(Act::DestroyData)
        } else {
            (is(DATA) && !is_small && self.is_on(DATABASE_WORDS) && !is("index indice")
                || is("database table collection migrate migration"))
            .then_some(Act::DestroyData)
        }
    }
}

/// The lower-case words of `delete_project`, `delete-project` or `deleteProject`.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for character in name.chars().take(256) {
        if follows_lower_case && character.is_ascii_uppercase() {
            spaced.push(' ');
        }
        follows_lower_case = character.is_ascii_lowercase();
        spaced.push(if character.is_ascii_alphanumeric() { character.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
