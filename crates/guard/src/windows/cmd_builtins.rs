//! What cmd.exe's own commands do, such as `del`, `rd` and `set`.

use super::cmd::first_word;
use super::programs::Switches;
use crate::analysis::Analysis;
use crate::places::{file_name, parent};
use crate::value::Secret;
use crate::value::{HOLE, Value, at_any_depth};
use crate::wildcard::is_pattern;
use crate::world::FileKind;

impl Analysis<'_> {
    pub(super) fn cmd_set(&mut self, line: &Value, text: &str) -> Value {
        let is_computed = text.trim_start().starts_with('/');
        let text = if is_computed { first_word(text).1 } else { text };
        match text.trim().trim_matches('"').split_once('=') {
            Some((name, value)) => {
                self.assign(
                    &name.to_ascii_uppercase(),
                    if is_computed { Value::unknown() } else { line.with_text(value) },
                );
            }
            None if text.trim().is_empty() => return Value::secret(Secret::Environment),
            None => {}
        }
        Value::default()
    }

    pub(super) fn cmd_builtin(
        &mut self,
        words: &[Value],
        input: Option<Value>,
        next_runs_anyway: bool,
    ) -> Value {
        let Some((first, rest)) = words.split_first() else { return Value::default() };
        // `rd/s/q` needs no space.
        let (name, attached) = first.text.split_at(first.text.find('/').unwrap_or(first.text.len()));
        let rest: Vec<Value> =
            (!attached.is_empty()).then(|| Value::known(attached)).into_iter().chain(rest.to_vec()).collect();
        let switches = Switches::parse(&rest);
        let paths: Vec<Value> = switches.operands.iter().map(|word| self.windows_path(word)).collect();
        match (name.to_ascii_lowercase().as_str(), &paths[..]) {
            _ if switches.has("?") => {}
            // Without `/s`, it removes only an empty folder.
            ("rd" | "rmdir", _) if !switches.has("s") => {}
            ("rd" | "rmdir", _) => {
                for path in &paths {
                    self.delete_folder(path);
                }
            }
            ("del" | "erase", _) => {
                for path in &paths {
                    self.cmd_delete(path, switches.has("s"));
                }
            }
            ("cd" | "chdir" | "pushd", [_, ..]) => {
                self.state.folder_stack.push(self.state.cwd.clone());
                self.enter_windows_folder(&Value::joined(&paths, " "), next_runs_anyway);
            }
            ("popd", _) => return self.invoke(&[Value::known("popd")]),
            (drive, []) if drive.len() == 2 && drive.ends_with(':') => {
                self.change_folder(&self.windows_path(first));
            }
            ("type" | "more", _) => {
                return Value::joined(&paths.iter().map(|path| self.read(path)).collect::<Vec<_>>(), "");
            }
            ("dir", _) => {
                let path = paths.first().map_or(".", |path| &path.text);
                return Value::known(&match is_pattern(path) {
                    true if switches.has("s") => at_any_depth(parent(path), file_name(path)),
                    true => path.to_owned(),
                    false if switches.has("s") => format!("{path}/{HOLE}"),
                    false => format!("{path}/*"),
                });
            }
            ("copy" | "xcopy", [source, destination, ..]) => {
                let target = self.destination_path(source, destination, false);
                self.copy(source, &target);
            }
            ("move", [source, destination]) => {
                let target = self.destination_path(source, destination, false);
                self.rename(source, &target);
            }
            ("ren" | "rename", [source, name]) => {
                self.rename(source, &name.with_text(&format!("{}/{}", parent(&source.text), name.text)));
            }
            ("call" | "start", _) => {
                let skipped =
                    rest.iter().take_while(|word| word.text.is_empty() || word.text.starts_with('/')).count();
                let run = |analysis: &mut Self| analysis.cmd_builtin(&rest[skipped..], input, true);
                return self.nested(run).unwrap_or_default();
            }
            _ => return self.start_windows_program(words, input),
        }
        Value::default()
    }

    /// `%DIR%\` is the root if the variable is empty, as `$DIR/*` is in bash.
    pub(super) fn delete_folder(&mut self, path: &Value) {
        if path.text.strip_prefix(HOLE) == Some("/") {
            self.delete(&Value::known(&format!("{HOLE}/*")), true);
        } else {
            self.delete(path, true);
        }
    }

    /// `del` takes a folder to mean the files in it, and with `/s` looks for the name in every folder below.
    fn cmd_delete(&mut self, path: &Value, is_recursive: bool) {
        let (folder, name) = (parent(&path.text), file_name(&path.text));
        let is_folder = self.kind(&path.text).map_or(
            path.text.ends_with('/') || !is_pattern(name) && !name.contains(['.', HOLE]) && is_recursive,
            |kind| kind == FileKind::Folder,
        );
        let target = if is_folder {
            format!("{}/*", path.text.trim_end_matches('/'))
        } else if is_recursive && name != "*" && name != "*.*" {
            at_any_depth(folder, name)
        } else {
            path.text.to_string()
        };
        let is_whole = is_recursive && !target.contains(&format!("/{HOLE}/"));
        self.delete(&Value::known(&target), is_whole);
    }
}
