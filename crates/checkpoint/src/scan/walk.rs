//! Lists folders, level by level, so that a limit costs the deepest ones first.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::scope::Scope;
use super::{Scanner, map_in_parallel};
use crate::listing::{Entry, Skip};
use crate::staged_name;
use crate::{FilePath, LeftOut};

const FOLDERS_PER_THREAD: usize = 8;
/// The limits are checked after each batch of this many folders.
const FOLDERS_AT_ONCE: usize = 1_000;
/// Within this many paths past the limit, which folders are left out does not depend on the timing of threads.
const MAX_SURPLUS_PATHS: usize = 150_000;

impl Scanner<'_> {
    /// Lists `tops` and everything below them, without reading any file.
    pub(super) fn walk(&self, tops: Vec<Entry>, scope: &mut Scope, max_paths: usize) -> Vec<Entry> {
        let mut entries = tops;
        for top in entries.iter_mut().filter(|top| top.state.is_folder()) {
            if self.store.is_home_or_shared(&top.path.within(&self.store.project)) {
                top.skip = Some(Skip::NotListed(LeftOut::HomeFolder));
            }
        }
        let mut next = 0;
        while next < entries.len() {
            let is_open_folder =
                |index: &usize| entries[*index].state.is_folder() && entries[*index].skip.is_none();
            let folders: Vec<usize> =
                (next..entries.len()).filter(is_open_folder).take(FOLDERS_AT_ONCE).collect();
            next = folders.last().map_or(entries.len(), |last| last + 1);
            let room = max_paths.saturating_sub(entries.len());
            let listed =
                self.list_all(&Vec::from_iter(folders.iter().map(|index| &entries[*index].path)), room);
            for (index, children) in folders.into_iter().zip(listed) {
                match children {
                    Ok(children) if entries.len() + children.len() > max_paths => {
                        entries[index].skip = Some(Skip::NotListed(LeftOut::TooManyFiles));
                    }
                    Ok(children) => {
                        for mut child in children {
                            child.skip = child.skip.or_else(|| scope.skip(&child));
                            entries.push(child);
                        }
                    }
                    Err(reason) => entries[index].skip = Some(Skip::NotListed(reason)),
                }
            }
        }
        entries
    }

    /// Lists these folders in parallel. Each may fit in `room` while all of them together would fill the memory, so
    /// listing stops once they are far past it.
    fn list_all(&self, folders: &[&FilePath], room: usize) -> Vec<Result<Vec<Entry>, LeftOut>> {
        let paths_listed = AtomicUsize::new(0);
        map_in_parallel(folders, FOLDERS_PER_THREAD, |folder| {
            if paths_listed.load(Ordering::Relaxed) > room + MAX_SURPLUS_PATHS {
                return Err(LeftOut::TooManyFiles);
            }
            let children = self.list(folder, room)?;
            paths_listed.fetch_add(children.len(), Ordering::Relaxed);
            Ok(children)
        })
    }

    fn list(&self, folder: &FilePath, room: usize) -> Result<Vec<Entry>, LeftOut> {
        if self.is_out_of_time() {
            return Err(LeftOut::OutOfTime);
        }
        let mut children = Vec::new();
        for item in std::fs::read_dir(folder.within(&self.store.project)).map_err(|_| LeftOut::CannotRead)? {
            let item = item.map_err(|_| LeftOut::CannotRead)?;
            let name = item.file_name();
            if name == ".git" || staged_name::matches(&name) {
                continue;
            } else if children.len() >= room {
                return Err(LeftOut::TooManyFiles);
            }
            let path = folder.child(name.as_encoded_bytes());
            match item.metadata() {
                Ok(metadata) => children.push(Entry::new(path, &metadata, &self.store.project, self.began)),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(_) => return Err(LeftOut::CannotRead),
            }
        }
        // Sorting here is done in parallel, and leaves little to do for the lookups and the sort that follow.
        children.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        Ok(children)
    }
}
