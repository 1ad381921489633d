//! Reads the trail newest first, on several threads and in bounded memory. The dates in the names of entries and
//! archives decide what can be skipped.

use std::collections::BTreeMap;
use std::io;
use std::ops::{ControlFlow, RangeInclusive};
use std::sync::{Mutex, MutexGuard, PoisonError};

use ccaudit_sys::{files, hash};
use jiff::Timestamp;

use super::entry::{Entry, Stored};
use super::filter::Filter;
use super::large::{LARGE_ENTRY_BYTES, Location};
use crate::archive::{Unpacker, Zip};
use crate::folder::{ArchiveFile, read_loose};
use crate::{Trail, name};

/// Each thread holds an archive and its matches.
const MAX_THREADS: usize = 4;
const LOOSE_PER_SOURCE: usize = 1_000;
/// A thread pauses once its matches come to this size, so that they can be handed on and freed.
const MAX_BYTES_PER_BATCH: usize = 12 << 20;
/// The same while many matches are waiting, as they are if the dates of many archives overlap.
const MAX_BYTES_PER_SMALL_BATCH: usize = 64 << 10;

/// A file that could not be read.
#[derive(Clone, Debug)]
pub struct Damage {
    pub place: String,
    pub cause: String,
}

/// Is told about the progress of a long read, and about damaged files.
pub trait Observer {
    fn progress(&mut self, done: usize, total: usize);
    fn damage(&mut self, damage: Damage);
}

/// A share of the trail that one thread reads.
enum Source<'a> {
    /// Names, oldest first.
    Loose(&'a [Box<str>]),
    Archive(ArchiveFile),
    OpenArchive(Box<OpenArchive>),
}

struct OpenArchive {
    file: ArchiveFile,
    zip: Zip,
    /// The wanted members that are still to be read, oldest first, each with its index in `zip.members`.
    unread: Vec<(Timestamp, usize)>,
}

/// Sorts entries by age. It ends in a hash of the bytes, so that only true copies of an entry are equal.
type SortKey = (Timestamp, Box<str>, u128);

struct Match<T> {
    value: T,
    /// The size of the entry's file.
    bytes: usize,
}

/// What one thread read from a source before it ended or paused.
struct Batch<'a, T> {
    matches: Vec<(SortKey, Match<T>)>,
    bytes: usize,
    max_bytes: usize,
    damages: Vec<Damage>,
    rest: Option<Source<'a>>,
}

pub(super) struct Scan<'a, P> {
    pub(super) trail: &'a Trail,
    pub(super) span: RangeInclusive<Timestamp>,
    /// The most matches that will be taken.
    pub(super) limit: usize,
    /// Reports an entry as damaged if it lies outside the dates in its archive's name, where a search would miss it.
    pub(super) is_strict: bool,
    /// Whether an entry with this name may be wanted.
    pub(super) is_worth_reading: &'a (dyn Fn(&str) -> bool + Sync),
    /// Turns an entry into a match, or into `None`. An error says why the entry is damaged.
    pub(super) pick: P,
}

impl Trail {
    /// Calls `render` on each match, on several threads. Hands the results to `take`, newest first, until there have
    /// been `limit` or `take` breaks.
    pub fn search<T: Send>(
        &self,
        filter: &Filter,
        limit: usize,
        observer: &mut dyn Observer,
        render: impl Fn(Entry) -> T + Sync,
        take: impl FnMut(T) -> ControlFlow<()>,
    ) -> io::Result<()> {
        let matcher = filter.matcher();
        let pick = |stored: Stored| Ok(matcher.pick(stored)?.map(&render));
        Scan { trail: self, span: filter.span(), limit, is_strict: false, is_worth_reading: &|_| true, pick }
            .run(observer, take)
    }
}

