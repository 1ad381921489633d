//! The content of every file that git does not ignore. Git's index is not asked, since it can miss an edit.

use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;
use std::time::{Instant, SystemTime};

use bstr::{BString, ByteSlice, ByteVec};
use ccaudit_sys::Stamp;
use ccaudit_sys::hash::Hasher as Digester;
use sha1::{Digest, Sha1};

use super::memo::Memo;
use super::{Tree, joined};
use crate::contents::Listed;
use crate::{Error, ObjectFormat, ObjectId, Result, WorkTree, deadline};

/// Outside git, a folder with more is no project.
const MAX_FILES_OUTSIDE_GIT: usize = 100_000;
/// A larger file is known by its stamp and is not read: one disk image would take longer than all the source.
const MAX_READ_BYTES: u64 = 32 << 20;
const MIN_FILES_PER_THREAD: usize = 500;

type Marks = [u8; 32];

pub struct File {
    /// From the top of the tree, with `/`.
    pub path: BString,
    /// As git would name these very bytes or, for a file that was not read, a hash of its stamp.
    pub id: ObjectId,
    pub(super) is_large: bool,
    pub(super) is_executable: bool,
    marks: Option<Marks>,
    was_read: bool,
}

#[derive(Default)]
pub struct Snapshot {
    /// Sorted by path.
    pub files: Vec<File>,
    /// Folders that cannot be opened, and files in such folders, of which nothing is known. Sorted.
    pub unreadable: Vec<BString>,
    /// Left out by a sparse checkout, which is no deletion. Sorted.
    pub(super) optional: Vec<BString>,
}

impl Snapshot {
    pub(super) fn take(tree: &Tree) -> Result<Self> {
        let (began, memo_file) = (SystemTime::now(), tree.memo_file("stamps"));
        let (listed, memo) = std::thread::scope(|scope| {
            let memo = scope.spawn(|| Memo::open(memo_file));
            (tree.git.as_ref().map_or_else(|| walk(&tree.top), WorkTree::files), joined(memo))
        });
        let cutoff = deadline::time_for_one_step().map(|time| Instant::now() + time);
        let scan = Scan { top: &tree.top, git: tree.git.as_ref(), memo, began, cutoff };
        let mut snapshot = scan.all(listed?)?;
        snapshot.files.sort_by(|one, other| one.path.cmp(&other.path));
        // A file in conflict is listed more than once.
        snapshot.files.dedup_by(|one, other| one.path == other.path);
        snapshot.optional.sort();
        snapshot.unreadable.sort();
        snapshot.unreadable.dedup();
        if snapshot.files.iter().any(|file| file.was_read && file.marks.is_some()) {
            scan.memo.replace(snapshot.files.iter().filter_map(|file| Some((file.marks?, file.id))));
        }
        Ok(snapshot)
    }

    pub fn get(&self, path: &[u8]) -> Option<&File> {
        self.files.binary_search_by(|file| file.path[..].cmp(path)).ok().map(|index| &self.files[index])
    }

    pub fn digest(&self, is_wanted: impl Fn(&[u8]) -> bool) -> String {
        let mut digest = Digester::default();
        self.files.iter().filter(|file| is_wanted(&file.path)).for_each(|file| file.add_to(&mut digest));
        digest.finish()
    }
}

impl File {
    pub fn add_to(&self, digest: &mut Digester) {
        digest.add(&self.path).add(self.id).add([u8::from(self.is_executable)]);
    }
}

struct Scan<'a> {
    top: &'a Path,
    memo: Memo<32>,
    git: Option<&'a WorkTree>,
    began: SystemTime,
    cutoff: Option<Instant>,
}

