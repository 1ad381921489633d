//! `ccaudit undo`. An agent may restore named files with it, but may not roll back whole folders or turns.

use super::{Arguments, Model, Programs};
use crate::analysis::Analysis;
use crate::effect::{Act, Change, Effect};
use crate::places::file_name;
use crate::value::{HOLE, Value};
use crate::wildcard::is_pattern;
use crate::world::FileKind;

pub(super) const PROGRAMS: Programs = &[("ccaudit", Model::Custom(ccaudit))];

#[cfg(test)]
pub(super) const EXAMPLES: super::examples::Examples = {
    use crate::Response::Ask;
    &[("ccaudit", "PROGRAM undo --yes", Some((Ask, "wide-undo")))]
};

pub(super) fn ccaudit(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    let arguments = Arguments::parse(words, "--to --step --session");
    if arguments.word(0) == "undo" && !arguments.has("--list --dry-run -h --help") {
        let paths = arguments.after(1);
        if paths.is_empty() || arguments.has("--session") || !paths.iter().all(|path| is_file(analysis, path))
        {
            analysis.note(Effect::Act(Act::UndoWidely));
        }
        // Restoring an older version of a protected file is still a change to that file.
        for path in paths {
            analysis.write(path, &Value::unknown(), Change::Edit);
        }
    }
    analysis.unknown_output()
}

/// Whether the path names a single file. A missing path counts, since restoring it overwrites nothing.
fn is_file(analysis: &mut Analysis, path: &Value) -> bool {
    let text = path.text.as_str();
    if text.contains(HOLE) || text.ends_with('/') || ["", ".", ".."].contains(&file_name(text)) {
        return false;
    }
    match analysis.kind(text) {
        Some(kind) => kind == FileKind::File,
        // Brackets that match nothing are part of a name, as in `app/[id].tsx`.
        None if is_pattern(text) => {
            let matched = analysis.places.matches(&analysis.absolute(text));
            !text.contains(['*', '?']) && matched.iter().all(|file| analysis.kind(file).is_none())
        }
        None => true,
    }
}
