//! Finds files that look new but were moved from a place that is not saved, as by `mv dist dist.old`. Undo cannot put
//! the original back, so removing such a file would remove the only copy.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, SystemTime};

use ccaudit_sys::files;

use crate::history::net_changes;
use crate::{ContentId, FilePath, Moment, State, Turn};

/// A file's times come from a clock that lags ours.
const CLOCK_LAG: Duration = Duration::from_millis(20);

pub(super) struct MovedIn {
    /// A file that is older than this was not made by the turns.
    before_turns: Moment,
    /// What the changed paths held before the turns. A file with such a content was moved from a place that is saved.
    earlier_contents: HashSet<ContentId>,
    earlier_link_targets: HashSet<FilePath>,
}

impl MovedIn {
    pub(super) fn new(turns: &[Turn]) -> Self {
        // A start in the future comes from a wrong clock, and says nothing about any file.
        let start = turns.iter().map(|turn| turn.started).min().filter(|start| *start <= Moment::now());
        let (mut earlier_contents, mut earlier_link_targets) = (HashSet::new(), HashSet::new());
        for change in net_changes(turns.iter().flat_map(|turn| &turn.steps)) {
            earlier_contents.extend(change.before.saved().map(|(id, _)| id));
            if let State::Link(target) = change.before {
                earlier_link_targets.insert(target);
            }
        }
        Self {
            before_turns: start.unwrap_or_default().minus(CLOCK_LAG),
            earlier_contents,
            earlier_link_targets,
        }
    }

    /// Whether the file at `place`, which looks new, existed before the turns in a place that undo does not restore.
    pub(super) fn is_only_copy(&self, place: &Path, present: &State) -> bool {
        let has_saved_origin = match present {
            State::File(_) => present.saved().is_none_or(|(id, _)| self.earlier_contents.contains(&id)),
            State::Link(target) => self.earlier_link_targets.contains(target),
            _ => return false,
        };
        if has_saved_origin {
            return false;
        }
        let Ok(metadata) = place.symlink_metadata() else { return false };
        // A copy may keep the time of modification, but only a move or a hard link keeps the time of creation too.
        let is_old =
            |time: Option<SystemTime>| time.is_some_and(|time| Moment::from(time) < self.before_turns);
        is_old(files::true_creation_time(&metadata))
            && is_old(metadata.modified().ok())
            && !files::has_hard_links(&metadata)
    }
}
