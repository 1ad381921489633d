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

use super::id_cache::IdCache;
use super::{Tree, join_thread};
use crate::contents::{ListedFile, PACKAGE_FOLDERS};
use crate::{Error, ObjectFormat, ObjectId, Result, WorkTree, deadline, filter_walk};

/// Outside git, a folder with more files than this is unlikely to be a project.
const MAX_FILES_OUTSIDE_GIT: usize = 100_000;
/// A larger file is known by its stamp and is not read: one disk image would take longer than all the source.
const MAX_READ_BYTES: u64 = 32 << 20;
const MIN_FILES_PER_THREAD: usize = 500;

/// Identifies one version of a file by its path, inode, size and times.
type CacheKey = [u8; 32];

pub struct File {
    /// From the top of the tree, with `/`.
    pub path: BString,
    /// Git's id for these exact bytes or, for a file that was not read, a hash of its stamp.
    pub id: ObjectId,
    pub(super) is_large: bool,
    pub(super) is_executable: bool,
    /// `None` if the file was written so recently that its times could miss another write.
    cache_key: Option<CacheKey>,
    was_read: bool,
}

/// All files of a tree at one time.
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
        let (began, cache_file) = (SystemTime::now(), tree.cache_file("stamps"));
        let (listed, id_cache) = std::thread::scope(|scope| {
            let id_cache = scope.spawn(|| IdCache::open(cache_file));
            (tree.git.as_ref().map_or_else(|| walk(&tree.top), WorkTree::files), join_thread(id_cache))
        });
        let cutoff = deadline::time_for_one_step().map(|time| Instant::now() + time);
        let scan = Scan { top: &tree.top, git: tree.git.as_ref(), id_cache, began, cutoff };
        let mut snapshot = scan.all(listed?)?;
        snapshot.files.sort_by(|one, other| one.path.cmp(&other.path));
        // A file in conflict is listed more than once.
        snapshot.files.dedup_by(|one, other| one.path == other.path);
        snapshot.optional.sort();
        snapshot.unreadable.sort();
        snapshot.unreadable.dedup();
        if snapshot.files.iter().any(|file| file.was_read && file.cache_key.is_some()) {
            scan.id_cache.replace(snapshot.files.iter().filter_map(|file| Some((file.cache_key?, file.id))));
        }
        Ok(snapshot)
    }

    pub fn get(&self, path: &[u8]) -> Option<&File> {
        self.files.binary_search_by(|file| file.path[..].cmp(path)).ok().map(|index| &self.files[index])
    }

    /// A hash of the paths, contents and modes of the wanted files.
    pub fn digest(&self, is_wanted: impl Fn(&[u8]) -> bool) -> String {
        let mut digest = Digester::default();
        for file in self.files.iter().filter(|file| is_wanted(&file.path)) {
            file.add_to(&mut digest);
        }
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
    id_cache: IdCache<32>,
    git: Option<&'a WorkTree>,
    began: SystemTime,
    cutoff: Option<Instant>,
}

