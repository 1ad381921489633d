//! Deleting, which loses nothing if the call has made the file itself.

use super::Analysis;
use crate::effect::{Act, Effect, Loss};
use crate::places::{Place, Site, Zone, file_name, is_under, normalize, parent};
use crate::value::{GitOutput, HOLE, Value};
use crate::wildcard::is_pattern;

impl Analysis<'_> {
    pub(crate) fn delete(&mut self, path: &Value, recursive: bool) {
        if let Some(listing @ (GitOutput::EditedFiles | GitOutput::UntrackedFiles | GitOutput::ChangedFiles)) =
            path.taint.git_output
            && path.is_unknown()
        {
            let (folder, loss) = (
                self.place(".", true),
                Loss {
                    edits: listing != GitOutput::UntrackedFiles,
                    untracked: listing != GitOutput::EditedFiles,
                    ignored: false,
                },
            );
            return self.note(Effect::Discard { folder, paths: vec![".".to_owned()], loss });
        }
        let mut target = path.text.as_str();
        let mut whole = recursive;
        // Emptying a folder is as good as deleting it.
        while ["*", "**", ".*", "*.*", ".[!.]*", ".[^.]*", ".??*"].contains(&file_name(target))
            || file_name(target).starts_with("!(")
        {
            whole |= file_name(target) == "**";
            if !whole {
                break;
            }
            target = parent(target);
        }
        if target.is_empty() {
            return;
        } else if normalize(&self.absolute(target)) == "\0"
            && !path.is_unknown()
            && recursive
            && !path.text.ends_with("**")
            && !self.part.contains(":?")
        {
            self.note(Effect::Act(Act::EmptyUnknownFolder));
        }
        if self.state.has_failed_cd && !target.starts_with(['/', HOLE]) {
            // Nobody meant this path, so the rule about the `cd` speaks for it and says what to mend.
            if self.names_something_of_value(target) {
                self.note(Effect::Act(Act::DeleteAfterFailedCd));
            }
            return;
        }
        let mut places = self.all_places(target, target != path.text);
        let top = places[0].path.clone();
        self.spend(self.files.new_folders.len() * places.len());
        places.retain(|place| !self.files.new_folders.iter().any(|folder| is_under(&place.path, folder)));
        places.retain(|place| !self.has_made(place));
        if self.saved.copies.iter().any(|(_, to)| is_under(to, &top)) {
            self.saved.copies.retain(|(_, to)| !is_under(to, &top));
        }
        for (to, from) in self.files.moves.clone() {
            if self.spend(1) && is_under(&to, &top) {
                places.push(self.place(&from, false));
            }
        }
        for place in places {
            self.note(Effect::Delete { place, whole });
        }
    }

    /// Whether this call has written a file where none was. On another machine, what was there is gone by now.
    fn has_made(&self, place: &Place) -> bool {
        self.files.contents.contains_key(&place.path)
            && place.role.is_none()
            && !place.path.contains(HOLE)
            && !is_pattern(&place.path)
            && (place.site != Site::Local || self.places.world.kind(&place.path).is_none())
    }

    fn names_something_of_value(&mut self, path: &str) -> bool {
        let place = self.place(path, false);
        if place.site != Site::Local || place.zone == Zone::Scratch || place.path.contains(HOLE) {
            return false;
        }
        let files = if is_pattern(path) { self.places.matches(&place.path) } else { vec![place.path] };
        let is_of_value = |file: &String| {
            !self.places.classify(file, false, Site::Local).is_named_as_generated()
                && self.places.world.kind(file).is_some()
        };
        files.iter().any(is_of_value)
    }
}
