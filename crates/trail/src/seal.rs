//! The format of the seals. Each lists a batch of entries by their hashes, and the hash of the seal before it.

use std::io;
use std::path::PathBuf;

use ccaudit_sys::{files, hash};
use serde::{Deserialize, Serialize};

use crate::Trail;
use crate::folder::names_in;

pub(crate) const VERSION: u32 = 1;
const LAST_NUMBER_FILE: &str = ".last";
/// A seal lists at most 10,000 entries, which take about 2 MB.
const MAX_SEAL_BYTES: u64 = 16 << 20;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Seal {
    pub(crate) version: u32,
    pub(crate) number: u64,
    pub(crate) timestamp: String,
    /// The hash of the seal before this one. `None` in the first seal.
    pub(crate) previous: Option<String>,
    pub(crate) entries: Vec<ListedEntry>,
    /// Tombstones: entries that were removed on purpose.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) forgotten: Vec<ListedEntry>,
}

/// A seal's file. The chain goes on from its hash even if the content is damaged.
pub(crate) struct SealFile {
    pub(crate) seal: io::Result<Seal>,
    pub(crate) hash: String,
}

/// An entry as a seal lists it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct ListedEntry {
    pub(crate) name: String,
    pub(crate) sha256: String,
}

impl ListedEntry {
    pub(crate) fn of(name: &str, bytes: &[u8]) -> Self {
        Self { name: name.to_owned(), sha256: hash::of(bytes) }
    }

    /// The name of the empty file by which a writer says that this entry awaits a seal.
    pub(crate) fn marker(&self) -> String {
        format!("{}.{}", self.name, self.sha256)
    }
}

/// A short hash to keep in place of a name, so that a million of them fit in memory.
pub(crate) fn key(name: &str) -> u128 {
    hash::short(name.as_bytes())
}

impl Trail {
    pub(crate) fn seals_dir(&self) -> PathBuf {
        self.dir.join("seals")
    }

    pub(crate) fn markers_dir(&self) -> PathBuf {
        self.seals_dir().join("pending")
    }

    pub(crate) fn seal_file(&self, number: u64) -> PathBuf {
        self.seals_dir().join(format!("{number:08}.json"))
    }

    /// Fails only if the file cannot be read at all.
    pub(crate) fn read_seal_file(&self, number: u64) -> io::Result<SealFile> {
        let bytes = files::read_regular(&self.seal_file(number), MAX_SEAL_BYTES)?;
        let seal = match serde_json::from_slice::<Seal>(&bytes) {
            Ok(seal) if seal.version > VERSION => Err(io::Error::other("a newer ccaudit wrote it")),
            parsed => parsed.map_err(io::Error::other),
        };
        Ok(SealFile { seal, hash: hash::of(&bytes) })
    }

    /// A valid seal and its hash.
    pub(crate) fn read_seal(&self, number: u64) -> io::Result<(Seal, String)> {
        let SealFile { seal, hash } = self.read_seal_file(number)?;
        Ok((seal?, hash))
    }

    /// The numbers of all seals, in order.
    pub(crate) fn seal_numbers(&self) -> io::Result<Vec<u64>> {
        let number_of = |name: String| {
            let number: u64 = name.strip_suffix(".json")?.parse().ok()?;
            (number < u64::MAX && self.seal_file(number).ends_with(&name)).then_some(number)
        };
        let mut numbers: Vec<u64> = names_in(&self.seals_dir())?.filter_map(number_of).collect();
        numbers.sort_unstable();
        Ok(numbers)
    }

    /// The seals that can be read, in order.
    pub(crate) fn seals(&self) -> io::Result<impl Iterator<Item = Seal>> {
        Ok(self.seal_numbers()?.into_iter().filter_map(|number| Some(self.read_seal(number).ok()?.0)))
    }

    /// 0 if there is no seal. A remembered number saves listing the folder, which grows with the trail.
    pub(crate) fn last_seal_number(&self) -> io::Result<u64> {
        let exists = |number: &u64| self.seal_file(*number).symlink_metadata().is_ok();
        let text = files::read_regular(&self.markers_dir().join(LAST_NUMBER_FILE), 32).unwrap_or_default();
        match String::from_utf8_lossy(&text).parse().ok().filter(exists) {
            Some(known) => Ok((known..u64::MAX).take_while(exists).last().unwrap_or(known)),
            None => Ok(self.seal_numbers()?.pop().unwrap_or(0)),
        }
    }

    /// Losing this number only costs time, so errors are ignored.
    pub(crate) fn remember_last_seal(&self, number: u64) {
        let file = self.markers_dir().join(LAST_NUMBER_FILE);
        let _ = files::remove_if_present(&file);
        let _ = files::write_private(&file, number.to_string().as_bytes());
    }

    /// The entries that hooks have marked as waiting for a seal.
    pub(crate) fn marked(&self) -> io::Result<impl Iterator<Item = ListedEntry>> {
        Ok(names_in(&self.markers_dir())?.filter_map(|marker| {
            let (name, sha256) = marker.rsplit_once('.')?;
            let is_valid = crate::name::entry_time(name).is_some() && sha256.len() == 64;
            is_valid.then(|| ListedEntry { name: name.to_owned(), sha256: sha256.to_owned() })
        }))
    }
}