impl Scan<'_> {
    fn all(&self, mut listed: Vec<ListedFile>) -> Result<Snapshot> {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let share = listed.len().div_ceil(threads).max(MIN_FILES_PER_THREAD);
        let format = self.git.map(WorkTree::object_format).unwrap_or_default();
        std::thread::scope(|scope| {
            let workers: Vec<_> =
                listed.chunks_mut(share).map(|part| scope.spawn(move || self.part(part, format))).collect();
            let mut whole = Snapshot::default();
            for worker in workers {
                whole.append(join_thread(worker)?);
            }
            Ok(whole)
        })
    }

    fn part(&self, listed: &mut [ListedFile], format: ObjectFormat) -> Result<Snapshot> {
        let mut found = Snapshot { files: Vec::with_capacity(listed.len()), ..Snapshot::default() };
        for ListedFile { path, may_be_absent } in listed {
            if self.cutoff.is_some_and(|cutoff| Instant::now() > cutoff) {
                return Err(Error::ReadingTimedOut);
            }
            let (place, path) = (self.top.join(path.to_path_lossy()), std::mem::take(path));
            match place.symlink_metadata() {
                // Opening `folder/.` also tests the permission to enter the folder.
                Ok(metadata) if metadata.is_dir() && place.join(".").read_dir().is_err() => {
                    found.unreadable.push(path);
                }
                Ok(metadata) if metadata.is_dir() => {
                    // Another work tree of this repository is no part of this one, wherever it lies.
                    let nested = WorkTree::at(&place)
                        .filter(|nested| self.git.is_none_or(|git| !git.same_repository(nested)));
                    let nested_format = nested.as_ref().map_or(format, WorkTree::object_format);
                    let mut inside = nested.map_or(Ok(Vec::new()), |nested| nested.files())?;
                    for file in &mut inside {
                        file.path.insert_str(0, [&path[..], b"/"].concat());
                    }
                    found.append(self.part(&mut inside, nested_format)?);
                }
                Ok(metadata) => found.files.push(self.file(path, &place, &metadata, format)),
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => found.unreadable.push(path),
                Err(_) if *may_be_absent => found.optional.push(path),
                Err(_) => {}
            }
        }
        Ok(found)
    }

    fn file(&self, path: BString, place: &Path, metadata: &Metadata, format: ObjectFormat) -> File {
        let stamp = Stamp::of(metadata);
        let cache_key = stamp.marks.filter(|_| stamp.is_settled_at(self.began)).map(|mut marks| {
            let mut hasher = DefaultHasher::new();
            (&path, marks[0], format).hash(&mut hasher);
            marks[0] = hasher.finish();
            std::array::from_fn(|index| marks[index / 8].to_le_bytes()[index % 8])
        });
        let known = cache_key.and_then(|key| self.id_cache.get(&key));
        // For a file that is too large or that we may not read, the stamp still shows a change.
        let unreadable = |_| Sha1::digest(format!("{stamp:?}")).into();
        let id = known.unwrap_or_else(|| content_id(place, metadata, format).unwrap_or_else(unreadable));
        File {
            path,
            id,
            is_large: metadata.len() > MAX_READ_BYTES,
            is_executable: stamp.is_executable,
            cache_key,
            was_read: known.is_none(),
        }
    }
}

impl Snapshot {
    fn append(&mut self, mut other: Self) {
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

/// Lists the files of a folder outside git, following its `.gitignore` files.
fn walk(top: &Path) -> Result<Vec<ListedFile>> {
    let mut builder = ignore::WalkBuilder::new(top);
    builder.parents(false).hidden(false).require_git(false);
    let errors = filter_walk(&mut builder, &[top], &[], |entry| {
        entry.file_name() != ".git" && !PACKAGE_FOLDERS.iter().any(|name| entry.file_name() == *name)
    });
    if let Ok(error) = errors.try_recv() {
        return Err(error);
    }
    // A folder is listed only if it cannot be opened.
    let is_listed = |entry: &ignore::DirEntry| {
        entry.file_type().is_some_and(|kind| !kind.is_dir() || entry.path().read_dir().is_err())
    };
    let mut listed = Vec::new();
    for entry in builder.build().flatten().filter(is_listed) {
        if listed.len() == MAX_FILES_OUTSIDE_GIT {
            return Err(Error::TooManyFiles { folder: top.to_owned(), limit: MAX_FILES_OUTSIDE_GIT });
        }
        if let Ok(path) = entry.path().strip_prefix(top) {
            listed.push(ListedFile { path: slashed(path), may_be_absent: false });
        }
    }
    errors.try_recv().map_or(Ok(listed), Err)
}

/// A relative path as git writes it, with `/` on every system.
pub fn slashed(path: &Path) -> BString {
    bstr::join("/", path.iter().map(|part| part.as_encoded_bytes())).into()
}
