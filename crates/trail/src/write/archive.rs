//! Writes an archive so that it is either whole and on the disk, or not there.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Write};
use std::path::Path;

use ccaudit_sys::files::Staged;
use jiff::Timestamp;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::folder::read_entry;

pub(super) const STAGING_PREFIX: &str = ".ccaudit-archive-";

pub(crate) type Zip = ZipArchive<BufReader<File>>;

pub(super) struct Member {
    pub(super) name: String,
    pub(super) time: Timestamp,
    pub(super) bytes: Vec<u8>,
}

pub(crate) fn open(path: &Path) -> io::Result<Zip> {
    Ok(ZipArchive::new(BufReader::new(File::open(path)?))?)
}

/// Whether the archive gives back exactly this member.
pub(super) fn holds(zip: &mut Zip, member: &Member) -> bool {
    let size = member.bytes.len() as u64;
    zip.by_name(&member.name)
        .is_ok_and(|file| file.size() == size && read_entry(file, size).is_ok_and(|it| it == member.bytes))
}

/// A synced archive that has been read back, and has no name yet.
pub(super) fn stage(folder: &Path, members: &[Member]) -> io::Result<Staged> {
    // Made in memory: the zip writer would print its own complaint about a full disk.
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for member in members {
        let time = jiff::tz::TimeZone::UTC.to_datetime(member.time);
        let (date, clock) = (
            (time.year() as u16, time.month() as u8, time.day() as u8),
            (time.hour() as u8, time.minute() as u8, time.second() as u8),
        );
        let modified = zip::DateTime::from_date_and_time(date.0, date.1, date.2, clock.0, clock.1, clock.2)
            .unwrap_or_default();
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
        zip.start_file(&member.name, options.unix_permissions(0o600).last_modified_time(modified))?;
        zip.write_all(&member.bytes)?;
    }
    let staged = Staged::with_content(folder, STAGING_PREFIX, zip.finish()?.get_ref())?;
    let mut written = open(staged.path())?;
    match members.iter().find(|member| !holds(&mut written, member)) {
        Some(member) => {
            Err(io::Error::other(format!("`{}` did not read back from the new archive", member.name)))
        }
        None => Ok(staged),
    }
}