impl Scan<'_> {
    fn all(&self, mut listed: Vec<Listed>) -> Result<Snapshot> {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let share = listed.len().div_ceil(threads).max(MIN_FILES_PER_THREAD);
        let format = self.git.map(WorkTree::object_format).unwrap_or_default();
        std::thread::scope(|scope| {
            let workers: Vec<_> =
                listed.chunks_mut(share).map(|part| scope.spawn(move || self.part(part, format))).collect();
            let mut whole = Snapshot::default();
            for worker in workers {
                whole.absorb(joined(worker)?);
            }
            Ok(whole)
        })
    }

    fn part(&self, listed: &mut [Listed], format: ObjectFormat) -> Result<Snapshot> {
        let mut found = Snapshot { files: Vec::with_capacity(listed.len()), ..Snapshot::default() };
        for Listed { path, is_optional } in listed {
            if self.cutoff.is_some_and(|cutoff| Instant::now() > cutoff) {
                return Err(Error::ReadingTimedOut);
            }
            let (place, path) = (self.top.join(path.to_path_lossy()), std::mem::take(path));
            match place.symlink_metadata() {
                // Going by way of `.` also takes the right to enter the folder.
                Ok(metadata) if metadata.is_dir() && place.join(".").read_dir().is_err() => {
                    found.unreadable.push(path);
                }
                Ok(metadata) if metadata.is_dir() => {
                    // Another work tree of this repository is no part of this one, wherever it lies.
                    let nested = WorkTree::at(&place)
                        .filter(|nested| self.git.is_none_or(|git| !git.same_repository(nested)));
                    let nested_format = nested.as_ref().map_or(format, WorkTree::object_format);
                    let mut inside = nested.map_or(Ok(Vec::new()), |nested| nested.files())?;
                    inside.iter_mut().for_each(|it| it.path.insert_str(0, [&path[..], b"/"].concat()));
                    found.absorb(self.part(&mut inside, nested_format)?);
                }
                Ok(metadata) => found.files.push(self.file(path, &place, &metadata, format)),
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => found.unreadable.push(path),
                Err(_) if *is_optional => found.optional.push(path),
                Err(_) => {}
            }
        }
        Ok(found)
    }

    fn file(&self, path: BString, place: &Path, metadata: &Metadata, format: ObjectFormat) -> File {
        let stamp = Stamp::of(metadata);
        let marks = stamp.marks.filter(|_| stamp.is_settled_at(self.began)).map(|mut marks| {
            let mut hasher = DefaultHasher::new();
            (&path, marks[0], format).hash(&mut hasher);
            marks[0] = hasher.finish();
            std::array::from_fn(|index| marks[index / 8].to_le_bytes()[index % 8])
        });
        let known = marks.and_then(|marks| self.memo.get(&marks));
        // For a file that is too large or that we may not read, the stamp still shows a change.
        let unreadable = |_| Sha1::digest(format!("{stamp:?}")).into();
        let id = known.unwrap_or_else(|| content_id(place, metadata, format).unwrap_or_else(unreadable));
        File {
            path,
            id,
            is_large: metadata.len() > MAX_READ_BYTES,
            is_executable: stamp.is_executable,
            marks,
            was_read: known.is_none(),
        }
    }
}

impl Snapshot {
    fn absorb(&mut self, mut other: Self) {
        self.files.append(&mut other.files);
        self.optional.append(&mut other.optional);
        self.unreadable.append(&mut other.unreadable);
    }
}

fn content_id(place: &Path, metadata: &Metadata, format: ObjectFormat) -> io::Result<ObjectId> {
    if metadata.is_symlink() {
        let target = place.read_link()?.into_os_string().into_encoded_bytes();
        return format.blob_id(&target[..], target.len() as u64);
    } else if !metadata.is_file() || metadata.len() > MAX_READ_BYTES {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    format.blob_id(std::fs::File::open(place)?, metadata.len())
}

fn walk(top: &Path) -> Result<Vec<Listed>> {
    let walk = ignore::WalkBuilder::new(top)
        .parents(false)
        .hidden(false)
        .ignore(false)
        .require_git(false)
        .filter_entry(|it| it.file_name() != ".git")
        .build();
    let is_listed = |entry: &ignore::DirEntry| {
        entry.file_type().is_some_and(|kind| !kind.is_dir() || entry.path().read_dir().is_err())
    };
    let files = walk.flatten().filter(is_listed);
    let listed = files.take(MAX_FILES_OUTSIDE_GIT + 1).filter_map(|entry| {
        Some(Listed { path: slashed(entry.path().strip_prefix(top).ok()?), is_optional: false })
    });
    let listed: Vec<Listed> = listed.collect();
    if listed.len() > MAX_FILES_OUTSIDE_GIT {
        return Err(Error::TooManyFiles { folder: top.to_owned(), limit: MAX_FILES_OUTSIDE_GIT });
    }
    Ok(listed)
}

/// A relative path as git spells it.
pub fn slashed(path: &Path) -> BString {
    bstr::join("/", path.iter().map(|part| part.as_encoded_bytes())).into()
}
