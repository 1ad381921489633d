//! Goes through the trail newest first, in parallel, and skips what the dates in the names rule out.

use std::collections::BTreeMap;
use std::io;
use std::ops::{ControlFlow, RangeInclusive};

use ccaudit_sys::hash;
use jiff::Timestamp;

use super::entry::{Entry, Stored};
use super::filter::Filter;
use crate::archive::{Unpacker, Zip};
use crate::folder::{ArchiveFile, read_loose};
use crate::{Trail, name};

/// Each thread holds an archive and its matches.
const MAX_THREADS: usize = 4;
const LOOSE_PER_PART: usize = 1_000;

/// A file that could not be read.
#[derive(Clone, Debug)]
pub struct Damage {
    pub place: String,
    pub cause: String,
}

/// Hears how a long read goes.
pub trait Observer {
    fn progress(&mut self, done: usize, total: usize);
    fn damage(&mut self, damage: Damage);
}

enum Source<'a> {
    Archive(ArchiveFile),
    /// Oldest first.
    Loose(&'a [Box<str>]),
}

/// Sorts by age. Copies of one entry have the same.
type Rank = (Timestamp, Box<str>, u128);

/// What one source gave.
type Yield<T> = (Vec<(Rank, T)>, Vec<Damage>);

pub(super) struct Scan<'a, P> {
    pub(super) trail: &'a Trail,
    pub(super) span: RangeInclusive<Timestamp>,
    /// No more than this many will be taken.
    pub(super) limit: usize,
    /// Passes over an entry that a search by date would miss, since its archive's name rules it out.
    pub(super) is_strict: bool,
    /// Whether an entry of this name may be wanted.
    pub(super) is_worth_reading: &'a (dyn Fn(&str) -> bool + Sync),
    /// What to make of an entry, if anything. An error is the cause of its damage.
    pub(super) pick: P,
}

impl Trail {
    /// Gives `take` what `render` makes of each match, newest first, up to `limit` or until it breaks.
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
        let _lock = self.trail.hold_archives();
        let mut loose: Vec<Box<str>> = Vec::new();
        self.trail.each_loose(|name, time| {
            loose.extend((self.span.contains(&time) && (self.is_worth_reading)(name)).then(|| name.into()));
        })?;
        loose.sort_unstable_by(|one, other| name::by_age(one, other));
        let newest =
            |names: &[Box<str>]| names.last().and_then(|it| name::entry_time(it)).unwrap_or(Timestamp::MAX);
        let archives = self
            .trail
            .archives()?
            .into_iter()
            .filter(|it| it.first <= *self.span.end() && *self.span.start() <= it.last);
        let mut sources: Vec<(Timestamp, Source)> =
            archives.map(|it| (it.last, Source::Archive(it))).collect();
        sources.extend(loose.rchunks(LOOSE_PER_PART).map(|names| (newest(names), Source::Loose(names))));
        sources.sort_by_key(|(last, _)| std::cmp::Reverse(*last));

        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        let (mut held, mut wanted, mut done) = (BTreeMap::new(), self.limit, 0);
        while done < sources.len() && wanted > 0 {
            observer.progress(done, sources.len());
            // The newest source often has all that is wanted.
            let width = if done == 0 && self.limit < usize::MAX { 1 } else { threads };
            let round = &sources[done..sources.len().min(done + width)];
            for (found, damages) in self.read_all(round, wanted) {
                held.extend(found);
                damages.into_iter().for_each(|damage| observer.damage(damage));
            }
            done += round.len();
            // No source that is still to be read holds anything newer than this.
            let horizon = sources.get(done).map(|(last, _)| *last);
            while let Some(newest) = held.last_entry().filter(|it| wanted > 0 && Some(it.key().0) > horizon) {
                wanted -= 1;
                if take(newest.remove()).is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn read_all(&self, round: &[(Timestamp, Source)], wanted: usize) -> Vec<Yield<T>> {
        std::thread::scope(|scope| {
            let others: Vec<_> =
                round[1..].iter().map(|(_, source)| scope.spawn(move || self.read(source, wanted))).collect();
            let first = self.read(&round[0].1, wanted);
            let others = others
                .into_iter()
                .map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            [first].into_iter().chain(others).collect()
        })
    }

    fn read(&self, source: &Source, wanted: usize) -> Yield<T> {
        let (mut found, mut damages) = (Vec::new(), Vec::new());
        let mut visit = |name: &str, time, bytes: io::Result<&[u8]>, place: &dyn Fn() -> String| {
            let picked = bytes.map_err(|error| error.to_string()).and_then(|bytes| {
                Ok((self.pick)(Stored { name, time, bytes })?
                    .map(|it| ((time, name.into(), hash::short(bytes)), it)))
            });
            match picked {
                Ok(item) => found.extend(item),
                Err(cause) => damages.push(Damage { place: place(), cause }),
            }
            found.len() >= wanted
        };
        let in_span = |name: &str| {
            let time = if (self.is_worth_reading)(name) { name::entry_time(name) } else { None };
            time.filter(|time| self.span.contains(time))
        };
        match source {
            Source::Loose(names) => {
                for (name, time) in names.iter().rev().filter_map(|name| Some((name, in_span(name)?))) {
                    let (file, mut bytes) = (self.trail.dir.join(&**name), Vec::new());
                    let read = read_loose(&file).map(|it| bytes = it).map(|()| &bytes[..]);
                    if visit(name, time, read, &|| file.display().to_string()) {
                        break;
                    }
                }
            }
            Source::Archive(ArchiveFile { path, first, last }) => match Zip::open(path) {
                Err(error) => {
                    damages.push(Damage { place: path.display().to_string(), cause: error.to_string() });
                }
                Ok(zip) => {
                    let mut members: Vec<_> =
                        zip.members.iter().filter_map(|it| Some((in_span(&it.name)?, it))).collect();
                    members.sort_by_key(|(time, _)| *time);
                    let mut unpacker = Unpacker::default();
                    for (time, member) in members.into_iter().rev() {
                        let place = || format!("{} in {}", member.name, path.display());
                        let bytes = match zip.unpack(member, &mut unpacker) {
                            _ if self.is_strict && !(first..=last).contains(&&time) => {
                                Err(io::Error::other("it lies outside the dates in its archive's name"))
                            }
                            unpacked => unpacked,
                        };
                        if visit(&member.name, time, bytes, &place) {
                            break;
                        }
                    }
                }
            },
        }
        (found, damages)
    }
}
