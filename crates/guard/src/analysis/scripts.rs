//! Follows code that is already on the disk, such as `./deploy.sh` or a Makefile's recipe. It is read and never run.
//!
//! A script that goes past a limit gets a warning and is not stopped, because the agent did not write it in this
//! call. `script_effects.rs` says which of a script's effects count.

use std::collections::BTreeMap;

use super::Analysis;
use super::script_effects::as_script_output;
use super::stored_files::StoredFile;
use crate::effect::Effect;
use crate::limits::{
    MAX_BYTES_OF_SCRIPTS, MAX_COMMAND_BYTES, MAX_SCRIPT_DEPTH, MAX_STEPS_IN_SCRIPT, MAX_STEPS_IN_SCRIPTS,
};
use crate::places::{Place, Role, Site, Zone, file_name, is_under};
use crate::value::{HOLE, Value};

/// Code in these folders was installed, so it is no more the project's own than `/usr/bin` is.
const INSTALLED_FOLDERS: &[&str] =
    &["node_modules", "site-packages", "vendor", ".venv", "venv", ".yarn", ".tox", ".cargo", ".cache"];
/// Files that a tool generates to start itself.
const LAUNCHERS: &[&str] =
    &["activate", "gradlew", "gradlew.bat", "mvnw", "mvnw.cmd", "libtool", "config.status"];
/// Where programs are usually installed. Those without a leading slash lie in the home folder.
const PROGRAM_FOLDERS: &[&str] =
    &["/usr/bin", "/usr/local/bin", "/opt/homebrew/bin", ".local/bin", ".cargo/bin", "go/bin", ".bun/bin"];

/// A running script stays in memory, in its parsed form, while the scripts that it starts are read. So scripts over
/// this size may be open together only up to [`MAX_OPEN_BYTES`].
const LARGE_SCRIPT_BYTES: usize = 64 << 10;
const MAX_OPEN_BYTES: usize = 1 << 20;

/// A file of code, or of recipes.
#[derive(Clone)]
pub(crate) struct Script {
    pub(crate) path: String,
    /// Unknown if the file was not read.
    pub(crate) code: Value,
    /// The code was read from the disk, and not written by this call.
    pub(crate) is_stored: bool,
}

/// The analysis's progress through scripts on the disk.
#[derive(Default)]
pub(super) struct Scripts {
    /// The paths of the scripts that are running, the outermost first.
    open: Vec<String>,
    /// The effects before this index need no script's name put on them.
    prefixed_effects: usize,
    steps_used: usize,
    /// The count in the branch where the outermost script started.
    pub(super) unlikely_turns: u16,
    /// Each file that has been read, by its path.
    files: BTreeMap<String, StoredFile>,
    /// Counts against [`MAX_BYTES_OF_SCRIPTS`].
    bytes_used: usize,
    /// The size of the large scripts in `open`.
    open_bytes: usize,
}

