//! Copying and moving files. A copy also keeps a file safe from later commands in the call.

use std::rc::Rc;

use super::Analysis;
use crate::effect::{Change, Effect};
use crate::places::{Place, Role, Zone, file_name, original_of_backup};
use crate::value::{HOLE, Value};
use crate::wildcard::is_pattern;
use crate::world::FileKind;

impl Analysis<'_> {
    /// Where `source` lands when it is copied or moved to `destination`.
    pub(crate) fn destination_path(
        &mut self,
        source: &Value,
        destination: &Value,
        into_folder: bool,
    ) -> Value {
        let is_folder = into_folder
            || destination.text.ends_with('/')
            || self.kind(&destination.text) == Some(FileKind::Folder);
        if is_folder {
            Value::known(&format!("{}/{}", destination.text, file_name(&source.text)))
        } else {
            destination.clone()
        }
    }

    pub(crate) fn copy(&mut self, source: &Value, target: &Value) {
        let (from, to) = (self.place(&source.text, true), self.place(&target.text, true));
        let holds_checkpoints =
            from.role == Some(Role::Checkpoints) || self.places.is_just_above_checkpoints(&from);
        if original_of_backup(&to.path) == Some(&from.path)
            && !holds_checkpoints
            && !self.files.contents.contains_key(&from.path)
        {
            let content = self.existing_content(&from);
            self.files.contents.insert(to.path.clone(), Rc::new(content));
            self.record_copy(&from.path, &to.path);
            return self.note(Effect::BackUp { original: from, copy: to });
        }
        self.note_if_derived(&from, &to);
        let content = self.read_tree(source);
        self.write(target, &content, Change::Replace);
        self.record_copy(&from.path, &to.path);
    }

    /// Marks a file as safe to overwrite, such as one whose next version is made from it.
    pub(crate) fn count_as_saved(&mut self, path: &str) {
        self.record_copy(path, path);
    }

    /// Records that what is at `from` is safe for as long as `to` is there.
    pub(crate) fn record_copy(&mut self, from: &str, to: &str) {
        if from.starts_with('/')
            && !from.ends_with(HOLE)
            && self.written_file.is_none()
            && self.spend(self.saved.copies.len() / 4)
        {
            self.saved.copies.push((from.to_owned(), to.to_owned()));
        }
    }

    /// Marks `old` as saved if `new` was made from it: `jq . f > new && mv new f` edits a file, and does not lose
    /// it.
    fn note_if_derived(&mut self, new: &Place, old: &Place) {
        if self.written_file.is_none()
            && self.files.contents.contains_key(&new.path)
            && (self.has_read(&old.path, 0)
                || self.earlier_arguments.iter().any(|word| file_name(word) == file_name(&old.path)))
        {
            self.count_as_saved(&old.path);
        }
    }

    /// Whether one of the effects from this position on reads the file.
    pub(crate) fn has_read(&mut self, path: &str, first: usize) -> bool {
        self.spend(self.records.len().saturating_sub(first) / 16);
        let is_read = |effect: &Effect| matches!(effect, Effect::Read(place) if place.path == path);
        self.records.iter().skip(first).any(|record| record.written_file.is_none() && is_read(&record.effect))
    }

    pub(crate) fn rename(&mut self, source: &Value, target: &Value) {
        let to = self.place(&target.text, false);
        let mut content = Value::default();
        for from in self.all_places(&source.text, false) {
            let written = self.files.contents.get(&from.path).map(|written| (**written).clone());
            content.append(&written.unwrap_or_else(|| self.existing_content(&from)));
            // A move loses nothing, unless the file worked by being where it was.
            let is_fixed = from
                .role
                .is_some_and(|role| !matches!(role, Role::EnvFile | Role::ProductionEnvFile | Role::Key));
            let is_folder = self.kind(&from.path) != Some(FileKind::File) && !is_pattern(&from.path);
            let is_displaced = from.zone == Zone::System
                || self.places.is_just_above_checkpoints(&from)
                || matches!(from.zone, Zone::Vital | Zone::ProjectTop)
                    && is_folder
                    && to.zone == Zone::Scratch;
            if is_fixed || is_displaced || to.path == "/dev/null" {
                self.note(Effect::Delete { place: from, whole: true });
            } else {
                self.note_if_derived(&from, &to);
                self.update_moves(&from.path, &to.path);
                self.record_copy(&from.path, &to.path);
                self.files.moves.push((to.path.clone(), from.path.clone()));
                self.note(Effect::MoveAway(from));
            }
        }
        self.write(target, &content, Change::Replace);
    }

    /// Updates earlier moves, when a file that was moved is moved again or is overwritten by this move.
    fn update_moves(&mut self, from: &str, to: &str) {
        if to.contains([HOLE, '*']) || !self.spend(self.files.moves.len() / 4) {
            return;
        }
        for (at, original) in self.files.moves.clone() {
            if at == to && original != from {
                self.saved.copies.retain(|(_, copy)| copy != to);
                let place = self.place(&original, false);
                self.note(Effect::Delete { place, whole: false });
            } else if at == from {
                self.files.moves.retain(|(other, _)| other != from);
                self.files.moves.push((to.to_owned(), original.clone()));
                self.record_copy(&original, to);
            }
        }
    }
}
