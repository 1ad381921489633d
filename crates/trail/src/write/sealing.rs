//! Adds seals. Hooks run in parallel, so a seal is created exclusively, and one who loses the race tries again.

use std::collections::{BTreeSet, HashSet};
use std::io;

use ccaudit_sys::files::{self, Staged};
use jiff::Timestamp;

use crate::archive::{Unpacker, Zip};
use crate::folder::{items, read_loose};
use crate::seal::{Listed, Seal, VERSION, key};
use crate::{Trail, name};

pub(super) const STAGING_PREFIX: &str = ".ccaudit-seal-";
const MAX_LISTED: usize = 10_000;
/// Up to these sizes, looking at everything costs no more than a millisecond or two.
const SMALL_FOLDER: usize = 300;
const SMALL_CHAIN: u64 = 30;
const SMALL_ARCHIVES_BYTES: u64 = 200_000;

impl Trail {
    /// Seals what writers have marked, at a cost that does not grow with the trail.
    pub fn seal_recent(&self) -> io::Result<()> {
        self.append(self.marked()?.take(MAX_LISTED).collect(), Vec::new())?;
        let is_small = self.last_seal_number()? < SMALL_CHAIN
            && items(&self.dir)?.nth(SMALL_FOLDER).is_none()
            && self.archives()?.iter().flat_map(|it| it.path.metadata()).map(|it| it.len()).sum::<u64>()
                < SMALL_ARCHIVES_BYTES;
        if is_small { self.seal_all(&mut |_, _| {}) } else { Ok(()) }
    }

    /// Also seals what has no marker: the old tool's entries, and those of a writer that was killed.
    pub fn seal_all(&self, progress: &mut dyn FnMut(usize, usize)) -> io::Result<()> {
        let mut marked = self.marked()?.peekable();
        while marked.peek().is_some() {
            self.append(marked.by_ref().take(MAX_LISTED).collect(), Vec::new())?;
        }
        // By name alone: an entry that has been changed must not be sealed anew.
        let mut sealed = HashSet::new();
        for seal in self.seals()? {
            sealed.extend(seal.entries.iter().chain(&seal.forgotten).map(|it| key(&it.name)));
        }
        let (archives, mut unpacker) = (self.archives()?, Unpacker::default());
        for (done, archive) in archives.iter().enumerate() {
            progress(done, archives.len());
            // What cannot be read cannot be vouched for. `verify` reports it.
            let Ok(zip) = Zip::open(&archive.path) else { continue };
            let new = zip
                .members
                .iter()
                .filter(|it| name::entry_time(&it.name).is_some() && !sealed.contains(&key(&it.name)));
            let new: Vec<Listed> = new
                .filter_map(|it| Some(Listed::of(&it.name, zip.unpack(it, &mut unpacker).ok()?)))
                .collect();
            sealed.extend(new.iter().map(|it| key(&it.name)));
            new.chunks(MAX_LISTED)
                .try_for_each(|batch| self.append(batch.iter().cloned().collect(), Vec::new()))?;
        }
        self.in_batches(
            MAX_LISTED,
            |name, _| !sealed.contains(&key(name)),
            progress,
            |names| {
                let listed = names
                    .iter()
                    .filter_map(|name| Some(Listed::of(name, &read_loose(&self.dir.join(name)).ok()?)));
                self.append(listed.collect(), Vec::new())
            },
        )
    }

    pub(super) fn seal_tombstones(&self, forgotten: impl Iterator<Item = Listed>) -> io::Result<()> {
        let mut forgotten = forgotten.peekable();
        while forgotten.peek().is_some() {
            self.append(BTreeSet::new(), forgotten.by_ref().take(MAX_LISTED).collect())?;
        }
        Ok(())
    }

    fn append(&self, batch: BTreeSet<Listed>, forgotten: Vec<Listed>) -> io::Result<()> {
        if batch.is_empty() && forgotten.is_empty() {
            return Ok(());
        }
        files::create_private_dir(&self.markers_dir())?;
        let mut seal =
            Seal { version: VERSION, entries: batch.iter().cloned().collect(), forgotten, ..Seal::default() };
        let mut last = self.last_seal_number()?;
        loop {
            if last > 0 {
                let (earlier, hash) = self.read_seal(last)?;
                let taken: BTreeSet<Listed> = earlier.unwrap_or_default().entries.into_iter().collect();
                seal.entries.retain(|listed| !taken.contains(listed));
                seal.previous = Some(hash);
            }
            if seal.entries.is_empty() && seal.forgotten.is_empty() {
                break;
            }
            (seal.number, seal.timestamp) = (last + 1, name::timestamp(Timestamp::now()));
            let text = serde_json::to_string(&seal)?.replace("{\"name\"", "\n{\"name\"") + "\n";
            match Staged::with_content(&self.seals_dir(), STAGING_PREFIX, text.as_bytes())?
                .publish_new([self.seal_file(last + 1)])
            {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => last += 1,
                other => break other.map(|_| self.note_last_seal(last + 1))?,
            }
        }
        batch
            .iter()
            .try_for_each(|listed| files::remove_if_present(&self.markers_dir().join(listed.marker())))
    }
}
