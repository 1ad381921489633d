//! The state of many paths at one time, and the differences between two such times.

use std::fs::Metadata;
use std::path::Path;
use std::time::SystemTime;

use ccaudit_sys::{Stamp, files};
use serde::{Deserialize, Serialize};

use crate::{Change, Content, FilePath, FileState, LeftOut, Moment, State};

/// SQLite keeps recent writes in a file with this suffix, or what it needs to roll back an unfinished one.
pub(crate) const DATABASE_LOG_SUFFIXES: [&str; 2] = ["-wal", "-journal"];
/// SQLite's index of its log. It is made again from the log, and even a reader writes to it.
pub(crate) const DATABASE_INDEX_SUFFIX: &str = "-shm";

/// One path, as a scan found it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) path: FilePath,
    pub(crate) state: State,
    /// When the content or the name last changed.
    pub(crate) touched: Moment,
    /// The file was old enough, when it was read, for any later write to change `touched`.
    pub(crate) is_settled: bool,
    /// HEAD's commit holds these very bytes, so the store need not.
    pub(crate) is_in_git: bool,
    pub(crate) skip: Option<Skip>,
}

/// Why nothing is known of a path, or of what is in a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Skip {
    /// Build output or a cache, which a tool can make again.
    Generated,
    /// Excluded by the user's settings, or not part of this project.
    Excluded,
    NotListed(LeftOut),
}

/// The entries of one scan, sorted by path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Listing(pub(crate) Vec<Entry>);

impl Entry {
    pub(crate) fn absent(path: FilePath) -> Self {
        let (state, touched) = (State::Absent, Moment::default());
        Self { path, state, touched, is_settled: false, is_in_git: false, skip: None }
    }

    /// An entry from a path's metadata. A file's content is read later.
    pub(crate) fn new(path: FilePath, metadata: &Metadata, project: &Path, now: SystemTime) -> Self {
        let (stamp, mode) = (Stamp::of(metadata), files::mode_of(metadata));
        let state = if metadata.is_dir() {
            Some(State::Folder { mode })
        } else if metadata.is_file() {
            let modified = metadata.modified().map_or(0, |time| Moment::from(time).0);
            let inode = stamp.marks.map_or(0, |[inode, ..]| inode);
            let (stamp, content) = (modified ^ inode.rotate_left(32), Content::LeftOut(LeftOut::OutOfTime));
            Some(State::File(FileState { mode, bytes: metadata.len(), stamp, content }))
        } else {
            path.within(project).read_link().ok().map(|target| State::Link(FilePath::verbatim(&target)))
        };
        Self {
            skip: (state.is_none() && metadata.is_symlink()).then_some(Skip::Excluded),
            // A pipe, a socket or a device has no content to save. A file that it took the place of is gone.
            state: state.unwrap_or(State::Absent),
            touched: stamp.touched.into(),
            is_settled: stamp.is_settled_at(now),
            ..Self::absent(path)
        }
    }

    /// Whether changes to this path are recorded. A folder's own state is, even if its content could not be listed.
    pub(crate) fn is_watched(&self) -> bool {
        matches!(self.skip, None | Some(Skip::NotListed(_)))
    }

    pub(crate) fn left_out(&self) -> Option<LeftOut> {
        match self.skip {
            Some(Skip::NotListed(reason)) => Some(reason),
            Some(_) => None,
            None => self.state.left_out(),
        }
    }
}

impl Listing {
    pub(crate) fn new(mut entries: Vec<Entry>) -> Self {
        entries.sort_by(|one, other| one.path.cmp(&other.path));
        entries.dedup_by(|one, other| one.path == other.path);
        Self(entries)
    }

    pub(crate) fn get(&self, path: &[u8]) -> Option<&Entry> {
        self.0.binary_search_by(|entry| entry.path.as_bytes().cmp(path)).ok().map(|index| &self.0[index])
    }

    /// `None` if the path was skipped, or a folder above it was. Such a path must not count as absent: undo would then
    /// remove a file that has always been there.
    pub(crate) fn state_of(&self, path: &FilePath) -> Option<&State> {
        if let Some(entry) = self.get(path.as_bytes()) {
            return entry.is_watched().then_some(&entry.state);
        }
        let is_skipped = |folder| self.get(folder).is_some_and(|entry| entry.skip.is_some());
        (!path.ancestors().chain([&b""[..]]).any(is_skipped)).then_some(&State::Absent)
    }

    /// The paths that may differ between this listing and a later one.
    pub(crate) fn differing_paths<'a>(&'a self, later: &'a Self) -> Vec<&'a FilePath> {
        let (mut paths, mut earlier) = (Vec::new(), self.0.iter().peekable());
        for entry in &later.0 {
            while let Some(gone) = earlier.next_if(|old| old.path < entry.path) {
                paths.push(&gone.path);
            }
            let old = earlier.next_if(|old| old.path == entry.path);
            if old.is_none_or(|old| !old.state.is_same_as(&entry.state)) {
                paths.push(&entry.path);
            }
        }
        paths.extend(earlier.map(|gone| &gone.path));
        paths
    }

    pub(crate) fn changes_to(&self, later: &Self) -> Vec<Change> {
        let change = |path: &FilePath| {
            let (before, after) = (self.state_of(path)?.clone(), later.state_of(path)?.clone());
            Some(Change { path: path.clone(), before, after })
        };
        self.differing_paths(later).into_iter().filter_map(change).filter(Change::is_real).collect()
    }

    /// The paths that this listing leaves out, unless `earlier` left them out for the same reason.
    pub(crate) fn newly_left_out(&self, earlier: &Self) -> Vec<(FilePath, LeftOut)> {
        let left_out = self.0.iter().filter_map(|entry| Some((&entry.path, entry.left_out()?)));
        left_out
            .filter(|(path, reason)| earlier.get(path.as_bytes()).and_then(Entry::left_out) != Some(*reason))
            .map(|(path, reason)| (path.clone(), reason))
            .collect()
    }
}

/// The database of which `path` is a log, or else `path` itself.
pub(crate) fn database_of(path: &FilePath) -> FilePath {
    DATABASE_LOG_SUFFIXES
        .iter()
        .find_map(|suffix| path.without_suffix(suffix))
        .unwrap_or_else(|| path.clone())
}

/// A file and the logs that it would have as a SQLite database. They make sense only together.
pub(crate) fn database_files(path: &FilePath) -> [FilePath; 3] {
    let database = database_of(path);
    let [wal, journal] = DATABASE_LOG_SUFFIXES.map(|suffix| database.with_suffix(suffix));
    [database, wal, journal]
}
