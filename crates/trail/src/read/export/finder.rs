//! Finds a sealed entry by its name, loose or in an archive.

use std::io;
use std::path::{Path, PathBuf};

use ccaudit_sys::hash;

use crate::archive::{Unpacker, Zip};
use crate::folder::{ArchiveFile, read_loose};
use crate::read::entry::{Entry, Stored};
use crate::read::large::Location;
use crate::seal::ListedEntry;
use crate::{Trail, name};

pub(super) struct EntryFinder<'a> {
    trail: &'a Trail,
    archives: Vec<ArchiveFile>,
    /// The last archive stays open, because the entries of one seal mostly share one. `None` inside if it is damaged.
    open: Option<(PathBuf, Option<Zip>)>,
    unpacker: Unpacker,
}

pub(super) struct FoundEntry {
    pub(super) entry: Entry,
    /// The entry differs from what was sealed.
    pub(super) is_altered: bool,
}

impl<'a> EntryFinder<'a> {
    pub(super) fn new(trail: &'a Trail) -> io::Result<Self> {
        Ok(Self { trail, archives: trail.archives()?, open: None, unpacker: Unpacker::default() })
    }

    /// Prefers a copy that matches the seal. An error says why no copy can be sent.
    pub(super) fn find(&mut self, listed: &ListedEntry) -> Result<FoundEntry, String> {
        // A forged seal must not make us send some other file.
        let time = name::entry_time(&listed.name)
            .filter(|_| !listed.name.contains(['/', '\\']))
            .ok_or("this is not the name of an entry")?;
        let candidates = self.archives.iter().filter(|archive| archive.overlaps(time, time));
        let mut archives: Vec<PathBuf> = candidates.map(|archive| archive.path.clone()).collect();
        archives.sort_by_key(|path| self.open.as_ref().is_some_and(|(open, _)| open == path));
        let loose = Location::Loose(self.trail.dir.join(&listed.name));

        let mut result = Err("it is sealed, and is missing or damaged".to_owned());
        for location in std::iter::once(loose).chain(archives.into_iter().rev().map(Location::Archive)) {
            let bytes = match &location {
                Location::Loose(file) => read_loose(file).ok(),
                Location::Archive(file) => self.read_archived(file, &listed.name),
            };
            let Some(bytes) = bytes else { continue };
            let is_altered = hash::of(&bytes) != listed.sha256;
            let stored = Stored { name: &listed.name, time, bytes: &bytes, location: &location };
            result = stored.parse().map(|entry| FoundEntry { entry, is_altered });
            if !is_altered {
                break;
            }
        }
        result
    }

    fn read_archived(&mut self, path: &Path, name: &str) -> Option<Vec<u8>> {
        self.open.take_if(|(open, _)| open != path);
        let (_, zip) = self.open.get_or_insert_with(|| (path.to_owned(), Zip::open(path).ok()));
        let zip = zip.as_ref()?;
        zip.unpack(zip.find(name)?, &mut self.unpacker).ok()
    }
}