impl Analysis<'_> {
    pub(crate) fn is_in_script(&self) -> bool {
        !self.scripts.open.is_empty()
    }

    /// The code in a file, or else what is known of the file's origin.
    pub(crate) fn script_content(&mut self, file: &Value) -> Value {
        let code = self.script_at(&file.text).code;
        if self.spend(code.text.len() / 64) { code } else { Value::unknown() }
    }

    /// What is known of where a file came from, such as a download. The disk is not read.
    pub(crate) fn script_origin(&mut self, file: &Value) -> Value {
        if file.text == "-" || file.text == "/dev/stdin" {
            return self.stdin();
        }
        let place = self.place(&file.text, true);
        self.files.content_at(&place.path).cloned().unwrap_or_else(|| self.existing_content(&place))
    }

    pub(crate) fn script_at(&mut self, path: &str) -> Script {
        if path == "-" || path == "/dev/stdin" {
            return Script { path: path.to_owned(), code: self.stdin(), is_stored: false };
        }
        let place = self.place(path, true);
        let (code, is_stored) = match self.files.content_at(&place.path) {
            Some(written) => (written.clone(), false),
            None => self
                .stored_code(&place)
                .map_or_else(|| (self.existing_content(&place), false), |code| (code, true)),
        };
        Script { path: place.path, code, is_stored }
    }

    /// The first of these files in the present folder or, with `looks_up`, in the nearest above it that has one.
    pub(crate) fn find_script(&mut self, names: &[&str], looks_up: bool) -> Option<Script> {
        let mut folder = self.state.cwd.clone();
        while self.written_file.is_none() && !folder.contains(HOLE) {
            for name in names {
                let path = format!("{folder}/{name}");
                if self.kind(&path).is_some() {
                    return Some(self.script_at(&path)).filter(|script| !script.code.is_unknown());
                }
            }
            folder.truncate(folder.rfind('/').filter(|slash| looks_up && *slash > 0)?);
        }
        None
    }

    fn stored_code(&mut self, place: &Place) -> Option<Value> {
        if self.written_file.is_some() || !self.is_own_code(place) {
            return None;
        }
        if !self.scripts.files.contains_key(&place.path) {
            let has_room = self.scripts.bytes_used < MAX_BYTES_OF_SCRIPTS;
            let file = if has_room { self.read_stored_file(&place.path) } else { StoredFile::UNREAD };
            self.scripts.bytes_used += file.bytes_read;
            self.charge_later(file.bytes_read / 16);
            self.scripts.files.insert(place.path.clone(), file);
        }
        let file = self.scripts.files[&place.path].clone();
        if file.is_incomplete {
            self.push(Effect::PartlyRead(place.path.clone()));
        }
        // Each use searches the text a few times.
        file.code.filter(|code| self.spend(1 + code.text.len() / 1024))
    }

    /// Whether the user or the agent wrote this file, as far as its path says.
    fn is_own_code(&self, place: &Place) -> bool {
        let surroundings = self.places.surroundings;
        let path = place.path.as_str();
        let is_in_own_folder = match place.zone {
            Zone::Project | Zone::Scratch => true,
            // The home's dot-folders hold tools, and the scripts that set them up.
            Zone::Outside | Zone::Vital => {
                path.strip_prefix(&surroundings.home).is_some_and(|inside| !inside.contains("/."))
            }
            _ => false,
        };
        let mut folders = path.strip_prefix(&surroundings.project).unwrap_or(path).split('/');
        is_in_own_folder
            && place.site == Site::Local
            && matches!(place.role, None | Some(Role::Checks | Role::GitHook))
            && !path.contains(HOLE)
            && !LAUNCHERS.contains(&file_name(path))
            && !folders.any(|folder| INSTALLED_FOLDERS.contains(&folder))
    }

    /// Whether `command -v` would find this program. Scripts often install a tool only where it is missing.
    pub(crate) fn is_installed(&mut self, program: &str) -> bool {
        let home = &self.places.surroundings.home;
        PROGRAM_FOLDERS.iter().any(|folder| {
            let start = if folder.starts_with('/') { "" } else { home };
            self.kind(&format!("{start}/{folder}/{program}")).is_some()
        })
    }

    /// Follows what `script` holds, and returns what that prints.
    pub(crate) fn in_script(&mut self, script: &Script, run: impl FnOnce(&mut Self) -> Value) -> Value {
        if !script.is_stored {
            return run(self);
        }
        let large_bytes =
            Some(script.code.text.len()).filter(|bytes| *bytes > LARGE_SCRIPT_BYTES).unwrap_or(0);
        let open_bytes = self.scripts.open_bytes;
        if open_bytes > 0 && large_bytes > 0 && open_bytes + large_bytes > MAX_OPEN_BYTES {
            self.note_unfinished(&script.path);
            return Value::unknown();
        } else if self.scripts.open.len() >= MAX_SCRIPT_DEPTH || self.steps_left == 0 {
            // A script that calls itself has been read already.
            if !self.scripts.open.contains(&script.path) {
                self.push(Effect::PartlyRead(script.path.clone()));
            }
            return Value::unknown();
        }
        let (is_outermost, first_effect) = (!self.is_in_script(), self.records.len());
        if is_outermost {
            self.scripts.unlikely_turns = self.flow.unlikely_turns;
        }
        self.prefix_effects_with_script();
        self.scripts.open.push(script.path.clone());
        let part = self.part.clone();
        self.scripts.open_bytes += large_bytes;
        let (output, is_finished) = self.with_budget_of_scripts(script, run);
        self.scripts.open_bytes = open_bytes;
        self.part = part;
        self.prefix_effects_with_script();
        self.scripts.open.pop();
        // The warning quotes the command that started the script, so it must not get the script's name before it.
        if !is_finished {
            self.note_unfinished(&script.path);
        }
        if !is_outermost {
            return output;
        }
        // A script may have made any folder for its output.
        self.has_run_unknown_program = true;
        let output = as_script_output(&output);
        self.drop_routine_effects(first_effect, &output);
        self.name_steps_after_caller(first_effect);
        output
    }

    /// Follows a recipe that the running script may have included from another file, whose name its effects get.
    pub(crate) fn in_part_of_script(&mut self, file: &Script, run: impl FnOnce(&mut Self) -> Value) -> Value {
        if !self.is_in_script() {
            return self.in_script(file, run);
        }
        self.prefix_effects_with_script();
        let outer = self.scripts.open.pop();
        self.scripts.open.push(file.path.clone());
        let output = run(self);
        self.prefix_effects_with_script();
        self.scripts.open.pop();
        self.scripts.open.extend(outer);
        output
    }

    /// Gives a script its own budget, so that a long script cannot keep the rest of the call from being judged.
    /// Also returns whether the budget was enough.
    fn with_budget_of_scripts(
        &mut self,
        script: &Script,
        run: impl FnOnce(&mut Self) -> Value,
    ) -> (Value, bool) {
        let (outer, unspent) = (self.steps_left, std::mem::take(&mut self.steps_unspent));
        let budget = MAX_STEPS_IN_SCRIPT.min(MAX_STEPS_IN_SCRIPTS.saturating_sub(self.scripts.steps_used));
        let for_text = self.take_steps_for_long_text(script);
        let budget = budget + for_text;
        self.steps_left = budget;
        let other_branches = self.other_branches.len();
        let output = run(self);
        let used = budget - self.steps_left.max(self.steps_unspent).min(budget);
        self.scripts.steps_used += used.saturating_sub(for_text);
        let is_finished = self.steps_left > 0;
        if !is_finished && self.scripts.open.len() > 1 {
            // The unread rest of a sourced file may have changed the folder.
            self.state.cwd = HOLE.into();
            self.other_branches.truncate(other_branches);
        }
        self.charge_later(used);
        (self.steps_left, self.steps_unspent) = (outer, unspent);
        (output, is_finished)
    }

    /// The extra steps for a program so long that reading its text would use up a script's budget.
    fn take_steps_for_long_text(&mut self, script: &Script) -> usize {
        let bytes = script.code.text.len();
        if bytes <= MAX_COMMAND_BYTES || self.scripts.bytes_used >= MAX_BYTES_OF_SCRIPTS {
            return 0;
        }
        self.scripts.bytes_used += bytes;
        bytes / 16
    }

    /// Records that a script could not be followed to its end. That is usual for generated code such as a bundle,
    /// which is mostly installed libraries, so a warning there would come on every run and help nobody.
    fn note_unfinished(&mut self, path: &str) {
        if !self.scripts.files.get(path).is_some_and(|file| file.is_generated) {
            self.push(Effect::PartlyRead(path.to_owned()));
        }
    }

    /// Puts the running script's name before the command of each effect that it has had so far.
    fn prefix_effects_with_script(&mut self) {
        if let Some(path) = self.scripts.open.last() {
            let project = &self.places.surroundings.project;
            let name =
                if is_under(path, project) { path[project.len()..].trim_start_matches('/') } else { path };
            for record in self.records.iter_mut().skip(self.scripts.prefixed_effects) {
                record.part =
                    format!("{name}: {}", &record.part[..record.part.floor_char_boundary(1024)]).into();
            }
        }
        self.scripts.prefixed_effects = self.records.len();
    }
}
