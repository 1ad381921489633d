//! Reads a check that is written in `audit.yaml` itself.

use std::path::Path;

use ccaudit_config::{Fields, Node, Position, Reader, Source, Value};
use ccaudit_detect::{IgnoredFailure, ignored_failures};
use regex::Regex;
use regex_syntax::hir::{Hir, HirKind};

use super::check;
use super::manifest::Inline;
use crate::plan::{Check, Kind};

/// A check with mistakes is still returned, so that others can depend on it.
pub(super) fn read(inline: &Inline, audit_dir: &Path, cwd: &Path, reader: &mut Reader) -> Check {
    let (fields, at) = (inline.fields(reader), inline.node.at);
    if fields.get("name").is_none() {
        reader.error(at, "this check has no `name`", "add one, as in `name: tests`");
    }
    let kind = match fields.key("forbid") {
        Some(_) => pattern(&fields, reader).map(Kind::Forbid),
        None => command(&fields, reader).map(|command| Kind::Run { command }),
    };
    let kind = kind.unwrap_or(Kind::Run { command: String::new() });
    if let Some(at) = fields.key("cwd").filter(|_| matches!(kind, Kind::Forbid(_))) {
        reader.warn(at, "`cwd` has no effect on `forbid`", "name the folder in `paths`");
    }
    let default_name = format!("line {}", at.line);
    Check { line: Some(at.line), ..check::with_fields(&fields, kind, &default_name, audit_dir, cwd, reader) }
}

/// The value of `run` or `forbid`. YAML reads a leading `!` as a tag and a leading `#` as a comment, and
/// `! grep x` without its `!` would mean the opposite.
fn value<'n>(key: &str, fields: &Fields<'n>, reader: &mut Reader) -> Option<&'n Node> {
    let at = fields.key(key)?;
    let line = reader.source.line(at.line);
    let from_key = line.char_indices().nth(at.column - 1).map_or("", |(start, _)| &line[start..]);
    let on_same_line = from_key.split_once(':').map_or("", |(_, value)| value.trim());
    let written = if on_same_line.is_empty() { reader.source.line(at.line + 1).trim() } else { on_same_line };
    let message = match fields.get(key) {
        _ if written.starts_with('!') && !written.starts_with("!!str ") => {
            format!("YAML drops the `!` at the start of this `{key}`")
        }
        None => format!("`{key}` has no value"),
        node => return node,
    };
    let example = if key == "run" { "'! grep -r TODO src'" } else { r"'#\s*noqa'" };
    reader.error(at, message, format!("write it in single quotes, as in `{key}: {example}`"));
    None
}

fn command(fields: &Fields, reader: &mut Reader) -> Option<String> {
    let (at, node) = (fields.key("run")?, value("run", fields, reader)?);
    if let Value::List(_) = node.value {
        return reader.expected(node, "a command", "write `run: |`, and each command on a line below it");
    }
    let command = reader.text(node)?;
    if command.lines().all(|line| line.trim_start().starts_with('#') || line.trim().is_empty()) {
        reader.error(at, "this `run` has only comments, so it would always pass", "add a command");
    }
    if has_joined_lines(node, at, reader.source) {
        let hint = "write `run: |` for several commands, or `run: >` for one long command";
        reader.warn(at, "YAML joins the lines of this `run` into one command", hint);
    }
    for ignored_failure in ignored_failures(command) {
        let message = |statement, place| {
            format!(
                "`{statement}` cannot fail this check: bash ignores a failure {place}, except in the last line"
            )
        };
        match ignored_failure {
            IgnoredFailure::Negated(text) => {
                reader.error(at, message(text, "after `!`"), "end that line with `|| exit 1`");
            }
            // Any program may be meant as a condition there.
            IgnoredFailure::Chained(text) => {
                let hint = "give each command a line of its own, or write `if` for a condition";
                reader.warn(at, message(text, "before `&&`"), hint);
            }
        }
    }
    Some(command.to_owned())
}

/// Whether bare lines stand below the key, as if it had a `|`.
fn has_joined_lines(node: &Node, key: Position, source: &Source) -> bool {
    let has_no_marker = source.line(key.line).trim_end().ends_with(':');
    let (first, text) = (source.line(node.at.line).trim(), node.as_str().unwrap_or_default());
    // A line that starts with an option or follows an operator goes on with the same command.
    let starts_command =
        |rest: &str| rest.starts_with(' ') && !rest.trim_start().starts_with(['-', '|', '&']);
    has_no_marker && !first.ends_with(['|', '&', ';']) && text.strip_prefix(first).is_some_and(starts_command)
}

fn pattern(fields: &Fields, reader: &mut Reader) -> Option<Regex> {
    let node = value("forbid", fields, reader)?;
    // A space at either end is a part of the pattern, but the line end that `|` adds is not.
    let Some(text) = node.as_str().map(|text| text.trim_end_matches('\n')).filter(|text| !text.is_empty())
    else {
        return reader.expected(
            node,
            "a regular expression",
            "write one in single quotes; `a|b` forbids both",
        );
    };
    let (cause, hint) = match Regex::new(text) {
        Ok(_) if text.contains('\u{8}') => {
            (r"in double quotes, `\b` is a backspace".to_owned(), "write it in single quotes")
        }
        Ok(_) if spans_lines(text) => (
            "it spans lines, and each line is matched alone".to_owned(),
            "write it on one line; `a|b` forbids both",
        ),
        Ok(pattern) => {
            if is_between_slashes(text) {
                let hint = "leave them out, and write `(?i)` first for any letter case; `[/]` is a slash that you mean";
                reader.warn(
                    node.at,
                    "the slashes around this regular expression must be in the line too",
                    hint,
                );
            }
            return Some(pattern);
        }
        Err(error) => (
            error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned(),
            r"put `\` before a symbol that stands for itself; there is no look-around and no backreference",
        ),
    };
    reader.error(node.at, format!("this regular expression cannot be used: {cause}"), hint);
    None
}

fn spans_lines(pattern: &str) -> bool {
    pattern.contains('\n') && !pattern.starts_with("(?x")
        || regex_syntax::parse(pattern).is_ok_and(|syntax| needs_line_end(&syntax))
}

fn needs_line_end(syntax: &Hir) -> bool {
    match syntax.kind() {
        HirKind::Literal(literal) => literal.0.contains(&b'\n'),
        HirKind::Repetition(repetition) => repetition.min > 0 && needs_line_end(&repetition.sub),
        HirKind::Capture(capture) => needs_line_end(&capture.sub),
        HirKind::Concat(parts) => parts.iter().any(needs_line_end),
        HirKind::Alternation(choices) => choices.iter().all(needs_line_end),
        HirKind::Empty | HirKind::Class(_) | HirKind::Look(_) => false,
    }
}

/// Whether a pattern is written as in JavaScript, such as `/todo/i`. A path such as `/tmp/` has no flag and no regex
/// syntax.
fn is_between_slashes(pattern: &str) -> bool {
    let Some((inside, flags)) = pattern.strip_prefix('/').and_then(|rest| rest.rsplit_once('/')) else {
        return false;
    };
    flags.chars().all(|flag| "gim".contains(flag))
        && !inside.replace(r"\/", "").contains('/')
        && (!flags.is_empty() || inside.contains(['\\', '^', '$']))
}
