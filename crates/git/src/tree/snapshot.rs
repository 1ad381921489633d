//! The content of every file that git does not ignore. Git's index is not asked, since it can miss an edit.

use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

use crate::{Listed, ObjectId, WorkTree};
use bstr::{BString, ByteSlice, ByteVec};
use ccaudit_sys::Stamp;
use ccaudit_sys::hash::Hasher as Digester;
use sha1::{Digest, Sha1};

use super::Tree;
use super::memo::Memo;

/// Outside git, a folder with more is no project.
const MAX_FILES_OUTSIDE_GIT: usize = 100_000;
const MIN_FILES_PER_THREAD: usize = 500;

type Marks = [u8; 32];

pub struct File {
    /// From the top of the tree, with `/`.
    pub path: BString,
    /// As git would name these very bytes.
    pub(super) id: ObjectId,
    pub(super) is_executable: bool,
    marks: Option<Marks>,
    was_read: bool,
}

pub struct Snapshot {
    /// Sorted by path.
    pub files: Vec<File>,
    /// Left out by a sparse checkout, which is no deletion. Sorted.
    pub(super) optional: Vec<BString>,
}

impl Snapshot {
    pub(super) fn take(tree: &Tree) -> io::Result<Self> {
        let (began, memo_file) = (SystemTime::now(), tree.memo_file("stamps"));
        let (listed, memo) = std::thread::scope(|scope| {
            let memo = scope.spawn(|| Memo::open(memo_file));
            (tree.git.as_ref().map_or_else(|| walk(&tree.top), WorkTree::files), memo.join())
        });
        let scan =
            Scan { top: &tree.top, memo: memo.map_err(|_| io::Error::other("a fault in ccaudit"))?, began };
        let mut snapshot = scan.all(listed?)?;
        snapshot.files.sort_by(|one, other| one.path.cmp(&other.path));
        // A file in conflict is listed more than once.
        snapshot.files.dedup_by(|one, other| one.path == other.path);
        snapshot.optional.sort();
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
    began: SystemTime,
}

impl Scan<'_> {
    fn all(&self, mut listed: Vec<Listed>) -> io::Result<Snapshot> {
        let threads = std::thread::available_parallelism().map_or(1, usize::from);
        let share = listed.len().div_ceil(threads).max(MIN_FILES_PER_THREAD);
        std::thread::scope(|scope| {
            let workers: Vec<_> =
                listed.chunks_mut(share).map(|part| scope.spawn(|| self.part(part))).collect();
            let mut whole = Snapshot { files: Vec::new(), optional: Vec::new() };
            for worker in workers {
                whole.absorb(worker.join().map_err(|_| io::Error::other("a fault in ccaudit"))??);
            }
            Ok(whole)
        })
    }

    fn part(&self, listed: &mut [Listed]) -> io::Result<Snapshot> {
        let mut found = Snapshot { files: Vec::with_capacity(listed.len()), optional: Vec::new() };
        for Listed { path, is_optional } in listed {
            let (place, path) = (self.top.join(path.to_path_lossy()), std::mem::take(path));
            match place.symlink_metadata() {
                Ok(metadata) if metadata.is_dir() => {
                    let mut inside = WorkTree::at(&place).map_or(Ok(Vec::new()), |nested| nested.files())?;
                    inside.iter_mut().for_each(|it| it.path.insert_str(0, [&path[..], b"/"].concat()));
                    found.absorb(self.part(&mut inside)?);
                }
                Ok(metadata) => found.files.push(self.file(path, &place, &metadata)),
                Err(_) if *is_optional => found.optional.push(path),
                Err(_) => {}
            }
        }
        Ok(found)
    }

    fn file(&self, path: BString, place: &Path, metadata: &Metadata) -> File {
        let stamp = Stamp::of(metadata);
        let marks = stamp.marks.filter(|_| stamp.is_settled_at(self.began)).map(|mut marks| {
            let mut hasher = DefaultHasher::new();
            (&path, marks[0]).hash(&mut hasher);
            marks[0] = hasher.finish();
            std::array::from_fn(|index| marks[index / 8].to_le_bytes()[index % 8])
        });
        let known = marks.and_then(|marks| self.memo.get(&marks));
        // What we cannot read, no check can. Its stamp still shows a change.
        let unreadable = |_| Sha1::digest(format!("{stamp:?}")).into();
        let id = known.unwrap_or_else(|| content_id(place, metadata).unwrap_or_else(unreadable));
        File { path, id, is_executable: stamp.is_executable, marks, was_read: known.is_none() }
    }
}

impl Snapshot {
    fn absorb(&mut self, mut other: Self) {
        self.files.append(&mut other.files);
        self.optional.append(&mut other.optional);
    }
}

fn content_id(place: &Path, metadata: &Metadata) -> io::Result<ObjectId> {
    let with_header = |length: u64| Sha1::new_with_prefix(format!("blob {length}\0"));
    if metadata.is_symlink() {
        let target = place.read_link()?.into_os_string().into_encoded_bytes();
        return Ok(with_header(target.len() as u64).chain_update(target).finalize().into());
    } else if !metadata.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let (mut file, mut hasher, mut buffer) =
        (std::fs::File::open(place)?, with_header(metadata.len()), [0; 32 << 10]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.finalize().into()),
            count => hasher.update(&buffer[..count]),
        }
    }
}

fn walk(top: &Path) -> io::Result<Vec<Listed>> {
    let walk = ignore::WalkBuilder::new(top)
        .parents(false)
        .hidden(false)
        .ignore(false)
        .require_git(false)
        .filter_entry(|it| it.file_name() != ".git")
        .build();
    let files = walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    let listed = files.take(MAX_FILES_OUTSIDE_GIT + 1).filter_map(|entry| {
        Some(Listed { path: slashed(entry.path().strip_prefix(top).ok()?), is_optional: false })
    });
    Some(listed.collect::<Vec<_>>()).filter(|it| it.len() <= MAX_FILES_OUTSIDE_GIT).ok_or_else(|| {
        io::Error::other(format!(
            "`{}` is outside git and has over {MAX_FILES_OUTSIDE_GIT} files",
            top.display()
        ))
    })
}

/// A relative path as git spells it.
pub fn slashed(path: &Path) -> BString {
    bstr::join("/", path.iter().map(|part| part.as_encoded_bytes())).into()
}
