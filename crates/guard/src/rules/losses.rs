//! Whether something would be lost for good. Only here does the guard ask git.

use super::Context;
use crate::effect::{Change, Loss};
use crate::places::{Place, Site, Zone, is_disposable, is_under, parent};
use crate::value::{HOLE, Value};
use crate::world::{FileKind, Status};

impl Context<'_> {
    pub(super) fn discards_work(&self, folder: &Place, paths: &[String], loss: Loss) -> bool {
        if matches!(folder.zone, Zone::Scratch | Zone::Unknown)
            || !paths.is_empty() && paths.iter().all(|path| is_disposable(path))
        {
            return false;
        }
        match (folder.site == Site::Local)
            .then(|| self.world.uncommitted(&folder.path, paths, loss.ignored))
            .flatten()
        {
            Some(changes) => changes.iter().any(|change| match change.status {
                Status::Edited => loss.edits,
                Status::Untracked => loss.untracked && !is_disposable(&change.path),
                Status::Ignored => loss.ignored && !is_disposable(&change.path),
            }),
            // Where git cannot say, only a sweep of a whole tree is worth a question.
            None => folder.site != Site::Throwaway && paths.iter().all(|path| path == "."),
        }
    }

    /// A folder that git knows nothing of is most often the agent's own, so it takes tracked work to ask.
    pub(super) fn deletes_work(&self, place: &Place, whole: bool) -> bool {
        if place.zone != Zone::Project || is_disposable(&place.path) {
            return false;
        }
        let (folder, pathspec) = match place.path.find([HOLE, '*']) {
            Some(_) if place.path.ends_with(HOLE) => return false,
            Some(start) => (parent(&place.path[..=start]), place.path.replace("\0/", "*").replace(HOLE, "*")),
            None if whole && self.world.kind(&place.path) == Some(FileKind::Folder) => {
                (parent(&place.path), place.path.clone())
            }
            None => return false,
        };
        let changes = self.world.uncommitted(folder, &[pathspec], false).unwrap_or_default();
        let is_new_folder = |path: &str| path.ends_with('/') && is_under(&place.path, path);
        changes.iter().any(|change| match change.status {
            Status::Edited => true,
            _ => {
                whole
                    && !place.path.contains([HOLE, '*'])
                    && !is_new_folder(&change.path)
                    && !is_disposable(&change.path)
            }
        })
    }

    /// Emptying a file, or pointing `>` at it, as opposed to saving a new version.
    pub(super) fn clobbers(&self, place: &Place, change: Change, content: &Value) -> bool {
        let is_careless = change == Change::Redirect || change == Change::Replace && content.text.is_empty();
        is_careless && !is_disposable(&place.path) && self.exists(place)
    }

    pub(super) fn exists(&self, place: &Place) -> bool {
        place.site == Site::Local && self.world.kind(&place.path).is_some()
    }

    pub(super) fn holds_secret(&self, place: &Place) -> bool {
        self.world.read(&place.path).is_some_and(|text| !ccaudit_secrets::find(text.as_bytes()).is_empty())
    }

    /// Whether the file holds a secret that `content` would replace with our marker.
    pub(super) fn masks_secret(&self, place: &Place, content: &str) -> bool {
        let markers = |text: &str| text.matches(ccaudit_secrets::MARKER_START).count();
        let Some(old) = (markers(content) > 0).then(|| self.world.read(&place.path)).flatten() else {
            return false;
        };
        let is_lost = |secret: &ccaudit_secrets::Secret| !content.contains(&old[secret.range.clone()]);
        markers(content) > markers(&old) && ccaudit_secrets::find(old.as_bytes()).iter().any(is_lost)
    }
}
