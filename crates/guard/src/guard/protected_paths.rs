//! Applies the settings `guard.protectedPaths` and `guard.privatePaths`.

use super::Guard;
use crate::effect::Effect;
use crate::places::{Place, Site, is_under};
use crate::rules::altered_place;
use crate::wildcard::matches;

impl Guard<'_> {
    /// Whether the effect changes a protected path, or reads or changes a private one.
    pub(super) fn touches_protected(&self, effect: &Effect) -> bool {
        let takes_all = matches!(effect, Effect::Delete { whole: true, .. });
        match (effect, altered_place(effect)) {
            (Effect::Read(place) | Effect::ReadNames(place), _) => self.is_private(place),
            (Effect::BackUp { original, copy }, _) => {
                self.is_private(original)
                    || self.settings.protected_paths.iter().any(|path| self.covers(path, copy))
            }
            (_, Some(place)) => {
                let mut paths = self.settings.protected_paths.iter().chain(&self.settings.private_paths);
                paths.any(|path| self.covers(path, place) || takes_all && is_under(path, &place.path))
            }
            _ => false,
        }
    }

    pub(super) fn is_private(&self, place: &Place) -> bool {
        self.settings.private_paths.iter().any(|path| self.covers(path, place))
    }

    fn covers(&self, pattern: &str, place: &Place) -> bool {
        let pattern = self.world.real_path(pattern);
        place.site == Site::Local
            && (is_under(&place.path, &pattern)
                || matches(&pattern, &place.path)
                || matches(&place.path, &pattern))
    }
}
