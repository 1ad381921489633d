//! Changes the files. Each is replaced in one move, so a kill leaves it either old or new. Its new content is on
//! the disk before that move, so the same holds for a crash.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use ccaudit_sys::files;

use super::plan::{Action, OWNER_PERMISSIONS};
use crate::listing::{DATABASE_INDEX_SUFFIX, Listing};
use crate::objects::{Objects, hash_file};
use crate::scan::is_behind_link;
use crate::spelling::Spellings;
use crate::{FilePath, FileState, State, Store, staged_name};

/// Files are written in batches, and each batch is flushed at once. These limits bound the extra room on the disk.
const MAX_FILES_IN_BATCH: usize = 2_000;
const MAX_BYTES_IN_BATCH: u64 = 32 << 20;

/// The cause of each failure.
type Failures = BTreeMap<FilePath, String>;

/// `present` is how the paths stood a moment ago, with their contents saved.
pub(super) fn apply(store: &Store, actions: &[Action], present: &Listing) -> Failures {
    // Another undo may have got there first.
    let is_done = |action: &&Action| {
        present.state_of(&action.path).is_some_and(|state| state.is_same_as(&action.target))
    };
    let actions: Vec<&Action> = actions.iter().filter(|action| !is_done(action)).collect();
    let mut failures = BTreeMap::new();
    for action in &actions {
        // The user may have thought about the plan for a long time.
        let Some(state) = present.state_of(&action.path) else { continue };
        if !state.is_same_as(&action.present) {
            failures.insert(action.path.clone(), "it has changed since the plan was shown".to_owned());
        } else if let Some(reason) = state.left_out().filter(|_| action.present.saved().is_some()) {
            failures.insert(
                action.path.clone(),
                format!("what is there now could not be saved first ({reason})"),
            );
        }
    }
    run_phase(store, actions.iter(), &mut failures, make_folder_writable);
    run_phase(store, actions.iter().rev(), &mut failures, |action, place| {
        with_writable_folder(place, || remove_obstacle(action, place))
    });
    let mut rest = &actions[..];
    while !rest.is_empty() {
        let (batch, later) = rest.split_at(batch_length(rest));
        restore_batch(store, batch, &mut failures);
        rest = later;
    }
    run_phase(store, actions.iter().rev(), &mut failures, |action, place| match action.target {
        State::Folder { mode } => files::set_mode(place, mode),
        _ => Ok(()),
    });
    let folders: BTreeSet<PathBuf> = actions
        .iter()
        .filter_map(|action| Some(action.path.within(&store.project).parent()?.to_owned()))
        .collect();
    // A folder that is gone or unreadable cannot be flushed.
    let folders: Vec<PathBuf> = folders.into_iter().filter(|folder| folder.read_dir().is_ok()).collect();
    let _ = files::sync_anywhere(&folders);
    failures
}

/// Does `work` for each action that has not failed yet.
fn run_phase<'a>(
    store: &Store,
    actions: impl Iterator<Item = &'a &'a Action>,
    failures: &mut Failures,
    work: impl Fn(&Action, &Path) -> io::Result<()>,
) {
    for action in actions {
        if !failures.contains_key(&action.path)
            && let Err(error) = work(action, &action.path.within(&store.project))
        {
            failures.insert(action.path.clone(), error.to_string());
        }
    }
}

/// How many of the first actions make a batch. It is at least one.
fn batch_length(actions: &[&Action]) -> usize {
    let mut bytes = 0_u64;
    let fitting = actions.iter().take(MAX_FILES_IN_BATCH).take_while(|action| {
        bytes = bytes.saturating_add(file_to_copy(action).map_or(0, |file| file.bytes));
        bytes <= MAX_BYTES_IN_BATCH
    });
    fitting.count().max(1)
}

/// `None` unless the action gives a file new content.
fn file_to_copy(action: &Action) -> Option<&FileState> {
    match (&action.present, &action.target) {
        (State::File(present), State::File(target)) if present.has_content_of(target) => None,
        (_, State::File(target)) => Some(target),
        _ => None,
    }
}

fn restore_batch(store: &Store, batch: &[&Action], failures: &mut Failures) {
    let staged = |action: &Action| staged_name::beside(&action.path.within(&store.project));
    run_phase(store, batch.iter(), failures, |action, place| {
        with_writable_folder(place, || restore_or_stage(store, action, place))
    });
    let is_staged = |action: &&Action| file_to_copy(action).is_some() && !failures.contains_key(&action.path);
    let copies: Vec<&Action> = batch.iter().copied().filter(is_staged).collect();
    let is_synced =
        files::sync_anywhere(&copies.iter().map(|action| staged(action)).collect::<Vec<_>>()).is_ok();
    run_phase(store, copies.iter(), failures, |action, place| {
        let staged = staged(action);
        // After an error, each file is flushed alone, so that only the affected ones fail.
        let result = if is_synced { Ok(()) } else { files::sync(&staged) }
            .and_then(|()| file_to_copy(action).map_or(Ok(()), |file| files::set_mode(&staged, file.mode)))
            .and_then(|()| require_own_place(store, action, place))
            .and_then(|()| with_writable_folder(place, || rename(&staged, place)));
        if result.is_err() {
            let _ = with_writable_folder(place, || std::fs::remove_file(&staged));
        }
        result.and_then(|()| with_writable_folder(place, || remove_database_index(place)))
    });
}

