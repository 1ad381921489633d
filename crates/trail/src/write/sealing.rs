//! Adds seals. Hooks run in parallel, so a seal is created exclusively, and a hook that loses the race tries again.

use std::collections::{BTreeSet, HashSet};
use std::io;

use ccaudit_sys::files::{self, Staged};
use jiff::Timestamp;

use crate::archive::{Unpacker, Zip};
use crate::folder::{names_in, read_loose};
use crate::seal::{ListedEntry, Seal, SealFile, VERSION, key};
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
        self.append(self.waiting_for_seal()?.take(MAX_LISTED).collect(), Vec::new())?;
        if self.is_small()? { self.seal_all(&mut |_, _| {}) } else { Ok(()) }
    }

    fn waiting_for_seal(&self) -> io::Result<impl Iterator<Item = ListedEntry>> {
        Ok(self.marked()?.filter(|listed| !self.remove_if_lost(listed)))
    }

    fn is_small(&self) -> io::Result<bool> {
        if self.last_seal_number()? >= SMALL_CHAIN || names_in(&self.dir)?.nth(SMALL_FOLDER).is_some() {
            return Ok(false);
        }
        let archives = self.archives()?;
        let sizes =
            archives.iter().flat_map(|archive| archive.path.metadata()).map(|metadata| metadata.len());
        Ok(sizes.sum::<u64>() < SMALL_ARCHIVES_BYTES)
    }

    /// Also seals entries without a marker: those of claude-code-audit-trail, and of a hook that was killed.
    pub fn seal_all(&self, progress: &mut dyn FnMut(usize, usize)) -> io::Result<()> {
        let mut marked = self.waiting_for_seal()?.peekable();
        while marked.peek().is_some() {
            self.append(marked.by_ref().take(MAX_LISTED).collect(), Vec::new())?;
        }
        // By name alone: an entry that has been changed must not be sealed anew.
        let mut sealed = HashSet::new();
        for seal in self.seals()? {
            sealed.extend(seal.entries.iter().chain(&seal.forgotten).map(|listed| key(&listed.name)));
        }
        let (archives, mut unpacker) = (self.archives()?, Unpacker::default());
        for (done, archive) in archives.iter().enumerate() {
            progress(done, archives.len());
            // An archive that cannot be read is left unsealed. `verify` reports it.
            let Ok(zip) = Zip::open(&archive.path) else { continue };
            let mut unsealed = Vec::new();
            for member in &zip.members {
                if name::entry_time(&member.name).is_some()
                    && !sealed.contains(&key(&member.name))
                    && let Ok(bytes) = zip.unpack(member, &mut unpacker)
                {
                    unsealed.push(ListedEntry::of(&member.name, &bytes));
                }
            }
            sealed.extend(unsealed.iter().map(|listed| key(&listed.name)));
            for batch in unsealed.chunks(MAX_LISTED) {
                self.append(batch.iter().cloned().collect(), Vec::new())?;
            }
        }
        self.in_batches(
            MAX_LISTED,
            |name, _| !sealed.contains(&key(name)),
            progress,
            |names| {
                let listed = names
                    .iter()
                    .filter_map(|name| Some(ListedEntry::of(name, &read_loose(&self.dir.join(name)).ok()?)));
                self.append(listed.collect(), Vec::new())
            },
        )
    }

    pub(super) fn seal_tombstones(&self, forgotten: impl Iterator<Item = ListedEntry>) -> io::Result<()> {
        let mut forgotten = forgotten.peekable();
        while forgotten.peek().is_some() {
            self.append(BTreeSet::new(), forgotten.by_ref().take(MAX_LISTED).collect())?;
        }
        Ok(())
    }

    /// Adds one seal for these entries and tombstones, and removes the entries' markers.
    fn append(&self, batch: BTreeSet<ListedEntry>, forgotten: Vec<ListedEntry>) -> io::Result<()> {
        if batch.is_empty() && forgotten.is_empty() {
            return Ok(());
        }
        files::create_private_dir(&self.markers_dir())?;
        let mut seal =
            Seal { version: VERSION, entries: batch.iter().cloned().collect(), forgotten, ..Seal::default() };
        self.sync_before_sealing(&seal.entries)?;
        let mut last = self.last_seal_number()?;
        loop {
            if last > 0 {
                let SealFile { seal: earlier, hash } = self.read_seal_file(last).map_err(|error| {
                    let file = self.seal_file(last);
                    io::Error::new(
                        error.kind(),
                        format!("cannot read the last seal, `{}`: {error}", file.display()),
                    )
                })?;
                // Another hook may have just sealed some of the same entries.
                let taken: BTreeSet<ListedEntry> = earlier.unwrap_or_default().entries.into_iter().collect();
                seal.entries.retain(|listed| !taken.contains(listed));
                seal.previous = Some(hash);
            }
            if seal.entries.is_empty() && seal.forgotten.is_empty() {
                break;
            }
            (seal.number, seal.timestamp) = (last + 1, name::timestamp(Timestamp::now()));
            let text = serde_json::to_string(&seal)?.replace("{\"name\"", "\n{\"name\"") + "\n";
            let staged = Staged::with_content(&self.seals_dir(), STAGING_PREFIX, text.as_bytes())?;
            match staged.publish_new([self.seal_file(seal.number)]) {
                Ok(_) => {
                    self.remember_last_seal(seal.number);
                    break;
                }
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => last += 1,
                Err(error) => return Err(error),
            }
        }
        for listed in &batch {
            files::remove_if_present(&self.markers_dir().join(listed.marker()))?;
        }
        Ok(())
    }
}
