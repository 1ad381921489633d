//! Finds the shell commands within files of other kinds: Makefiles, Dockerfiles, pipelines and JSON settings. Each
//! command comes with its offset in the file.

use crate::limits::MAX_COMMAND_BYTES;
use crate::value::{HOLE, Secret, Value};
use crate::wildcard::matches_any;

/// Each line with its offset, and with the lines that a backslash joins to it.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let ends = text.match_indices('\n').map(|(end, _)| end).filter(|end| !text[..*end].ends_with('\\'));
    ends.chain([text.len()]).scan(0, |next, end| {
        let start = std::mem::replace(next, end + 1);
        Some((start, &text[start.min(end)..end]))
    })
}

/// Replaces each `open…close` with a hole.
fn without_templates(text: &str, open: &str, close: &str) -> String {
    let mut pieces = text.split(open);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |mut whole, piece| {
        whole.push(HOLE);
        whole + piece.split_once(close).map_or("", |(_, after)| after)
    })
}

/// The lines of a Makefile's recipes, with make's own variables as unknown text.
pub(super) fn recipes(text: &str) -> impl Iterator<Item = (usize, Value)> {
    let recipes = lines(text).filter(|(_, line)| line.starts_with(['\t', ' ']));
    let command = |line: &str| {
        let line = line
            .trim_start_matches(['\t', ' ', '@', '-'])
            .replace("$(HOME)", "${HOME}")
            .replace("$(shell ", "$$(");
        let mut command: String =
            line.split("$$").map(|piece| without_templates(piece, "$(", ")") + "$").collect();
        command.pop();
        command
    };
    recipes.map(move |(offset, line)| (offset, Value::known(&command(line))))
}

/// The command on each line that starts with one of `keywords`.
pub(super) fn after_keyword(text: &str, keywords: &[&str]) -> impl Iterator<Item = (usize, Value)> {
    let command = |line: &str| {
        Some(as_command(keywords.iter().find_map(|keyword| line.trim_start().strip_prefix(keyword))?))
    };
    lines(text).filter_map(move |(offset, line)| Some((offset, Value::known(&command(line)?))))
}

/// A command that may be written as a quoted string or as a list of words.
fn as_command(text: &str) -> String {
    // No shell would be given a longer one, and a list takes forty times its text once it is parsed.
    if text.len() > MAX_COMMAND_BYTES {
        return text.to_owned();
    }
    match serde_json::from_str(text) {
        Ok(serde_json::Value::String(line)) => line,
        Ok(serde_json::Value::Array(words)) => words
            .iter()
            .filter_map(|word| word.as_str())
            .map(|word| format!("'{}' ", word.replace('\'', r"'\''")))
            .collect(),
        _ => text
            .strip_prefix('\'')
            .and_then(|rest| rest.strip_suffix('\''))
            .filter(|inner| !inner.contains('\''))
            .unwrap_or(text)
            .to_owned(),
    }
}

/// The commands under keys such as `run:`. An edit may give only a part of a file, so this goes by lines.
pub(super) fn steps(text: &str) -> impl Iterator<Item = (usize, Value)> {
    const KEYS: &str = "run script *_script command cmd cmds entry entrypoint bash";
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    let mut lines = lines(text).peekable();
    std::iter::from_fn(move || {
        let (offset, line, value) = lines.find_map(|(offset, line)| {
            let (_, value) =
                line[indent(line)..].split_once(':').filter(|(key, _)| matches_any(KEYS, key))?;
            Some((offset, line, value))
        })?;
        let has_body = !value.trim().is_empty() || !line.contains("run:");
        let depth = indent(line);
        let is_below =
            |(_, other): &(usize, &str)| has_body && (other.trim().is_empty() || indent(other) > depth);
        let mut script =
            if value.trim().starts_with(['|', '>']) { String::new() } else { as_command(value.trim()) };
        while let Some((_, other)) = lines.next_if(is_below) {
            let other = other.trim_start();
            script.push('\n');
            script += &other.strip_prefix("- ").map_or_else(|| other.to_owned(), as_command);
        }
        let mut command = Value::known(&without_templates(&script, "${{", "}}"));
        if script.to_ascii_lowercase().contains("tojson(secrets)") {
            command.taint.secrets.push(Secret::Environment);
        } else if let Some((_, after)) =
            script.split_once("secrets.").filter(|_| script.matches("${{").count() == 1)
        {
            let name = after.split([' ', '}']).next().unwrap_or_default();
            command.taint.secrets.push(Secret::Named(name.into()));
        }
        Some((offset, command))
    })
}

/// The strings in a JSON file that may be commands. An edit may give only a part of a file, so this is no parser.
pub(super) fn json_commands(text: &str) -> impl Iterator<Item = (usize, Value)> {
    let (mut at, mut key) = (0, String::new());
    std::iter::from_fn(move || {
        loop {
            let start = at + text[at..].find('"')?;
            let mut strings = serde_json::Deserializer::from_str(&text[start..]).into_iter::<String>();
            let string = strings.next()?.ok()?;
            at = start + strings.byte_offset();
            if text[at..].trim_start().starts_with(':') {
                key = string;
            } else if string.contains(' ')
                && !matches_any("description name label detail allow deny ask keywords", &key)
            {
                return Some((start, Value::known(&string)));
            }
        }
    })
}
