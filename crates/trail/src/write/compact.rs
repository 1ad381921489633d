//! Rolls loose entries into archives. At every moment each entry is loose, in a whole archive, or both.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use ccaudit_sys::files::{self, sync};
use jiff::Timestamp;
use serde::Deserialize;

use crate::archive::{self, Member, Unpacker, Zip};
use crate::folder::read_loose;
use crate::{Trail, name};

/// Each archive is held in memory while it is made.
const ARCHIVE_ENTRIES: usize = 10_000;
const ARCHIVE_BYTES: usize = 32 << 20;
/// No writer takes this long, so its file is from one that was killed.
const ABANDONED_AFTER: Duration = Duration::from_hours(24);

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
    /// `done` tells what was done even if the run fails. `progress` is given the count so far and the total.
    pub fn compact(
        &self,
        older_than: Duration,
        done: &mut Compaction,
        progress: &mut dyn FnMut(usize, usize),
    ) -> io::Result<()> {
        let cutoff = if older_than.is_zero() {
            Timestamp::MAX
        } else {
            Timestamp::now().checked_sub(older_than).unwrap_or(Timestamp::MIN)
        };
        let _lock = self.lock_archives()?;
        files::remove_staged(&self.archives_dir(), archive::STAGING_PREFIX, Duration::ZERO);
        files::remove_staged(&self.dir, super::record::STAGING_PREFIX, ABANDONED_AFTER);
        files::remove_staged(&self.seals_dir(), super::sealing::STAGING_PREFIX, ABANDONED_AFTER);
        self.seal_all(progress)?;
        self.in_batches(
            ARCHIVE_ENTRIES,
            |_, time| time < cutoff,
            progress,
            |names| {
                let (mut batch, mut bytes) = (Vec::new(), 0);
                for name in names {
                    match self.member(name) {
                        Ok(member) => {
                            bytes += member.bytes.len();
                            batch.push(member);
                        }
                        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                        Err(error) => done.left.push((self.dir.join(name), error.to_string())),
                    }
                    if bytes >= ARCHIVE_BYTES {
                        self.archive(std::mem::take(&mut batch), done)?;
                        bytes = 0;
                    }
                }
                self.archive(batch, done)
            },
        )
    }

    fn member(&self, name: &str) -> io::Result<Member> {
        #[derive(Deserialize)]
        struct Dated {
            #[serde(rename = "timestamp")]
            _timestamp: Timestamp,
        }
        let bytes = read_loose(&self.dir.join(name))?;
        ccaudit_agent::json::parse::<Dated>(&bytes)
            .map_err(|error| io::Error::other(format!("it is no entry: {error}")))?;
        // Readers go by the times in names, so those must decide an archive's span.
        Ok(Member { name: name.to_owned(), time: name::entry_time(name).unwrap_or_default(), bytes })
    }

    fn archive(&self, mut members: Vec<Member>, done: &mut Compaction) -> io::Result<()> {
        let Some((first, last)) = span(&members) else { return Ok(()) };
        for earlier in self.archives()?.iter().filter(|it| it.first <= last && first <= it.last) {
            // One that is damaged holds nothing that we can rely on.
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
        let staged = archive::stage(&self.archives_dir(), &members)?;
        let names = [None, Some(Timestamp::now())]
            .map(|suffix| self.archives_dir().join(name::of_archive(first, last, suffix)));
        done.archives.push((staged.publish_new(names)?, members.len()));
        remove(&self.dir, &members)
    }
}

fn span(members: &[Member]) -> Option<(Timestamp, Timestamp)> {
    let times = || members.iter().map(|member| member.time);
    times().min().zip(times().max())
}

fn remove(folder: &Path, members: &[Member]) -> io::Result<()> {
    members.iter().try_for_each(|member| files::remove_if_present(&folder.join(&member.name)))
}
