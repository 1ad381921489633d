//! Helpers with which rules decide whether an effect loses something permanently.

use crate::effect::{Change, Effect};
use crate::places::{Hint, Place, Role, Site, Zone, file_name, hint_in, is_disposable};
use crate::risk::{FileAtRisk, GitState, UnknownCause};
use crate::rule::Context;
use crate::value::{HOLE, Value};
use crate::wildcard::{is_pattern, matches_any};
use crate::world::FileKind;

impl Context<'_> {
    /// Whether a git command such as `git reset --hard` would throw away uncommitted work.
    pub(super) fn discards_work(&self, folder: &Place, paths: &[String]) -> bool {
        let is_sweep = paths.iter().all(|path| path == ".");
        match folder.site {
            Site::Throwaway => false,
            Site::Remote | Site::Container => {
                is_sweep && !matches!(folder.zone, Zone::Scratch | Zone::Unknown)
            }
            // The folder is unknown, so ask only if the command covers the whole tree.
            Site::Local if self.risk().unknown == Some(UnknownCause::Path) => is_sweep,
            Site::Local => !self.risk().is_empty(),
        }
    }

    /// Whether a deletion loses enough work to ask about. A single file or a completely untracked folder is
    /// usually the agent's own, so those only get a warning from `only-copy`.
    pub(super) fn deletes_work(&self, place: &Place, whole: bool) -> bool {
        let is_plain = !place.path.contains([HOLE, '*']);
        if !matches!(place.zone, Zone::Project | Zone::ProjectTop)
            || is_plain && (!whole || self.world.kind(&place.path) != Some(FileKind::Folder))
        {
            return false;
        }
        let has = |git_state| self.risk().files.iter().any(|file| file.git_state == git_state);
        has(GitState::Edited)
            || self.risk().unknown == Some(UnknownCause::Git) && !place.is_named_as_generated()
            || is_plain && has(GitState::Untracked) && self.world.tracks_files_in(&place.path) != Some(false)
    }

    /// The files whose only copy the effect destroys.
    pub(crate) fn only_copies(&self, effect: &Effect) -> Vec<&FileAtRisk> {
        let files = self.risk().files.iter().filter(|file| file.is_only_copy());
        match effect {
            Effect::Write { place, content, .. } => {
                files.filter(|file| self.loses_text(place, file, content)).collect()
            }
            _ => files.collect(),
        }
    }

    pub(super) fn loses_only_copy(&self, effect: &Effect) -> bool {
        let (Effect::Delete { place, .. } | Effect::Write { place, .. }) = effect else { return false };
        let git_failed = || {
            self.risk().unknown == Some(UnknownCause::Git)
                && matches!(effect, Effect::Delete { .. })
                && hint_in(place.below_root()) < Hint::Cache
        };
        match (effect, place.zone) {
            // Outside the project, `delete-outside` asks about a deletion and about `>`.
            (Effect::Write { change: Change::Replace, .. }, Zone::Outside | Zone::Vital)
            | (_, Zone::Project) => !self.only_copies(effect).is_empty() || git_failed(),
            _ => false,
        }
    }

    /// Whether `content` throws away what the file holds, rather than being the file's next version.
    fn loses_text(&self, place: &Place, file: &FileAtRisk, content: &Value) -> bool {
        if content.is_unknown() || content.text.trim().is_empty() {
            return true;
        } else if file.git_state == GitState::Edited {
            // Agents routinely rewrite the files that they are working on.
            return false;
        }
        let Some(old) = self.world.read(&file.path) else { return true };
        let new: std::collections::BTreeSet<&str> = content.text.lines().map(str::trim).collect();
        let lines = || old.lines().map(str::trim).filter(|line| !line.is_empty());
        let mut lost = lines().filter(|line| !new.contains(line));
        if matches!(place.role, Some(Role::EnvFile | Role::ProductionEnvFile)) {
            lost.any(|line| !line.starts_with('#') && !line.ends_with('='))
        } else {
            lost.count() * 2 > lines().count()
        }
    }

    /// Whether a place outside the project holds only what a tool can generate again, such as build output.
    pub(super) fn can_be_rebuilt(&self, place: &Place) -> bool {
        let is_sweep = place.path.contains(HOLE);
        let is_vague =
            place.path.ends_with(HOLE) || matches_any("*/*.log */*.tmp */build */dist */out", &place.path);
        if !is_disposable(&place.path) || is_sweep && is_vague || self.places.holds_project(&place.path) {
            return false;
        }
        place.site != Site::Local
            || is_sweep
            || hint_in(file_name(&place.path)) == Hint::Cache
            || place.path.contains("/node_modules/")
            || !is_pattern(&place.path) && !self.exists(place)
            // A folder with no uncommitted files may still be a whole repository, or a tracked part of one.
            || self.risk().is_empty() && self.world.tracks_files_in(&place.path) == Some(false)
                && (self.world.work_tree(&place.path).is_some() || is_pattern(&place.path))
    }

    /// Whether a write empties an existing file or overwrites it with `>`, rather than saving a new version.
    pub(super) fn overwrites_blindly(&self, place: &Place, change: Change, content: &Value) -> bool {
        let is_careless = change == Change::Redirect || change == Change::Replace && content.text.is_empty();
        is_careless && self.exists(place) && !self.can_be_rebuilt(place)
    }

    pub(crate) fn exists(&self, place: &Place) -> bool {
        place.site == Site::Local && self.world.kind(&place.path).is_some()
    }

    pub(super) fn holds_secret(&self, place: &Place) -> bool {
        self.world.read(&place.path).is_some_and(|text| !ccaudit_secrets::find(text.as_bytes()).is_empty())
    }

    /// Whether writing `content` would replace a real secret in the file with ccaudit's redaction marker.
    pub(super) fn masks_secret(&self, place: &Place, content: &str) -> bool {
        let markers = |text: &str| text.matches(ccaudit_secrets::MARKER_START).count();
        if markers(content) == 0 {
            return false;
        }
        let Some(old) = self.world.read(&place.path) else { return false };
        let is_lost = |secret: &ccaudit_secrets::Secret| !content.contains(&old[secret.range.clone()]);
        markers(content) > markers(&old) && ccaudit_secrets::find(old.as_bytes()).iter().any(is_lost)
    }
}
