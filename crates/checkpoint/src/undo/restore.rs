//! Changes the files. Each is replaced in one move, so a kill leaves it either old or new.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use ccaudit_sys::files;

use super::plan::{Action, OWNER_PERMISSIONS};
use crate::listing::{DATABASE_INDEX_SUFFIX, Listing};
use crate::objects::{Objects, hash_file};
use crate::scan::{STAGED_NAME, is_behind_link};
use crate::spelling::Spellings;
use crate::{FilePath, FileState, State, Store};

/// `present` is how the paths stood a moment ago, with their contents saved. Returns the cause of each failure.
pub(super) fn apply(store: &Store, actions: &[Action], present: &Listing) -> BTreeMap<FilePath, String> {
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
    let mut run_phase = |actions: &mut dyn Iterator<Item = &Action>,
                         work: &dyn Fn(&Action, &Path) -> io::Result<()>| {
        for action in actions {
            if !failures.contains_key(&action.path)
                && let Err(error) = work(action, &action.path.within(&store.project))
            {
                failures.insert(action.path.clone(), error.to_string());
            }
        }
    };
    run_phase(&mut actions.iter().copied(), &make_folder_writable);
    run_phase(&mut actions.iter().copied().rev(), &|action, place| {
        with_writable_folder(place, || remove_obstacle(action, place))
    });
    run_phase(&mut actions.iter().copied(), &|action, place| {
        with_writable_folder(place, || restore(store, action, place))
    });
    run_phase(&mut actions.iter().copied().rev(), &|action, place| match action.target {
        State::Folder { mode } => files::set_mode(place, mode),
        _ => Ok(()),
    });
    let folders: BTreeSet<PathBuf> = actions
        .iter()
        .filter_map(|action| Some(action.path.within(&store.project).parent()?.to_owned()))
        .collect();
    for folder in folders {
        let _ = files::sync(&folder);
    }
    failures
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
            files::remove_if_present(&place.join(STAGED_NAME))?;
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

fn restore(store: &Store, action: &Action, place: &Path) -> io::Result<()> {
    if action.target == State::Absent {
        return Ok(());
    }
    if action.present == State::Absent
        && let Some(other) = Spellings::default().other_than(place, &store.project)
    {
        return Err(io::Error::other(format!("on this disk it would replace `{}`", other.display())));
    }
    require_real_folders(place)?;
    let staged = place.with_file_name(STAGED_NAME);
    let replace = |write: &dyn Fn() -> io::Result<()>| {
        fs_err::create_dir_all(place.with_file_name(""))?;
        files::remove_if_present(&staged)?;
        let result =
            write().and_then(|()| files::despite_read_only(place, || fs_err::rename(&staged, place)));
        if result.is_err() {
            let _ = std::fs::remove_file(&staged);
        }
        result
    };
    match (&action.present, &action.target) {
        (State::File(present), State::File(target)) if present.has_content_of(target) => {
            files::set_mode(place, target.mode)
        }
        (_, State::File(file)) => {
            replace(&|| copy_out(store, file, &staged))?;
            remove_database_index(place)
        }
        (_, State::Link(target)) => replace(&|| files::make_link(&target.to_path(), &staged)),
        _ => fs_err::create_dir_all(place),
    }
}

fn copy_out(store: &Store, file: &FileState, staged: &Path) -> io::Result<()> {
    let (id, _) = State::File(*file).saved().ok_or_else(|| io::Error::other("it was never saved"))?;
    std::fs::copy(Objects::file(&store.dir, id), staged)?;
    if hash_file(staged, store.object_format())? != id {
        return Err(io::Error::other("its saved copy is damaged"));
    }
    files::sync(staged)?;
    files::set_mode(staged, file.mode)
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
