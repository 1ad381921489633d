//! Writes the `audit.yaml` of the `project` audit, and the summary that `init` prints about it.

use std::fmt::Write as _;

use ccaudit_detect::{Check, Detection};

use crate::output::text::printable_line;

/// The project's root, relative to an audit's folder.
const ROOT: &str = "../../..";

/// The text of `audit.yaml`, without its schema line.
pub(super) fn manifest(found: &Detection) -> String {
    let mut text =
        format!("description: The project's own linters, type checkers and tests\ncwd: {ROOT}\nchecks:\n");
    for check in &found.checks {
        let _ = writeln!(text, "  # {}", comment(&origin(check)));
        let _ = writeln!(text, "  - name: {}", scalar(&check.name));
        if !check.folder.is_empty() {
            let _ = writeln!(text, "    cwd: {}", scalar(&format!("{ROOT}/{}", check.folder)));
        }
        let exports = check.exports.iter().map(|assignment| format!("export {assignment}\n"));
        let _ = writeln!(text, "    run: {}", script(&(exports.collect::<String>() + &check.command)));
        if check.is_slow {
            text += "    timeout: 10m\n";
        }
    }
    for left_out in &found.left_out {
        let _ =
            writeln!(text, "# {}", comment(&format!("Left out {}: {}.", left_out.source, left_out.reason)));
    }
    text
}

fn origin(check: &Check) -> String {
    let changed = check.avoids.map(|hazard| format!(", which {hazard} as it is written")).unwrap_or_default();
    format!("From {}{changed}.", check.source)
}

pub(super) fn summary(found: &Detection) -> String {
    let mut lines = Vec::new();
    if found.checks.is_empty() {
        lines.push(
            "Found no linter, type checker or tests to run, so there is no audit `project`.".to_owned(),
        );
    } else {
        lines.push("Found for the audit `project`:".to_owned());
    }
    let width = found.checks.iter().map(|check| check.name.chars().count()).max().unwrap_or(0);
    for check in &found.checks {
        lines.push(format!("  {:width$}  {}", check.name, check.command));
        if check.avoids.is_some() {
            lines.push(format!("  {:width$}  {}", "", origin(check)));
        }
    }
    if !found.left_out.is_empty() {
        lines.push("Left out:".to_owned());
    }
    lines.extend(found.left_out.iter().map(|tool| format!("  {}: {}", tool.source, tool.reason)));
    lines.extend(found.notes.iter().cloned());
    lines.iter().map(|line| printable_line(line) + "\n").collect()
}

/// Whether YAML forbids this character unescaped, or reads it as a line break.
fn needs_escape(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn comment(text: &str) -> String {
    text.replace(needs_escape, " ")
}

fn script(text: &str) -> String {
    if !text.contains('\n') || text.lines().any(|line| line.contains(needs_escape)) || text.contains('\r') {
        return scalar(text);
    }
    text.lines().fold("|".to_owned(), |block, line| format!("{block}\n      {line}"))
}

/// Formats text as a YAML scalar, with quotes if it needs them.
fn scalar(text: &str) -> String {
    let is_keyword = ["null", "true", "false", "yes", "no", "on", "off"].contains(&&*text.to_lowercase());
    let is_plain = text.starts_with(|letter: char| letter.is_ascii_alphabetic() || letter == '.')
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.contains(needs_escape);
    if is_plain && !is_keyword {
        return text.to_owned();
    }
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if needs_escape(character) => format!("\\u{:04x}", u32::from(character)),
        _ => character.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
