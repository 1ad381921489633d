//! What the cmdlets for files and folders do.

use super::binding::BoundArguments;
use super::{MAX_OBJECTS, Objects, Session};
use crate::analysis::EffectRecord;
use crate::effect::{Act, Change, Effect};
use crate::places::{file_name, parent};
use crate::value::{Secret, Value, at_any_depth};
use crate::wildcard::is_pattern;
use crate::world::FileKind;

impl Session<'_, '_> {
    /// Runs a cmdlet that works on files. `None` if `name` is not one.
    pub(super) fn file_command(
        &mut self,
        name: &str,
        bound: &BoundArguments,
        input: &[Value],
    ) -> Option<Objects> {
        let mut positional = bound.positional.iter().cloned();
        let mut next = |names: &[&str]| {
            Some(bound.get(names)).filter(|objects| !objects.is_empty()).or_else(|| positional.next())
        };
        let first = next(&["path", "literalpath", "lp", "filepath"]);
        let second = next(&["destination", "newname", "value", "childpath"]);
        let as_paths = |objects: &[Value]| {
            objects.iter().map(|object| self.analysis.windows_path(object)).collect::<Objects>()
        };
        let mut paths = as_paths(first.as_deref().unwrap_or(input));
        let destination = as_paths(second.as_deref().unwrap_or_default()).pop();
        let content = || Value::joined(second.as_deref().unwrap_or(input), "\n");
        match name {
            "remove-item" | "ri" | "rm" | "del" | "erase" | "rd" | "rmdir" => {
                // PowerShell refuses a second path that follows no comma, but its writer meant it.
                paths.extend(as_paths(
                    &bound.positional.iter().skip(1).flatten().cloned().collect::<Objects>(),
                ));
                self.remove_items(&paths, bound);
            }
            "get-childitem" | "gci" | "ls" | "dir" => {
                return Some(child_items(&paths, second.as_deref(), bound));
            }
            "get-item" | "gi" | "resolve-path" | "rvpa" | "convert-path" => return Some(paths),
            "get-location" | "gl" | "pwd" => return Some(vec![self.analysis.variable("PWD")]),
            "join-path" => {
                let parts: Objects =
                    [first, second].into_iter().flatten().chain(positional).flatten().collect();
                return Some(vec![Value::joined(&parts, "\\")]);
            }
            "split-path" => {
                let is_leaf = bound.words.iter().any(|word| word.text.to_lowercase().starts_with("-le"));
                let part = if is_leaf { file_name } else { parent };
                return Some(paths.iter().map(|path| path.with_text(part(&path.text))).collect());
            }
            "get-content" | "gc" | "cat" | "type" => {
                return Some(paths.iter().map(|path| self.analysis.read(path)).collect());
            }
            "set-content" | "out-file" | "clear-content" | "clc" | "add-content" | "ac" => {
                let appends = bound.has("append") || name.starts_with('a');
                let change = if appends { Change::Append } else { Change::Replace };
                for path in &paths {
                    self.analysis.write(path, &content(), change);
                }
            }
            "new-item" | "ni" | "mkdir" | "md" => {
                let is_folder =
                    bound.get(&["itemtype"]).iter().any(|kind| kind.text.to_lowercase().starts_with('d'));
                for path in &paths {
                    self.analysis.earlier_arguments.push(path.text.clone());
                    if is_folder || name.starts_with('m') {
                        self.analysis.make_folder(path);
                    } else if bound.has("force") {
                        self.analysis.write(path, &content(), Change::Replace);
                    }
                }
            }
            "copy-item" | "cpi" | "cp" | "copy" | "move-item" | "mi" | "mv" | "move" => {
                for (path, destination) in paths.iter().zip(destination.iter().cycle()) {
                    let target = self.analysis.destination_path(path, destination, paths.len() > 1);
                    if name.starts_with('c') {
                        self.analysis.copy(path, &target);
                    } else {
                        self.analysis.rename(path, &target);
                    }
                }
            }
            "set-location" | "cd" | "sl" | "chdir" | "push-location" | "pushd" => {
                self.set_location(paths.first(), bound, name.starts_with("push"));
            }
            "pop-location" | "popd" => {
                self.analysis.invoke(&[Value::known("popd")]);
            }
            _ => return None,
        }
        Some(Objects::new())
    }

