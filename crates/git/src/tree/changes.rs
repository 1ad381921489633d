//! Finds the files that differ from a base.

use std::cell::LazyCell;
use std::rc::Rc;

use bstr::{BStr, BString, ByteSlice};

use super::id_cache::IdCache;
use super::snapshot::File;
use super::{Base, Tree, Version, join_thread};
use crate::committed_files::CommittedFile;
use crate::{ObjectId, Result, WorkTree};

pub struct Changes {
    pub base: Base,
    /// Sorted by path.
    pub files: Vec<Change>,
}

pub struct Change {
    /// From the top of the tree.
    pub path: BString,
    /// `None` for a new file.
    pub before: Option<Version>,
    pub is_deleted: bool,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn get(&self, path: &[u8]) -> Option<&Change> {
        self.files.binary_search_by(|change| change.path[..].cmp(path)).ok().map(|index| &self.files[index])
    }
}

/// A file of the base.
struct OldFile<'a> {
    path: &'a BString,
    id: ObjectId,
    is_executable: bool,
    text: Option<&'a String>,
}

impl OldFile<'_> {
    fn change(&self, is_deleted: bool) -> Change {
        let before = Version { id: self.id, is_executable: self.is_executable, text: self.text.cloned() };
        Change { path: self.path.clone(), before: Some(before), is_deleted }
    }
}

impl Tree {
    pub fn changes(&self, base: Base) -> Result<Changes> {
        let committed = self.files_in(base.commit.as_deref())?;
        let snapshot = self.snapshot()?;
        let mut old_files: Vec<OldFile> = committed
            .iter()
            .filter(|file| !base.uncommitted.contains_key(&file.path[..]))
            .map(|file| OldFile {
                path: &file.path,
                id: file.id,
                is_executable: file.is_executable,
                text: None,
            })
            .collect();
        for (path, version) in &base.uncommitted {
            if let Some(Version { id, is_executable, text }) = version {
                old_files.push(OldFile {
                    path: &path.0,
                    id: *id,
                    is_executable: *is_executable,
                    text: text.as_ref(),
                });
            }
        }
        old_files.sort_by_key(|file| file.path);

        let tracks_file_modes = LazyCell::new(|| self.git.as_ref().is_none_or(WorkTree::tracks_file_modes));
        let mut old_files = old_files.into_iter().peekable();
        let (mut files, mut differing, mut missing) = (Vec::new(), Vec::new(), Vec::new());
        for file in &snapshot.files {
            while let Some(old) = old_files.next_if(|old| *old.path < file.path) {
                missing.push(old);
            }
            match old_files.next_if(|old| *old.path == file.path) {
                None => files.push(Change { path: file.path.clone(), before: None, is_deleted: false }),
                Some(old) if old.is_executable != file.is_executable && *tracks_file_modes => {
                    files.push(old.change(false));
                }
                Some(old) if old.id != file.id => differing.push((file, old)),
                Some(_) => {}
            }
        }
        for old in missing.into_iter().chain(old_files) {
            if snapshot.optional.binary_search(old.path).is_err() {
                files.push(old.change(true));
            }
        }
        let ids = self.ids_if_committed(&differing.iter().map(|(file, _)| *file).collect::<Vec<_>>());
        for ((_, old), id) in differing.into_iter().zip(ids) {
            if Some(old.id) != id {
                files.push(old.change(false));
            }
        }
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(Changes { base, files })
    }

    /// The files of a commit. While git lists them, the snapshot is taken too.
    fn files_in(&self, commit: Option<&str>) -> Result<Rc<[CommittedFile]>> {
        let Some((git, commit)) = self.git.as_ref().zip(commit) else { return Ok(Rc::default()) };
        if let Some(files) = self.listings.borrow().get(commit) {
            return Ok(files.clone());
        }
        let cache_dir = self.cache_dir();
        let mut files = std::thread::scope(|scope| {
            let listing = scope.spawn(|| git.files_in(commit, cache_dir));
            self.snapshot().and(join_thread(listing))
        })?;
        files.sort_by(|one, other| one.path.cmp(&other.path));
        let files: Rc<[CommittedFile]> = files.into();
        self.listings.borrow_mut().insert(commit.to_owned(), files.clone());
        Ok(files)
    }

    /// The id that each file would get in a commit, which may hold other bytes than the disk does because of CRLF or
    /// LFS. `None` if git cannot say, and the file then counts as changed.
    fn ids_if_committed(&self, files: &[&File]) -> Vec<Option<ObjectId>> {
        let id_cache = IdCache::open(self.cache_file("filtered").filter(|_| !files.is_empty()));
        let mut ids: Vec<Option<ObjectId>> = files.iter().map(|file| id_cache.get(&file.id)).collect();
        let large: Vec<&BStr> =
            files.iter().filter(|file| file.is_large).map(|file| file.path.as_bstr()).collect();
        if let Some(git) = self.git.as_ref().filter(|_| !large.is_empty()) {
            let in_index = git.ids_in_index(&large).unwrap_or_default();
            for (file, id) in files.iter().zip(&mut ids).filter(|(file, _)| file.is_large) {
                *id = in_index.get(&file.path).copied();
            }
        }
        let is_regular = |index: &usize| {
            self.top
                .join(files[*index].path.to_path_lossy())
                .symlink_metadata()
                .is_ok_and(|metadata| metadata.is_file())
        };
        let unknown: Vec<usize> = (0..files.len())
            .filter(|&index| ids[index].is_none() && !files[index].is_large)
            .filter(is_regular)
            .collect();
        if let Some(git) = self.git.as_ref().filter(|_| !unknown.is_empty()) {
            let paths: Vec<&BStr> = unknown.iter().map(|&index| files[index].path.as_bstr()).collect();
            for (&index, id) in unknown.iter().zip(git.ids_if_committed(&paths).unwrap_or_default()) {
                ids[index] = id;
            }
            id_cache.replace(files.iter().zip(&ids).filter_map(|(file, id)| Some((file.id, (*id)?))));
        }
        ids
    }
}
