//! Lists the trail's folder: the loose entries, which are single files, and the archives.

use std::collections::BinaryHeap;
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::name;

/// Twice the largest hook event, which leaves room for escapes.
pub(crate) const MAX_ENTRY_BYTES: u64 = 128 << 20;
/// Bounds the memory for names. A folder with more entries is listed more than once.
const NAMES_AT_ONCE: usize = 300_000;

/// A trail on the disk. Making this value reads and creates nothing.
#[derive(Clone, Debug)]
pub struct Trail {
    pub dir: PathBuf,
}

/// The size of a trail, for `status`.
#[derive(Debug, Default)]
pub struct Summary {
    pub loose: usize,
    pub archives: usize,
    pub bytes: u64,
    pub last_entry: Option<Timestamp>,
}

/// An archive, with the times of its first and last entries as its name gives them.
pub(crate) struct ArchiveFile {
    pub(crate) path: PathBuf,
    pub(crate) first: Timestamp,
    pub(crate) last: Timestamp,
}

impl Trail {
    pub fn create(&self) -> io::Result<()> {
        ccaudit_sys::files::create_private_dir(&self.archives_dir())
    }

    pub fn summary(&self) -> io::Result<Summary> {
        let mut summary = Summary::default();
        let mut add = |path: &Path, time: Timestamp| {
            summary.bytes += path.metadata().map_or(0, |metadata| metadata.len());
            summary.last_entry = summary.last_entry.max(Some(time).filter(|time| *time < Timestamp::MAX));
        };
        let archives = self.archives()?;
        for archive in &archives {
            add(&archive.path, archive.last);
        }
        let mut loose = 0;
        self.each_loose(|name, time| {
            loose += 1;
            add(&self.dir.join(name), time);
        })?;
        Ok(Summary { loose, archives: archives.len(), ..summary })
    }

    pub(crate) fn archives_dir(&self) -> PathBuf {
        self.dir.join("archives")
    }

    /// Visits each regular file that is named like an entry, in no particular order.
    pub(crate) fn each_loose(&self, mut visit: impl FnMut(&str, Timestamp)) -> io::Result<()> {
        for item in fs_err::read_dir(&self.dir)? {
            let item = item?;
            if let Some(name) = item.file_name().to_str()
                && let Some(time) = name::entry_time(name)
                && item.file_type().is_ok_and(|kind| kind.is_file())
            {
                visit(name, time);
            }
        }
        Ok(())
    }

    /// Gives `work` the names of the wanted loose entries, oldest first and `size` at a time, in bounded memory.
    pub(crate) fn in_batches(
        &self,
        size: usize,
        is_wanted: impl Fn(&str, Timestamp) -> bool,
        progress: &mut dyn FnMut(usize, usize),
        mut work: impl FnMut(&[String]) -> io::Result<()>,
    ) -> io::Result<()> {
        let (mut after, mut done) = (String::new(), 0);
        loop {
            let (mut oldest, mut total) = (BinaryHeap::new(), done);
            self.each_loose(|name, time| {
                if *name > *after && is_wanted(name, time) {
                    total += 1;
                    oldest.push(name.to_owned());
                    if oldest.len() > NAMES_AT_ONCE {
                        oldest.pop();
                    }
                }
            })?;
            let mut names = oldest.into_sorted_vec();
            for batch in names.chunks(size) {
                progress(done, total);
                work(batch)?;
                done += batch.len();
            }
            match names.pop() {
                Some(last) if done < total => after = last,
                _ => return Ok(()),
            }
        }
    }

    /// The archives, sorted by name.
    pub(crate) fn archives(&self) -> io::Result<Vec<ArchiveFile>> {
        let mut archives = Vec::new();
        for name in names_in(&self.archives_dir())?.filter(|name| name.to_lowercase().ends_with(".zip")) {
            let (first, last) = name::archive_span(&name);
            archives.push(ArchiveFile { path: self.archives_dir().join(name), first, last });
        }
        archives.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(archives)
    }
}

impl ArchiveFile {
    /// Whether the dates in the archive's name leave room for an entry from `first` to `last`.
    pub(crate) fn overlaps(&self, first: Timestamp, last: Timestamp) -> bool {
        self.first <= last && first <= self.last
    }
}

/// The names in a folder, which need not exist.
pub(crate) fn names_in(folder: &Path) -> io::Result<impl Iterator<Item = String> + use<>> {
    let listing = match fs_err::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        other => Some(other?),
    };
    Ok(listing.into_iter().flatten().flatten().map(|item| item.file_name().to_string_lossy().into_owned()))
}

/// Reads an entry that is in no archive.
pub(crate) fn read_loose(path: &Path) -> io::Result<Vec<u8>> {
    ccaudit_sys::files::read_regular(path, MAX_ENTRY_BYTES)
}
