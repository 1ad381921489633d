//! Reads a check that is written in `audit.yaml` itself.

use std::path::Path;

use ccaudit_config::{Fields, Reader};

use super::check;
use super::manifest::Inline;
use crate::plan::{Check, Kind};

/// A check with mistakes is still returned, so that others can depend on it.
pub(super) fn read(inline: &Inline, audit_dir: &Path, cwd: &Path, reader: &mut Reader) -> Check {
    let (fields, at) = (inline.fields(reader), inline.node.at);
    if fields.get("name").is_none() {
        reader.error(at, "this check has no `name`", "add one, as in `name: tests`");
    }
    let kind = Kind::Run { command: command(&fields, reader).unwrap_or_default() };
    let default_name = format!("line {}", at.line);
    Check { line: Some(at.line), ..check::with_fields(&fields, kind, &default_name, audit_dir, cwd, reader) }
}

fn command(fields: &Fields, reader: &mut Reader) -> Option<String> {
    let Some(node) = fields.get("run") else {
        reader.error(fields.key("run")?, "`run` has no command", "write one, as in `run: npm test`");
        return None;
    };
    reader.text(node).map(str::to_owned)
}
