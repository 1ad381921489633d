//! Deleting files. Nothing is lost if the same call created the file.

use super::Analysis;
use crate::effect::{Act, Effect, Loss};
use crate::places::{Place, Site, Zone, file_name, is_under, normalize, parent};
use crate::value::{GitOutput, HOLE, HOLE_TEXT, Value};
use crate::wildcard::is_pattern;

impl Analysis<'_> {
    pub(crate) fn delete(&mut self, path: &Value, recursive: bool) {
        if path.is_unknown()
            && let Some(loss) = path.taint.git_output.and_then(loss_from_deleting)
        {
            let folder = self.place(".", true);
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
        } else if normalize(&self.absolute(target)) == HOLE_TEXT
            && !path.is_unknown()
            && recursive
            && !path.text.ends_with("**")
            && !self.part.contains(":?")
        {
            self.note(Effect::Act(Act::EmptyUnknownFolder));
        }
        if self.state.has_failed_cd && !target.starts_with(['/', HOLE]) {
            // The path is an accident of the failed `cd`, so report the `cd`, which is the thing to fix.
            if self.matches_valuable_file(target) {
                self.note(Effect::Act(Act::DeleteAfterFailedCd));
            }
            return;
        }
        let mut places = self.all_places(target, target != path.text);
        let top = places[0].path.clone();
        self.spend(self.files.new_folders.len() * places.len());
        places.retain(|place| !self.files.new_folders.iter().any(|folder| is_under(&place.path, folder)));
        places.retain(|place| !self.has_created(place));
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
    fn has_created(&self, place: &Place) -> bool {
        self.files.contents.contains_key(&place.path)
            && place.role.is_none()
            && !place.path.contains(HOLE)
            && !is_pattern(&place.path)
            && (place.site != Site::Local || self.places.world.kind(&place.path).is_none())
    }

    /// Whether `path` matches an existing file on this machine that is neither temporary nor generated.
    fn matches_valuable_file(&mut self, path: &str) -> bool {
        let place = self.place(path, false);
        if place.site != Site::Local || place.zone == Zone::Scratch || place.path.contains(HOLE) {
            return false;
        }
        let files = if is_pattern(path) { self.places.matches(&place.path) } else { vec![place.path] };
        let is_valuable = |file: &String| {
            !self.places.classify(file, false, Site::Local).is_named_as_generated()
                && self.places.world.kind(file).is_some()
        };
        files.iter().any(is_valuable)
    }
}

/// The work that is lost by deleting the files that git has listed, as in `rm $(git ls-files -o)`.
fn loss_from_deleting(files: GitOutput) -> Option<Loss> {
    let (edits, untracked) = match files {
        GitOutput::EditedFiles => (true, false),
        GitOutput::UntrackedFiles => (false, true),
        GitOutput::ChangedFiles => (true, true),
        GitOutput::MergedBranches | GitOutput::Patch => return None,
    };
    Some(Loss { edits, untracked, ignored: false })
}
