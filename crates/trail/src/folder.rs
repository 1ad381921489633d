//! The trail's folder, and what lies in it.

use std::collections::BinaryHeap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::name;

/// Twice the largest hook event, which leaves room for escapes.
pub(crate) const MAX_ENTRY_BYTES: u64 = 128 << 20;
/// A larger folder is listed more than once.
const NAMES_AT_ONCE: usize = 300_000;

#[derive(Clone, Debug)]
pub struct Trail {
    pub dir: PathBuf,
}

#[derive(Debug, Default)]
pub struct Summary {
    pub loose: usize,
    pub archives: usize,
    pub bytes: u64,
    pub last_entry: Option<Timestamp>,
}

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
            summary.bytes += path.metadata().map_or(0, |it| it.len());
            summary.last_entry = summary.last_entry.max(Some(time).filter(|time| *time < Timestamp::MAX));
        };
        let archives = self.archives()?;
        archives.iter().for_each(|archive| add(&archive.path, archive.last));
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

    /// Each file that is named like an entry, in no order.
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

    /// Keeps others from reading or changing archives until it is dropped. Writers of entries need no lock.
    pub(crate) fn lock_archives(&self) -> io::Result<File> {
        self.create()?;
        ccaudit_sys::files::lock(&self.lock_file())
    }

    /// Keeps entries from moving while they are read. A folder that we may not write to is read without it.
    pub(crate) fn hold_archives(&self) -> Option<File> {
        let file = File::open(self.lock_file())
            .or_else(|_| ccaudit_sys::files::open_private(&self.lock_file()))
            .ok()?;
        file.lock_shared().ok().map(|()| file)
    }

    fn lock_file(&self) -> PathBuf {
        self.dir.join(".ccaudit-lock")
    }

    pub(crate) fn archives(&self) -> io::Result<Vec<ArchiveFile>> {
        let zips =
            items(&self.archives_dir())?.filter(|name| name.to_lowercase().ends_with(".zip")).map(|name| {
                let (first, last) = name::archive_span(&name);
                ArchiveFile { path: self.archives_dir().join(name), first, last }
            });
        let mut archives: Vec<_> = zips.collect();
        archives.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(archives)
    }
}

/// The names in a folder, which need not exist.
pub(crate) fn items(folder: &Path) -> io::Result<impl Iterator<Item = String> + use<>> {
    let listing = match fs_err::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        other => Some(other?),
    };
    Ok(listing.into_iter().flatten().flatten().map(|item| item.file_name().to_string_lossy().into_owned()))
}

pub(crate) fn read_loose(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > MAX_ENTRY_BYTES {
        return Err(too_large(MAX_ENTRY_BYTES));
    }
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(size).read_to_end(&mut bytes).map(|_| bytes)
}

pub(crate) fn too_large(limit_bytes: u64) -> io::Error {
    io::Error::other(format!("it is larger than the limit of {} MiB", limit_bytes >> 20))
}