/// Undo needs to write inside a folder whatever its mode is. The last phase sets the final mode.
fn make_folder_writable(action: &Action, place: &Path) -> io::Result<()> {
    match action.present {
        State::Folder { mode } if mode & OWNER_PERMISSIONS != OWNER_PERMISSIONS => {
            files::set_mode(place, mode | OWNER_PERMISSIONS)
        }
        _ => Ok(()),
    }
}

/// A command can write to a file in a read-only folder, but undo must put a new file there. If `work` is refused, it
/// gets a second try, for which the folder is writable.
fn with_writable_folder(place: &Path, work: impl Fn() -> io::Result<()>) -> io::Result<()> {
    let refusal = match work() {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => error,
        other => return other,
    };
    let folder = place.with_file_name("");
    let mode = folder.metadata().ok().map(|metadata| files::mode_of(&metadata));
    let Some(mode) = mode.filter(|mode| mode & OWNER_PERMISSIONS != OWNER_PERMISSIONS) else {
        return Err(refusal);
    };
    if files::set_mode(&folder, mode | OWNER_PERMISSIONS).is_err() {
        return Err(refusal);
    }
    let result = work();
    files::set_mode(&folder, mode).and(result)
}

fn remove_obstacle(action: &Action, place: &Path) -> io::Result<()> {
    match (&action.present, &action.target) {
        (State::Folder { .. }, State::Folder { .. }) | (State::Absent, _) => Ok(()),
        (State::Folder { .. }, _) => {
            require_real_folders(place)?;
            for item in
                fs_err::read_dir(place)?.flatten().filter(|item| staged_name::matches(&item.file_name()))
            {
                files::remove_if_present(&item.path())?;
            }
            fs_err::remove_dir(place)
        }
        (_, State::Absent | State::Folder { .. }) => {
            require_real_folders(place)?;
            files::despite_read_only(place, || fs_err::remove_file(place))?;
            remove_database_index(place)
        }
        _ => Ok(()),
    }
}

/// Restores a folder, a link or a file's mode. A file's content is only written beside it, for [`restore_batch`].
fn restore_or_stage(store: &Store, action: &Action, place: &Path) -> io::Result<()> {
    if action.target == State::Absent {
        return Ok(());
    }
    require_own_place(store, action, place)?;
    let staged = staged_name::beside(place);
    let stage = |write: &dyn Fn() -> io::Result<()>| {
        fs_err::create_dir_all(place.with_file_name(""))?;
        files::remove_if_present(&staged)?;
        write().inspect_err(|_| _ = std::fs::remove_file(&staged))
    };
    match (file_to_copy(action), &action.target) {
        (Some(file), _) => stage(&|| copy_out(store, file, &staged)),
        (None, State::File(file)) => files::set_mode(place, file.mode),
        (None, State::Link(target)) => {
            stage(&|| files::make_link(&target.to_path(), &staged).and_then(|()| rename(&staged, place)))
        }
        (None, _) => fs_err::create_dir_all(place),
    }
}

fn rename(staged: &Path, place: &Path) -> io::Result<()> {
    files::despite_read_only(place, || fs_err::rename(staged, place))
}

fn copy_out(store: &Store, file: &FileState, staged: &Path) -> io::Result<()> {
    let (id, _) = State::File(*file).saved().ok_or_else(|| io::Error::other("it was never saved"))?;
    std::fs::copy(Objects::file(&store.dir, id), staged)?;
    if hash_file(staged, store.object_format())? != id {
        return Err(io::Error::other("its saved copy is damaged"));
    }
    // On Windows and macOS a copy keeps the old time, and a build would then take the file as unchanged.
    files::set_modified(staged, std::time::SystemTime::now())
}

/// Refuses a path that would lead to some other file.
fn require_own_place(store: &Store, action: &Action, place: &Path) -> io::Result<()> {
    if action.present == State::Absent
        && let Some(other) = Spellings::default().other_than(place, &store.project)
    {
        return Err(io::Error::other(format!("on this disk it would replace `{}`", other.display())));
    }
    require_real_folders(place)
}

/// A link that has taken a folder's place would lead the write somewhere else.
fn require_real_folders(place: &Path) -> io::Result<()> {
    if is_behind_link(place) {
        Err(io::Error::other("a folder on the way to it is now a link"))
    } else {
        Ok(())
    }
}

/// SQLite's index describes the log that has just gone or been replaced.
fn remove_database_index(place: &Path) -> io::Result<()> {
    let path = FilePath::verbatim(place);
    match path.without_suffix("-wal") {
        Some(database) => files::remove_if_present(&database.with_suffix(DATABASE_INDEX_SUFFIX).to_path()),
        None => Ok(()),
    }
}
