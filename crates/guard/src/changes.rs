//! Lists what a call changes, so that a checkpoint can save it first. This never runs git.

use std::collections::BTreeSet;

use crate::analysis::EffectRecord;
use crate::effect::{Act, Effect};
use crate::places::{MAX_MATCHES, Place, Places, Site, Zone, is_under, parent};
use crate::value::HOLE;
use crate::verdict::{Changes, safe_excerpt};
use crate::wildcard::is_pattern;
use crate::world::MAX_LISTED;

const MAX_OUTSIDE_EFFECTS: usize = 20;
/// Expanding a wildcard means listing a folder. After this many, a wildcard stands for its whole folder.
const MAX_WILDCARDS_EXPANDED: usize = 200;

impl Changes {
    pub(crate) fn of(effects: &[EffectRecord], places: &Places) -> Self {
        let mut list = PathList { places, paths: BTreeSet::new(), has_unknown: false, wildcards: 0 };
        let mut outside_effects = Vec::new();
        for record in effects.iter().filter(|record| record.written_file.is_none()) {
            list.add_effect(record);
            if outside_effects.len() < MAX_OUTSIDE_EFFECTS
                && let Some(phrase) = outside_effect(record).map(|phrase| safe_excerpt(&phrase))
                && !outside_effects.contains(&phrase)
            {
                outside_effects.push(phrase);
            }
        }
        Self { paths: list.paths.into_iter().collect(), has_unknown_paths: list.has_unknown, outside_effects }
    }
}

struct PathList<'a> {
    places: &'a Places<'a>,
    paths: BTreeSet<String>,
    has_unknown: bool,
    wildcards: usize,
}

impl PathList<'_> {
    fn add_effect(&mut self, record: &EffectRecord) {
        match &record.effect {
            effect if let Some(place) = effect.changed_place() => self.add_place(place),
            Effect::MakeFolder(place) => self.add_place(place),
            Effect::Discard { folder, .. } if folder.site == Site::Local && !folder.path.contains(HOLE) => {
                let top = self.places.world.work_tree(&folder.path);
                self.add_place(&self.places.classify(
                    top.as_ref().unwrap_or(&folder.path),
                    true,
                    Site::Local,
                ));
            }
            Effect::Discard { folder, .. } => self.has_unknown |= folder.site == Site::Local,
            Effect::DeleteBranch { .. }
            | Effect::ChangeUnknownFiles
            | Effect::Act(Act::DeleteAfterFailedCd | Act::RewriteHistory | Act::UndoWidely) => {
                self.has_unknown |= record.site == Site::Local;
            }
            Effect::Exceed(_) | Effect::PartlyRead(_) => self.has_unknown = true,
            _ => {}
        }
    }

    fn add_place(&mut self, place: &Place) {
        let path = place.path.as_str();
        if place.site != Site::Local || is_under(path, "/dev") || is_under(path, "/proc") {
            return;
        } else if !path.starts_with('/') {
            self.has_unknown = true;
            return;
        }
        let is_temporary = place.zone == Zone::Scratch && !self.places.is_in_own_home(path);
        let world = self.places.world;
        let first_open = path.find([HOLE, '*', '?', '[']).filter(|_| world.kind(path).is_none());
        let Some(first_open) = first_open else { return self.add(path, is_temporary) };
        let folder = parent(&path[..=first_open]);
        let open_name = path[folder.len()..].trim_start_matches('/').split('/').next().unwrap_or_default();
        // A name that is completely unknown is how the model of `find` says "some files below this folder".
        if open_name.chars().all(|character| character == HOLE) || path.contains("**") {
            self.add_whole_folder(folder, is_temporary);
        } else if path.contains(HOLE) {
            self.has_unknown |= !is_temporary;
        } else {
            self.add_matches(path, folder, is_temporary);
        }
    }

    fn add_matches(&mut self, pattern: &str, folder: &str, is_temporary: bool) {
        let world = self.places.world;
        self.wildcards += 1;
        if self.wildcards > MAX_WILDCARDS_EXPANDED {
            return self.add_whole_folder(folder, is_temporary);
        }
        let matched = self.places.matches(pattern);
        // Brackets are also common in plain names, such as `app/[id]/page.tsx`.
        let may_be_plain = !pattern.contains(['*', '?']);
        let spans_folders = !may_be_plain && is_pattern(parent(pattern));
        let is_cut_short = matched.len() >= MAX_MATCHES
            || world.list(folder).len() >= MAX_LISTED
            || spans_folders && self.places.matches(parent(pattern)).len() >= MAX_MATCHES;
        if is_cut_short {
            self.add_whole_folder(folder, is_temporary);
        }
        for file in matched.iter().filter(|file| !is_cut_short && world.kind(file).is_some()) {
            self.add(file, is_temporary);
        }
        if may_be_plain {
            self.add(pattern, is_temporary);
        }
    }

    fn add_whole_folder(&mut self, folder: &str, is_temporary: bool) {
        // The root and the temporary folders hold other people's files, which we must not copy.
        if folder == "/" || self.places.is_temp_folder(folder) {
            self.has_unknown |= !is_temporary;
        } else {
            self.add(folder, is_temporary);
        }
    }

    /// Adds a path. A temporary file is added only if it existed before the session began.
    fn add(&mut self, path: &str, is_temporary: bool) {
        let is_older_than_session = || {
            self.places.world.facts(path).is_some_and(|facts| !self.places.is_newer_than_session(facts.made))
        };
        if !is_temporary || !self.places.is_temp_folder(path) && is_older_than_session() {
            self.paths.insert(path.to_owned());
        }
    }
}

/// Describes the effect, if restoring files would not undo it.
fn outside_effect(record: &EffectRecord) -> Option<String> {
    match &record.effect {
        Effect::Push { .. } | Effect::OpenPullRequest { .. } | Effect::ChangeOutside(_) => {
            Some(record.effect.to_string())
        }
        Effect::Write { place, .. }
        | Effect::Delete { place, .. }
        | Effect::Permit { place, .. }
        | Effect::MoveAway(place)
        | Effect::Rewrite(place)
        | Effect::Discard { folder: place, .. } => (place.site == Site::Remote
            && !is_under(&place.path, "/dev"))
        .then(|| "changes files on another machine".to_owned()),
        Effect::Act(
            Act::DestroyData
            | Act::DropLocalVolumes
            | Act::DestroyInfrastructure
            | Act::ApplyUnattended
            | Act::Custom(_)
            | Act::MakePublic
            | Act::ForcePush
            | Act::ForcePushShared
            | Act::ForcePushOverOthers
            | Act::WipeDisk
            | Act::GrantPrivilege
            | Act::DisableDefence
            | Act::ChangeSystem
            | Act::StopMachine
            | Act::Schedule,
        ) if record.site != Site::Throwaway => Some(record.effect.to_string()),
        _ => None,
    }
}
