//! Guards against a `.gitignore` that is a named pipe or is huge. Both git and the `ignore` crate would wait for ever
//! to open a pipe.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use ccaudit_sys::files::real_path;
use ignore::{DirEntry, WalkBuilder};

use crate::{Error, Result};

/// The `ignore` crate compiles a file's patterns into a matcher that is hundreds of times their size.
const MAX_IGNORE_FILE_KIB: u64 = 256;

/// Fails if this folder's `.gitignore` is a pipe or a device. Call it before git reads the folder.
pub(crate) fn check_ignore_file(folder: &Path) -> Result<()> {
    check_file(folder.join(".gitignore"), u64::MAX)
}

fn check_file(file: PathBuf, max_kib: u64) -> Result<()> {
    match file.metadata() {
        Ok(metadata) if !metadata.is_file() && !metadata.is_dir() => Err(Error::SpecialIgnoreFile(file)),
        Ok(metadata) if metadata.is_file() && metadata.len().div_ceil(1024) > max_kib => {
            Err(Error::LargeIgnoreFile { file, limit_kib: max_kib })
        }
        _ => Ok(()),
    }
}

/// Sets the filter of a walk that follows ignore files. Call it last, after the walk's other options.
///
/// The walk leaves out each entry for which `keep` is false, and each folder with an ignore file that cannot be read
/// safely. If such a file is in or above one of `roots`, the walk follows no ignore files at all. The receiver gets an
/// error for each such file. `more_names` are ignore files to follow besides git's, such as `.rgignore`.
pub fn filter_walk(
    walk: &mut WalkBuilder,
    roots: &[&Path],
    more_names: &'static [&'static str],
    keep: impl Fn(&DirEntry) -> bool + Send + Sync + 'static,
) -> mpsc::Receiver<Error> {
    let check_folder = move |folder: &Path| {
        let mut names = [".gitignore", ".git/info/exclude"].iter().chain(more_names);
        names.try_for_each(|name| check_file(folder.join(name), MAX_IGNORE_FILE_KIB))
    };
    let (sender, errors) = mpsc::channel();
    walk.ignore(false);
    // The walk opens the ignore files of parent folders even if it is told not to follow them.
    match roots.iter().try_for_each(|root| real_path(root).ancestors().try_for_each(check_folder)) {
        Ok(()) => {
            for name in more_names {
                walk.add_custom_ignore_filename(name);
            }
        }
        Err(error) => {
            walk.git_ignore(false).git_exclude(false);
            let _ = sender.send(error);
        }
    }
    walk.filter_entry(move |entry| {
        if !keep(entry) {
            return false;
        }
        if entry.file_type().is_some_and(|kind| kind.is_dir())
            && let Err(error) = check_folder(entry.path())
        {
            let _ = sender.send(error);
            return false;
        }
        true
    });
    errors
}

/// Searches `top` for the `.gitignore` that a stalled git may be waiting for. Gives up after `timeout`.
pub(crate) fn find_special_ignore_file(top: &Path, timeout: Duration) -> Option<Error> {
    let mut walk = WalkBuilder::new(top);
    let errors = filter_walk(walk.hidden(false), &[top], &[], |entry| entry.file_name() != ".git");
    let (began, mut entries) = (Instant::now(), walk.build());
    loop {
        let has_ended = entries.next().is_none() || began.elapsed() > timeout;
        let found = errors.try_iter().find(|error| matches!(error, Error::SpecialIgnoreFile(_)));
        if has_ended || found.is_some() {
            return found;
        }
    }
}