impl<T: Send, P: Fn(Stored) -> Result<Option<T>, String> + Sync> Scan<'_, P> {
    pub(super) fn run(
        &self,
        observer: &mut dyn Observer,
        mut take: impl FnMut(T) -> ControlFlow<()>,
    ) -> io::Result<()> {
        let _lock = self.trail.lock_for_reading();
        let loose = self.loose_names()?;
        let mut sources = self.sources(&loose)?;
        let total = sources.len();
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        // Matches wait here until no unread source can hold a newer one.
        let mut waiting: BTreeMap<SortKey, Match<T>> = BTreeMap::new();
        let (mut wanted, mut waiting_bytes, mut is_first_round) = (self.limit, 0, true);
        while !sources.is_empty() && wanted > 0 {
            observer.progress(total - sources.len(), total);
            // The newest source often has all that a limited search wants. And while many matches are waiting, only
            // the newest source can release them.
            let is_backed_up = waiting_bytes > MAX_BYTES_PER_BATCH;
            let max_bytes = if is_backed_up { MAX_BYTES_PER_SMALL_BATCH } else { MAX_BYTES_PER_BATCH };
            let width = if is_backed_up || is_first_round && self.limit < usize::MAX { 1 } else { threads };
            is_first_round = false;
            let round = sources.split_off(sources.len().saturating_sub(width));
            for batch in self.read_in_parallel(round, wanted, max_bytes) {
                waiting_bytes += batch.bytes;
                for (key, found) in batch.matches {
                    waiting_bytes -= waiting.insert(key, found).map_or(0, |copy| copy.bytes);
                }
                for damage in batch.damages {
                    observer.damage(damage);
                }
                if let Some(rest) = batch.rest {
                    let time = rest.newest_time();
                    sources.insert(sources.partition_point(|(other, _)| *other <= time), (time, rest));
                }
            }
            let newest_unread = sources.last().map(|(time, _)| *time);
            while wanted > 0
                && let Some(newest) = waiting.last_entry()
                && Some(newest.key().0) > newest_unread
            {
                wanted -= 1;
                waiting_bytes -= newest.get().bytes;
                if take(newest.remove().value).is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// The names of the loose entries that may be wanted, oldest first.
    fn loose_names(&self) -> io::Result<Vec<Box<str>>> {
        let mut names: Vec<Box<str>> = Vec::new();
        self.trail.each_loose(|name, time| {
            if self.span.contains(&time) && (self.is_worth_reading)(name) {
                names.push(name.into());
            }
        })?;
        names.sort_unstable_by(|one, other| name::by_age(one, other));
        Ok(names)
    }

    /// Each source with the time of its newest entry. The next one to read comes last.
    fn sources<'a>(&self, loose: &'a [Box<str>]) -> io::Result<Vec<(Timestamp, Source<'a>)>> {
        let mut archives = self.trail.archives()?;
        archives.retain(|archive| archive.overlaps(*self.span.start(), *self.span.end()));
        let all = archives
            .into_iter()
            .map(Source::Archive)
            .chain(loose.rchunks(LOOSE_PER_SOURCE).map(Source::Loose));
        let mut sources: Vec<_> = all.rev().map(|source| (source.newest_time(), source)).collect();
        sources.sort_by_key(|(time, _)| *time);
        Ok(sources)
    }

    /// The batches come newest source first.
    fn read_in_parallel<'a>(
        &self,
        mut round: Vec<(Timestamp, Source<'a>)>,
        wanted: usize,
        max_bytes: usize,
    ) -> Vec<Batch<'a, T>> {
        let Some((_, newest)) = round.pop() else { return Vec::new() };
        std::thread::scope(|scope| {
            let threads: Vec<_> = round
                .into_iter()
                .rev()
                .map(|(_, source)| scope.spawn(move || self.read(source, wanted, max_bytes)))
                .collect();
            let mut batches = vec![self.read(newest, wanted, max_bytes)];
            for thread in threads {
                batches.push(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            }
            batches
        })
    }

    fn read<'a>(&self, source: Source<'a>, wanted: usize, max_bytes: usize) -> Batch<'a, T> {
        let mut batch = Batch { matches: Vec::new(), bytes: 0, max_bytes, damages: Vec::new(), rest: None };
        match source {
            Source::Loose(names) => self.read_loose_entries(names, wanted, &mut batch),
            Source::OpenArchive(archive) => self.read_archive(archive, wanted, &mut batch),
            Source::Archive(file) => match Zip::open(&file.path) {
                Ok(zip) => {
                    let unread = self.wanted_members(&zip);
                    self.read_archive(Box::new(OpenArchive { file, zip, unread }), wanted, &mut batch);
                }
                Err(error) => {
                    batch
                        .damages
                        .push(Damage { place: file.path.display().to_string(), cause: error.to_string() });
                }
            },
        }
        batch
    }

    fn wanted_members(&self, zip: &Zip) -> Vec<(Timestamp, usize)> {
        let mut members = Vec::new();
        for (index, member) in zip.members.iter().enumerate() {
            if (self.is_worth_reading)(&member.name)
                && let Some(time) = name::entry_time(&member.name)
                && self.span.contains(&time)
            {
                members.push((time, index));
            }
        }
        members.sort_unstable();
        members
    }

    fn read_loose_entries<'a>(&self, mut names: &'a [Box<str>], wanted: usize, batch: &mut Batch<'a, T>) {
        while batch.matches.len() < wanted
            && let Some((name, older)) = names.split_last()
        {
            if batch.bytes > batch.max_bytes {
                batch.rest = Some(Source::Loose(names));
                return;
            }
            names = older;
            let Some(time) = name::entry_time(name) else { continue };
            let file = self.trail.dir.join(&**name);
            let (_large_entry_lock, bytes) = match files::read_regular(&file, LARGE_ENTRY_BYTES as u64) {
                Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                    (Some(lock_for_large_entry()), read_loose(&file))
                }
                other => (None, other),
            };
            if let Err(cause) = self.add_if_picked(name, time, bytes, &Location::Loose(file.clone()), batch) {
                batch.damages.push(Damage { place: file.display().to_string(), cause });
            }
        }
    }

    fn read_archive(&self, mut archive: Box<OpenArchive>, wanted: usize, batch: &mut Batch<T>) {
        let (location, mut unpacker) = (Location::Archive(archive.file.path.clone()), Unpacker::default());
        while batch.matches.len() < wanted
            && let Some(&(time, index)) = archive.unread.last()
        {
            if batch.bytes > batch.max_bytes {
                batch.rest = Some(Source::OpenArchive(archive));
                return;
            }
            archive.unread.pop();
            let member = &archive.zip.members[index];
            let _large_entry_lock = (member.size() > LARGE_ENTRY_BYTES as u64).then(lock_for_large_entry);
            let bytes = if self.is_strict && !archive.file.overlaps(time, time) {
                Err(io::Error::other("it lies outside the dates in its archive's name"))
            } else {
                archive.zip.unpack(member, &mut unpacker)
            };
            if let Err(cause) = self.add_if_picked(&member.name, time, bytes, &location, batch) {
                let place = format!("{} in {}", member.name, archive.file.path.display());
                batch.damages.push(Damage { place, cause });
            }
        }
    }

    /// An error says why the entry is damaged.
    fn add_if_picked(
        &self,
        name: &str,
        time: Timestamp,
        bytes: io::Result<Vec<u8>>,
        location: &Location,
        batch: &mut Batch<T>,
    ) -> Result<(), String> {
        let bytes = bytes.map_err(|error| error.to_string())?;
        if let Some(value) = (self.pick)(Stored { name, time, bytes: &bytes, location })? {
            batch.bytes += bytes.len();
            batch
                .matches
                .push(((time, name.into(), hash::short(&bytes)), Match { value, bytes: bytes.len() }));
        }
        Ok(())
    }
}

impl Source<'_> {
    /// No entry in the source is newer than this.
    fn newest_time(&self) -> Timestamp {
        let time = match self {
            Self::Loose(names) => names.last().and_then(|name| name::entry_time(name)),
            Self::Archive(file) => Some(file.last),
            Self::OpenArchive(archive) => archive.unread.last().map(|(time, _)| *time),
        };
        time.unwrap_or(Timestamp::MAX)
    }
}

/// Lets only one thread at a time hold a large entry in memory.
fn lock_for_large_entry() -> MutexGuard<'static, ()> {
    static LOCK: Mutex<()> = Mutex::new(());
    LOCK.lock().unwrap_or_else(PoisonError::into_inner)
}
