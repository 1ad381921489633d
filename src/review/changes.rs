//! The files that a turn or a session changed, from the checkpoints or else from git.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use bstr::ByteSlice;
use ccaudit_checkpoint::{State, Store, Turn, net_changes};
use ccaudit_git::{Base, Tree, WorkTree, read_text};
use ccaudit_sys::Stamp;
use ccaudit_trail::entry::{ChangeKind, FileChange};
use similar::{ChangeTag, TextDiff};

use crate::environment;

const MAX_FILE_BYTES: u64 = 1 << 20;
/// Further files are listed without their lines.
const MAX_FILES_READ: usize = 500;
const MAX_BYTES_READ: u64 = 64 << 20;
const DIFF_TIMEOUT: Duration = Duration::from_millis(200);
/// A file system's clock lags behind the real one by up to this much.
const CLOCK_LAG: Duration = Duration::from_millis(10);

/// One changed file. Its texts are not redacted, so they must not leave this module unchanged.
pub(super) struct ChangedFile {
    pub(super) path: PathBuf,
    change: ChangeKind,
    /// The text before and after. `None` if either is binary, too large or missing.
    texts: Option<(String, String)>,
}

pub(super) fn from_checkpoints(store: &Store, turns: &[Turn]) -> Vec<ChangedFile> {
    let is_file = |state: &State| matches!(state, State::File(_) | State::Link(_));
    let size = |state: &State| if let State::File(file) = state { file.bytes } else { 0 };
    let mut changes = net_changes(turns.iter().flat_map(|turn| &turn.steps));
    changes.retain(|change| is_file(&change.before) || is_file(&change.after));

    let (mut states, mut room) = (Vec::new(), MAX_BYTES_READ);
    let mut is_read = vec![false; changes.len()];
    for (change, is_read) in changes.iter().zip(&mut is_read).take(MAX_FILES_READ) {
        let sizes = [size(&change.before), size(&change.after)];
        *is_read = sizes.iter().all(|size| *size <= MAX_FILE_BYTES.min(room));
        if *is_read {
            room = room.saturating_sub(sizes.iter().sum());
            states.extend([&change.before, &change.after]);
        }
    }
    let as_text = |bytes: Vec<u8>| (!bytes.contains(&0)).then(|| bytes.to_str_lossy().into_owned());
    let mut texts = store.read_all(&states).into_iter().map(|bytes| as_text(bytes?));
    let mut found = Vec::new();
    for (change, is_read) in changes.iter().zip(is_read) {
        found.push(ChangedFile {
            path: change.path.within(&store.project),
            change: kind(is_file(&change.before), is_file(&change.after)),
            texts: if is_read { texts.next().flatten().zip(texts.next().flatten()) } else { None },
        });
    }
    found
}

/// The files that differ from `commit` now and have been touched since then. Git cannot tell who did that.
pub(super) fn from_git(
    git: &WorkTree,
    commit: Option<String>,
    since: SystemTime,
) -> Option<Vec<ChangedFile>> {
    let tree = Tree::new(&git.top, environment::cache_dir().as_deref());
    let changes = tree.changes(Base::at(commit)).inspect_err(|error| log::debug!("{error}")).ok()?;
    let place = |change: &ccaudit_git::Change| tree.top.join(change.path.to_path_lossy());
    let touched: Vec<_> =
        changes.files.iter().filter(|change| is_touched_since(&place(change), since - CLOCK_LAG)).collect();
    let mut earlier = changes.earlier_texts(&tree, &touched[..touched.len().min(MAX_FILES_READ)]);
    let (mut found, mut room) = (Vec::new(), MAX_BYTES_READ as usize);
    for change in touched.iter().copied() {
        let path = place(change);
        let now = || if change.is_deleted { Some(String::new()) } else { read_text(&path) };
        let before = if room > 0 { earlier.next().flatten() } else { None };
        let texts = before.and_then(|before| Some((before, now()?)));
        room = room.saturating_sub(texts.as_ref().map_or(0, |(before, after)| before.len() + after.len()));
        found.push(ChangedFile { change: kind(change.before.is_some(), !change.is_deleted), path, texts });
    }
    Some(found)
}

/// Whether the file has changed since `time`. For a deleted file, its folder's time is used.
pub(super) fn is_touched_since(place: &Path, time: SystemTime) -> bool {
    let metadata = place.ancestors().find_map(|path| path.symlink_metadata().ok());
    metadata.is_none_or(|metadata| Stamp::of(&metadata).touched >= time)
}

fn kind(was_there: bool, is_there: bool) -> ChangeKind {
    match (was_there, is_there) {
        (false, _) => ChangeKind::Created,
        (true, true) => ChangeKind::Modified,
        (true, false) => ChangeKind::Deleted,
    }
}

/// Counts each file's added and removed lines. Files that are not reached within `timeout` get no counts.
pub(super) fn with_line_counts(files: &[ChangedFile], timeout: Duration) -> Vec<FileChange> {
    let deadline = Instant::now() + timeout;
    let count = |file: &ChangedFile| {
        let texts = file.texts.as_ref().filter(|_| Instant::now() < deadline);
        let diff = texts
            .map(|(before, after)| TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(before, after));
        let lines = |tag| Some(diff.as_ref()?.iter_all_changes().filter(|line| line.tag() == tag).count());
        FileChange {
            path: file.path.to_string_lossy().into_owned(),
            change: file.change,
            added: lines(ChangeTag::Insert),
            removed: lines(ChangeTag::Delete),
        }
    };
    files.iter().map(count).collect()
}

impl ChangedFile {
    /// The hunks of a unified diff, redacted, or else why there are none. `is_credential_file` hides all of it.
    pub(super) fn diff(&self, is_credential_file: bool) -> String {
        let (mut before, mut after) = match &self.texts {
            _ if is_credential_file => return "[not shown: it may hold credentials]\n".to_owned(),
            None => return "[not shown: it is binary, too large, or no longer saved]\n".to_owned(),
            Some(texts) => texts.clone(),
        };
        // Redaction comes first, since a hunk could show a part of a key that would not be recognised.
        ccaudit_secrets::redact_in_place(&mut before);
        ccaudit_secrets::redact_in_place(&mut after);
        if before == after && self.change == ChangeKind::Modified {
            return "[only its mode or a redacted secret changed]\n".to_owned();
        }
        TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(&before, &after).unified_diff().to_string()
    }
}
