//! Which files differ from a base.

use std::cell::LazyCell;
use std::io;

use crate::{Committed, ObjectId, WorkTree};
use bstr::{BStr, BString, ByteSlice};

use super::memo::Memo;
use super::snapshot::File;
use super::{Base, Tree};

pub struct Changes {
    pub(super) base: Base,
    /// Sorted by path.
    pub files: Vec<Change>,
}

pub struct Change {
    /// From the top of the tree.
    pub path: BString,
    /// `None` for a new file.
    pub before: Option<ObjectId>,
    pub is_deleted: bool,
}

impl Changes {
    pub fn base_commit(&self) -> Option<&str> {
        self.base.commit.as_deref()
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The files of the base that have been edited or deleted, from the top of the tree.
    pub fn altered(&self) -> impl Iterator<Item = String> {
        self.files.iter().filter(|change| change.before.is_some()).map(|change| change.path.to_string())
    }
}

impl Tree {
    pub fn changes(&self, base: Base) -> io::Result<Changes> {
        let commit = self.git.as_ref().zip(base.commit.as_deref());
        let (snapshot, earlier) = std::thread::scope(|scope| {
            let earlier = scope.spawn(|| commit.map_or(Ok(Vec::new()), |(git, commit)| git.files_in(commit)));
            (self.snapshot(), earlier.join())
        });
        let (snapshot, mut earlier) =
            (snapshot?, earlier.map_err(|_| io::Error::other("a fault in ccaudit"))??);
        if !base.dirty.is_empty() {
            earlier.retain(|file| !base.dirty.contains_key(&*file.path.to_str_lossy()));
            let dirty = base.dirty.iter().filter_map(|(path, dirty)| Some((path, dirty.as_ref()?)));
            earlier.extend(dirty.map(|(path, it)| Committed {
                path: path.as_str().into(),
                id: it.id,
                is_executable: it.is_executable,
            }));
        }
        earlier.sort_by(|one, other| one.path.cmp(&other.path));

        let minds_modes = LazyCell::new(|| self.git.as_ref().is_none_or(WorkTree::minds_modes));
        let (mut files, mut doubtful, mut earlier) = (Vec::new(), Vec::new(), earlier.into_iter().peekable());
        let mut deleted = Vec::new();
        for file in &snapshot.files {
            deleted.extend(std::iter::from_fn(|| earlier.next_if(|old| old.path < file.path)));
            match earlier.next_if(|old| old.path == file.path) {
                None => files.push(Change::to(file, None)),
                Some(old) if old.is_executable != file.is_executable && *minds_modes => {
                    files.push(Change::to(file, Some(old.id)));
                }
                Some(old) if old.id != file.id => doubtful.push((file, old.id)),
                Some(_) => {}
            }
        }
        let deleted = deleted
            .into_iter()
            .chain(earlier)
            .filter(|old| snapshot.optional.binary_search(&old.path).is_err());
        files.extend(deleted.map(|old| Change { path: old.path, before: Some(old.id), is_deleted: true }));
        let committed = self.ids_if_committed(&doubtful.iter().map(|(file, _)| *file).collect::<Vec<_>>());
        let edited = doubtful.into_iter().zip(committed).filter(|((_, old), new)| Some(old) != new.as_ref());
        files.extend(edited.map(|((file, old), _)| Change::to(file, Some(old))));
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(Changes { base, files })
    }

    /// A commit may hold other bytes than the disk does, for CRLF or LFS. If git cannot say, the file has changed.
    fn ids_if_committed(&self, files: &[&File]) -> Vec<Option<ObjectId>> {
        let memo = Memo::open(self.memo_file("filtered").filter(|_| !files.is_empty()));
        let mut ids: Vec<Option<ObjectId>> = files.iter().map(|file| memo.get(&file.id)).collect();
        let is_regular = |index: &usize| {
            self.top.join(files[*index].path.to_path_lossy()).symlink_metadata().is_ok_and(|it| it.is_file())
        };
        let unknown: Vec<usize> =
            (0..files.len()).filter(|&index| ids[index].is_none()).filter(is_regular).collect();
        if let Some(git) = self.git.as_ref().filter(|_| !unknown.is_empty()) {
            let paths: Vec<&BStr> = unknown.iter().map(|&index| files[index].path.as_bstr()).collect();
            unknown
                .iter()
                .zip(git.ids_if_committed(&paths).unwrap_or_default())
                .for_each(|(&index, id)| ids[index] = id);
            memo.replace(files.iter().zip(&ids).filter_map(|(file, id)| Some((file.id, (*id)?))));
        }
        ids
    }
}

impl Change {
    fn to(file: &File, before: Option<ObjectId>) -> Self {
        Self { path: file.path.clone(), before, is_deleted: false }
    }
}