    /// `Set-Location` or, with `pushes`, `Push-Location`.
    fn set_location(&mut self, folder: Option<&Value>, bound: &BoundArguments, pushes: bool) {
        let stops = self.analysis.variable("ERRORACTIONPREFERENCE").text.eq_ignore_ascii_case("stop")
            || bound
                .get(&["erroraction", "ea"])
                .iter()
                .any(|action| action.text.eq_ignore_ascii_case("stop"));
        if pushes {
            self.analysis.state.folder_stack.push(self.analysis.state.cwd.clone());
        }
        if let Some(folder) = folder {
            self.analysis.enter_windows_folder(folder, self.next_runs_anyway && !stops);
        }
    }

    /// Only a file that is sure to be there gives a known answer, since any program may have made one that is not.
    pub(super) fn test_path(&mut self, bound: &BoundArguments) -> Value {
        let mut paths = bound.get(&["path", "literalpath", "lp"]);
        paths.extend(bound.positional.iter().flatten().cloned());
        let kind = match &paths[..] {
            [_, kind] if kind.text.eq_ignore_ascii_case("leaf") => Some(FileKind::File),
            [_, kind] if kind.text.eq_ignore_ascii_case("container") => Some(FileKind::Folder),
            [_] if bound.words.len() <= 1 + bound.named.len() => None,
            _ => return Value::unknown(),
        };
        let analysis = &mut *self.analysis;
        let place = analysis.place(&analysis.windows_path(&paths[0]).text, true);
        let may_remove = |record: &EffectRecord| {
            matches!(
                record.effect,
                Effect::Delete { .. }
                    | Effect::MoveAway(_)
                    | Effect::Discard { .. }
                    | Effect::ChangeUnknownFiles
            )
        };
        let is_there = analysis.can_check_disk()
            && !analysis.has_run_unknown_program
            && analysis.spend(analysis.records.len() / 16)
            && !analysis.records.iter().any(may_remove)
            && analysis
                .places
                .world
                .kind(&place.path)
                .is_some_and(|found| kind.is_none_or(|kind| kind == found));
        if is_there { Value::known("True") } else { Value::unknown() }
    }

    fn remove_items(&mut self, paths: &[Value], bound: &BoundArguments) {
        let is_recursive =
            bound.has("recurse") || bound.words.iter().any(|word| word.text.eq_ignore_ascii_case("/s"));
        let patterns = bound.get(&["include", "filter"]);
        for path in paths {
            // `Env:`, `Alias:` and the registry hold no files.
            let drive = path.text.split_once(':').map_or("", |(drive, _)| drive).to_ascii_lowercase();
            if drive == "hklm" {
                self.analysis.note(Effect::Act(Act::ChangeSystem));
            }
            if drive.len() > 1 && drive.chars().all(char::is_alphabetic)
                || ["/s", "/q", "/f"].contains(&&*path.text)
            {
                continue;
            }
            for pattern in patterns.iter().take(MAX_OBJECTS) {
                let folder = path.text.trim_end_matches("/*").replace('*', ".");
                self.analysis.delete(&Value::known(&at_any_depth(&folder, &pattern.text)), is_recursive);
            }
            match patterns[..] {
                [] if is_recursive => self.analysis.delete_folder(path),
                [] => self.analysis.delete(path, false),
                _ => {}
            }
        }
    }
}

/// What `Get-ChildItem` finds, written as `find`'s results are: `/**` for everything, and a hole for any folders.
fn child_items(paths: &[Value], filter: Option<&[Value]>, bound: &BoundArguments) -> Objects {
    if paths.iter().any(|path| path.text.trim_end_matches('/').eq_ignore_ascii_case("env:")) {
        return vec![Value::secret(Secret::Environment)];
    }
    let mut patterns = [filter.unwrap_or_default(), &bound.get(&["filter", "include"])].concat();
    patterns.retain(|pattern| pattern.text != "*" && pattern.text != "*.*");
    let (here, mut found) = ([Value::known(".")], Objects::new());
    let in_folder = |folder: &str, name: &str| {
        if bound.has("recurse") { at_any_depth(folder, name) } else { format!("{folder}/{name}") }
    };
    for path in if paths.is_empty() { &here } else { paths }.iter().take(MAX_OBJECTS) {
        let mut names: Vec<&str> =
            patterns.iter().take(MAX_OBJECTS).map(|pattern| pattern.text.as_str()).collect();
        let mut folder = path.text.trim_end_matches('/');
        if is_pattern(file_name(folder)) {
            if names.is_empty() && file_name(folder) != "*" {
                names.push(file_name(folder));
            }
            folder = parent(folder);
        }
        if names.is_empty() {
            found.push(Value::known(&format!("{folder}/{}", if bound.has("recurse") { "**" } else { "*" })));
        }
        found.extend(names.iter().map(|name| Value::known(&in_folder(folder, name))));
    }
    found
}
