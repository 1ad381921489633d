//! Rolls loose entries into archives. At every moment each entry is loose, in a whole archive, or both.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ccaudit_sys::files::{self, sync};
use jiff::Timestamp;
use serde::Deserialize;

use crate::archive::{self, Member, Unpacker, Zip};
use crate::folder::read_loose;
use crate::{Trail, WriteLock, name};

/// The entries of one archive are held in memory while it is made.
const ARCHIVE_ENTRIES: usize = 10_000;
const ARCHIVE_BYTES: usize = 32 << 20;
/// No writer takes this long, so its file is from one that was killed.
const ABANDONED_AFTER: Duration = Duration::from_hours(24);

/// What a compaction has done.
#[derive(Debug, Default)]
pub struct Compaction {
    /// Each new archive, and how many entries it holds.
    pub archives: Vec<(PathBuf, usize)>,
    /// Entries that an interrupted run had archived and not yet removed.
    pub finished: usize,
    /// Files that are named like entries and were left alone, with the cause.
    pub left: Vec<(PathBuf, String)>,
}

impl Trail {
    /// Archives the entries above this age, or all for an age of zero. `done` tells what was done even if the run
    /// fails. `progress` is given the count so far and the total.
    pub fn compact(
        &self,
        _lock: &WriteLock,
        older_than: Duration,
        done: &mut Compaction,
        progress: &mut dyn FnMut(usize, usize),
    ) -> io::Result<()> {
        let cutoff = if older_than.is_zero() {
            Timestamp::MAX
        } else {
            Timestamp::now().checked_sub(older_than).unwrap_or(Timestamp::MIN)
        };
        files::remove_staged(&self.archives_dir(), archive::STAGING_PREFIX, Duration::ZERO);
        files::remove_staged(&self.dir, super::record::STAGING_PREFIX, ABANDONED_AFTER);
        files::remove_staged(&self.seals_dir(), super::sealing::STAGING_PREFIX, ABANDONED_AFTER);
        self.seal_all(progress)?;
        let is_old = |_: &str, time| time < cutoff;
        self.in_batches(ARCHIVE_ENTRIES, is_old, progress, |names| self.compact_entries(names, done))
    }

    fn compact_entries(&self, names: &[String], done: &mut Compaction) -> io::Result<()> {
        let (mut members, mut bytes) = (Vec::new(), 0);
        for name in names {
            match self.read_member(name) {
                Ok(member) => {
                    bytes += member.bytes.len();
                    members.push(member);
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => done.left.push((self.dir.join(name), error.to_string())),
            }
            if bytes >= ARCHIVE_BYTES {
                self.move_to_archive(std::mem::take(&mut members), done)?;
                bytes = 0;
            }
        }
        self.move_to_archive(members, done)
    }

    fn read_member(&self, name: &str) -> io::Result<Member> {
        #[derive(Deserialize)]
        struct Dated {
            #[serde(rename = "timestamp")]
            _timestamp: Timestamp,
        }
        let bytes = read_loose(&self.dir.join(name))?;
        // Unlike `json::parse`, this copies nothing, which matters for a large entry.
        serde_json::from_slice::<Dated>(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes))
            .map_err(|error| io::Error::other(format!("it is not a valid entry: {error}")))?;
        // Readers go by the times in names, so those must decide an archive's span.
        Ok(Member { name: name.to_owned(), time: name::entry_time(name).unwrap_or_default(), bytes })
    }

    /// Puts the members in an archive, and then removes their loose files.
    fn move_to_archive(&self, mut members: Vec<Member>, done: &mut Compaction) -> io::Result<()> {
        let Some((first, last)) = span(&members) else { return Ok(()) };
        for earlier in self.archives()?.iter().filter(|archive| archive.overlaps(first, last)) {
            // An interrupted run may have archived some of these entries already. A damaged archive proves nothing.
            let (Ok(zip), mut unpacker) = (Zip::open(&earlier.path), Unpacker::default()) else { continue };
            let held: Vec<Member> =
                members.extract_if(.., |member| zip.holds(member, &mut unpacker)).collect();
            if !held.is_empty() {
                sync(&earlier.path).and_then(|()| sync(&self.archives_dir()))?;
                remove(&self.dir, &held)?;
                done.finished += held.len();
            }
        }
        let Some((first, last)) = span(&members) else { return Ok(()) };
        let staged = archive::stage(&self.archives_dir(), || members.iter().map(Ok))?;
        let names = [None, Some(Timestamp::now())]
            .map(|suffix| self.archives_dir().join(name::of_archive(first, last, suffix)));
        done.archives.push((staged.publish_new(names)?, members.len()));
        remove(&self.dir, &members)
    }
}

/// The times of the oldest and the newest member.
fn span(members: &[Member]) -> Option<(Timestamp, Timestamp)> {
    let times = || members.iter().map(|member| member.time);
    times().min().zip(times().max())
}

fn remove(folder: &Path, members: &[Member]) -> io::Result<()> {
    members.iter().try_for_each(|member| files::remove_if_present(&folder.join(&member.name)))
}
