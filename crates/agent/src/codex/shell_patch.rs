//! Patches that the model sends through the shell tool, as in `apply_patch <<'EOF'`.

use crate::{Operation, patch};

const PROGRAMS: [&str; 2] = ["apply_patch", "applypatch"];
const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";

/// Whether the command is `[cd FOLDER &&] apply_patch <<EOF`, a patch, `EOF`, and nothing else that a shell would run.
pub(super) fn is_only_a_patch(command: &str) -> bool {
    let Some((first_line, rest)) = command.trim().split_once('\n') else { return false };
    let Some((program, delimiter)) = split_cd(first_line).1.split_once("<<") else { return false };
    let delimiter = delimiter.trim();
    let word = unquoted(delimiter);
    let (body, last_line) = rest.rsplit_once('\n').unwrap_or_default();
    // Unless its delimiter is quoted, a here-document runs the commands that it substitutes.
    let is_literal = word != delimiter || !body.contains(['$', '`', '\\']);
    PROGRAMS.contains(&program.trim())
        && word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && is_literal
        && last_line == word
        && body.trim_start().starts_with(BEGIN)
        && body.lines().all(|line| line != word)
}

/// What the patches in a command do. Codex has an `apply_patch` program, so one may be a part of a longer command.
pub(super) fn operations(command: &str) -> Vec<Operation> {
    let (folder, mut rest) = split_cd(command.trim_start());
    let mut operations = Vec::new();
    while let Some(start) = rest.find(BEGIN) {
        let (before, text) = rest.split_at(start);
        let length = patch_length(text);
        let opening_line = before.trim_end().lines().next_back().unwrap_or_default();
        if PROGRAMS.iter().any(|program| opening_line.contains(program)) {
            operations.extend(patch::operations(&text[..length]));
        }
        if operations.len() > patch::MAX_PARTS {
            return vec![Operation::TooLarge];
        }
        rest = &text[length..];
    }
    if let Some(folder) = folder {
        for operation in &mut operations {
            move_into(folder, operation);
        }
    }
    operations
}

/// Up to the end marker. One that is a part of a file's text does not start its line.
fn patch_length(text: &str) -> usize {
    text.find(&format!("\n{END}")).map_or(text.len(), |start| start + 1 + END.len())
}

/// The folder of a leading `cd FOLDER &&`, and the rest. A folder that the shell would have to work out is left in
/// the rest.
fn split_cd(command: &str) -> (Option<&str>, &str) {
    let Some((word, rest)) = command.strip_prefix("cd ").and_then(|rest| rest.split_once("&&")) else {
        return (None, command);
    };
    let (word, folder) = (word.trim(), unquoted(word.trim()));
    let is_plain = |letter: char| {
        letter.is_alphanumeric() || "/._-+@:".contains(letter) || letter == ' ' && folder != word
    };
    if folder.chars().all(is_plain) { (Some(folder), rest) } else { (None, command) }
}

fn unquoted(word: &str) -> &str {
    ['\'', '"'].into_iter().find_map(|quote| word.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(word)
}

fn move_into(folder: &str, operation: &mut Operation) {
    let paths = match operation {
        Operation::Write { path, .. } | Operation::Edit { path, .. } | Operation::Delete(path) => vec![path],
        Operation::Move { from, to } => vec![from, to],
        _ => Vec::new(),
    };
    for path in paths {
        *path = std::path::Path::new(folder).join(&path).to_string_lossy().into_owned();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_only_a_patch_if_a_shell_would_run_nothing_else() {
        for (command, is_only, deleted) in [
            ("apply_patch <<'EOF'\nPATCH\nEOF\n", true, Some("a")),
            ("cd 'my dir' && applypatch <<END\nPATCH\nEND", true, Some("my dir/a")),
            ("cd sub && apply_patch <<'EOF'\nPATCH\nEOF\nmake", false, Some("sub/a")),
            ("cd $(make) && apply_patch <<'EOF'\nPATCH\nEOF", false, Some("a")),
            ("apply_patch <<'EOF' && make\nPATCH\nEOF", false, Some("a")),
            ("apply_patch <<'EOF'\nPATCH\nEOF\nmake\nEOF", false, Some("a")),
            ("apply_patch <<EOF\nPATCH\n$(make)\nEOF", false, Some("a")),
            ("apply_patch 'PATCH'", false, Some("a")),
            ("cat <<'EOF' | apply_patch\nPATCH\nEOF", false, Some("a")),
            ("cat >notes.md <<'EOF'\nPATCH\nEOF", false, None),
        ] {
            let command = command.replace("PATCH", "*** Begin Patch\n*** Delete File: a\n*** End Patch");
            assert_eq!(is_only_a_patch(&command), is_only, "{command}");
            let expected = Vec::from_iter(deleted.map(|path| Operation::Delete(path.to_owned())));
            assert_eq!(operations(&command), expected, "{command}");
        }
    }
}
