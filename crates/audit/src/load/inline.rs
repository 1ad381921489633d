//! Reads a check that is written in `audit.yaml` itself.

use std::path::Path;

use ccaudit_config::{Fields, Node, Reader};
use regex::Regex;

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
        None => value("run", &fields, reader)
            .and_then(|node| reader.text(node))
            .map(|it| Kind::Run { command: it.to_owned() }),
    };
    let kind = kind.unwrap_or(Kind::Run { command: String::new() });
    if let Some(at) = fields.key("cwd").filter(|_| matches!(kind, Kind::Forbid(_))) {
        reader.warn(at, "`cwd` means nothing to `forbid`", "name the folder in `paths`");
    }
    let default_name = format!("line {}", at.line);
    Check { line: Some(at.line), ..check::with_fields(&fields, kind, &default_name, audit_dir, cwd, reader) }
}

/// The value of `run` or `forbid`. YAML reads a leading `!` as a tag and a leading `#` as a comment, and
/// `! grep x` without its `!` would mean the opposite.
fn value<'n>(key: &str, fields: &Fields<'n>, reader: &mut Reader) -> Option<&'n Node> {
    let at = fields.key(key)?;
    let line = reader.source.line(at.line);
    let from_key: String = line.chars().skip(at.column - 1).collect();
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

fn pattern(fields: &Fields, reader: &mut Reader) -> Option<Regex> {
    let node = value("forbid", fields, reader)?;
    // A space at either end is a part of the pattern, but the line end that `|` adds is not.
    let Some(text) = node.as_str().map(|text| text.trim_end_matches('\n')).filter(|it| !it.is_empty()) else {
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
        Ok(_) if (text.contains('\n') || text.starts_with(r"\n")) && !text.starts_with("(?x") => (
            "it spans lines, and each line is matched alone".to_owned(),
            "write it on one line; `a|b` forbids both",
        ),
        Ok(pattern) => return Some(pattern),
        Err(error) => (
            error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned(),
            r"put `\` before a symbol that stands for itself; there is no look-around and no backreference",
        ),
    };
    reader.error(node.at, format!("this regular expression cannot be used: {cause}"), hint);
    None
}
