//! Puts the working tree's files around a commit's audit. A script that finds the project from its own path, as with
//! `cd "$(dirname "$0")/../../.."`, would otherwise search an empty folder and pass.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use ccaudit_git::Tree;
use ccaudit_sys::files::make_link;

use crate::project::CommitCopy;

/// Files are copied, since `grep -r` and `find` pass over links. What git ignores is only linked.
pub(super) fn add(
    tree: &Tree,
    copy: &CommitCopy,
    is_audit_file: &dyn Fn(&Path) -> bool,
) -> ccaudit_git::Result<()> {
    let mut listed: HashSet<PathBuf> = HashSet::new();
    for file in &tree.snapshot()?.files {
        listed.extend(file.path.to_path_lossy().ancestors().map(Path::to_owned));
    }
    let mut folders = vec![PathBuf::new()];
    while let Some(folder) = folders.pop() {
        for item in fs_err::read_dir(copy.working_top.join(&folder))? {
            let item = item?;
            let (path, kind) = (folder.join(item.file_name()), item.file_type()?);
            let place = copy.top.join(&path);
            let present = place.symlink_metadata().ok();
            if is_audit_file(&path)
                || present.as_ref().is_some_and(|existing| !existing.is_dir() || !kind.is_dir())
            {
                continue;
            }
            if kind.is_dir() && (listed.contains(&path) || present.is_some()) {
                fs_err::create_dir_all(&place)?;
                folders.push(path);
            } else if kind.is_file() && listed.contains(&path) {
                fs_err::copy(item.path(), &place)?;
            } else {
                make_link(&item.path(), &place)?;
            }
        }
    }
    Ok(())
}
