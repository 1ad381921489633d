//! Lists the files that a whole session changed, for its review.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ccaudit_agent::Operation;
use ccaudit_audit::file_roles::Role;
use ccaudit_checkpoint::Turn;
use ccaudit_config::Problems;
use ccaudit_git::WorkTree;
use ccaudit_trail::entry::FileChange;
use ccaudit_trail::review::Session;
use serde::{Deserialize, Serialize};

use super::changes::{self, ChangedFile};
use crate::guard_setup::GuardSetup;
use crate::{checkpoint_setup, settings};

const LINE_COUNT_TIMEOUT: Duration = Duration::from_secs(10);
/// A turn's checkpoint may begin this long before the trail has its first entry.
const START_MARGIN: Duration = Duration::from_mins(1);

/// One changed file in a review.
#[derive(Serialize, Deserialize)]
pub(crate) struct File {
    /// Its path starts at the project, unless it lies outside.
    #[serde(flatten)]
    pub(crate) change: FileChange,
    pub(crate) role: Option<Role>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) diff: Option<String>,
}

/// The changed files, from the best source that there still is.
pub(super) struct SessionFiles {
    list: Vec<FileChange>,
    pub(super) unlisted: usize,
    /// The contents, for a diff. These files may differ from those in `list`.
    versions: Vec<ChangedFile>,
    pub(super) are_saved: bool,
    pub(super) note: Option<&'static str>,
}

impl SessionFiles {
    pub(super) fn find(
        session: &Session,
        git: Option<&WorkTree>,
        since: SystemTime,
        with_diff: bool,
    ) -> Self {
        let recorded = &session.files;
        if let Some(versions) = saved_versions(session, since) {
            let list = changes::with_line_counts(&versions, LINE_COUNT_TIMEOUT);
            return Self { list, unlisted: 0, versions, are_saved: true, note: None };
        }
        let needs_git = if recorded.has_lists() { with_diff } else { session.has_worked() };
        let from_git = git
            .filter(|_| needs_git)
            .and_then(|git| changes::from_git(git, session.place.commit.clone(), since));
        let list = match from_git.as_ref().filter(|_| !recorded.has_lists()) {
            Some(versions) => {
                recorded.with_files_named_by_tools(changes::with_line_counts(versions, LINE_COUNT_TIMEOUT))
            }
            None => recorded.changes(),
        };
        let note = match from_git {
            _ if !needs_git => None,
            Some(_) => Some(
                "No checkpoint covers this session, so its changes come from git as it is now, and may hold others' work.",
            ),
            None if recorded.has_lists() => {
                Some("No checkpoint covers this session, and git cannot show its changes.")
            }
            None => Some(
                "No checkpoint covers this session and git cannot help, so files that commands changed are missing.",
            ),
        };
        Self {
            list,
            unlisted: recorded.unlisted(),
            versions: from_git.unwrap_or_default(),
            are_saved: false,
            note,
        }
    }

    /// The list for the review. Tests, checks and baselines come first, so that a long list cannot hide them.
    pub(super) fn files(&self, project: &Path, with_diff: bool) -> Vec<File> {
        let guard = LazyCell::new(|| GuardSetup::new(project, project));
        let versions: HashMap<_, _> =
            self.versions.iter().map(|file| (file.path.to_string_lossy(), file)).collect();
        let diff = |path: &str| match versions.get(path) {
            Some(file) => {
                file.diff(guard.guard().refusal_for_judge(&[Operation::Read(path.to_owned())]).is_some())
            }
            None => "[not shown: its changes are not saved]\n".to_owned(),
        };
        let mut files = Vec::new();
        for change in &self.list {
            let inside = Path::new(&change.path)
                .strip_prefix(project)
                .map(|path| ccaudit_git::slashed(path).to_string());
            files.push(File {
                role: inside.as_deref().ok().and_then(Role::of),
                diff: with_diff.then(|| diff(&change.path)),
                change: FileChange { path: inside.unwrap_or_else(|_| change.path.clone()), ..change.clone() },
            });
        }
        files.sort_by_cached_key(|file| (file.role.is_none(), file.role, PathBuf::from(&file.change.path)));
        files
    }
}

/// `None` unless the checkpoints still hold every turn of the session.
fn saved_versions(session: &Session, since: SystemTime) -> Option<Vec<ChangedFile>> {
    let store = checkpoint_setup::store_for(Path::new(&session.place.directory))?;
    if !session.is_turn_closed() {
        let _ = store.catch_up(&settings::load(None, &mut Problems::default()));
    }
    // The positions of turns only grow, and none is before its turn's start.
    let recent =
        store.turns().ok()?.rev().take_while(|turn| SystemTime::from(turn.position) + START_MARGIN >= since);
    let turns: Vec<Turn> = recent.filter(|turn| turn.session.as_ref() == Some(&session.id)).collect();
    let is_whole = !turns.is_empty()
        && turns.iter().all(|turn| !turn.is_damaged)
        && session.files.checkpoints().all(|id| turns.iter().any(|turn| turn.id == id));
    is_whole.then(|| changes::from_checkpoints(&store, &turns))
}
