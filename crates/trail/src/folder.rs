//! The trail's folder, and what lies in it.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::name;

/// Twice the largest hook event, which leaves room for escapes.
const MAX_ENTRY_MIB: u64 = 128;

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

pub(crate) struct Archive {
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

    pub(crate) fn archives(&self) -> io::Result<Vec<Archive>> {
        let items = match fs_err::read_dir(self.archives_dir()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            other => other?,
        };
        let mut archives = Vec::new();
        for item in items {
            let path = item?.path();
            if path.extension().is_some_and(|ending| ending == "zip") {
                let (first, last) =
                    name::archive_span(&path.file_name().unwrap_or_default().to_string_lossy());
                archives.push(Archive { path, first, last });
            }
        }
        archives.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(archives)
    }
}

/// An entry's bytes, from a file or an archive. `size` is only a hint, since an archive may lie.
pub(crate) fn read_entry(source: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is larger than the limit of {MAX_ENTRY_MIB} MiB"));
    if size > MAX_ENTRY_MIB << 20 {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    source.take((MAX_ENTRY_MIB << 20) + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_ENTRY_MIB << 20 { Err(too_large()) } else { Ok(bytes) }
}

pub(crate) fn read_loose(path: &Path) -> io::Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    let size = file.metadata()?.len();
    read_entry(file, size)
}
