//! The format of the seals. Each lists a batch of entries by their hashes, and the hash of the seal before it.

use std::io;
use std::path::PathBuf;

use ccaudit_sys::hash;
use serde::{Deserialize, Serialize};

use crate::Trail;
use crate::folder::{items, read_loose};

pub(crate) const VERSION: u32 = 1;
const LAST_NOTE: &str = ".last";

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Seal {
    pub(crate) version: u32,
    pub(crate) number: u64,
    pub(crate) timestamp: String,
    /// `None` in the first.
    pub(crate) previous: Option<String>,
    pub(crate) entries: Vec<Listed>,
    /// Tombstones: entries that were removed on purpose.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) forgotten: Vec<Listed>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Listed {
    pub(crate) name: String,
    pub(crate) sha256: String,
}

impl Listed {
    pub(crate) fn of(name: &str, bytes: &[u8]) -> Self {
        Self { name: name.to_owned(), sha256: hash::of(bytes) }
    }

    /// The name of the empty file by which a writer says that this entry awaits a seal.
    pub(crate) fn marker(&self) -> String {
        format!("{}.{}", self.name, self.sha256)
    }
}

/// Stands for a name where a million must fit in memory.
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

    /// The seal and its own hash. That can be had even if the file is no seal.
    pub(crate) fn read_seal(&self, number: u64) -> io::Result<(io::Result<Seal>, String)> {
        let bytes = read_loose(&self.seal_file(number))?;
        let seal = serde_json::from_slice(&bytes).map_err(io::Error::other).and_then(|seal: Seal| {
            if seal.version > VERSION { Err(io::Error::other("a newer ccaudit wrote it")) } else { Ok(seal) }
        });
        Ok((seal, hash::of(&bytes)))
    }

    /// In order.
    pub(crate) fn seal_numbers(&self) -> io::Result<Vec<u64>> {
        let number = |name: String| {
            name.strip_suffix(".json")?
                .parse()
                .ok()
                .filter(|it| *it < u64::MAX && self.seal_file(*it).ends_with(&name))
        };
        let mut numbers: Vec<u64> = items(&self.seals_dir())?.filter_map(number).collect();
        numbers.sort_unstable();
        Ok(numbers)
    }

    /// Those that can be read, in order.
    pub(crate) fn seals(&self) -> io::Result<impl Iterator<Item = Seal>> {
        Ok(self.seal_numbers()?.into_iter().filter_map(|number| self.read_seal(number).ok()?.0.ok()))
    }

    /// 0 if there is none. A note spares us a listing, which grows with the trail.
    pub(crate) fn last_seal_number(&self) -> io::Result<u64> {
        let exists = |number: &u64| self.seal_file(*number).symlink_metadata().is_ok();
        let noted =
            std::fs::read_to_string(self.markers_dir().join(LAST_NOTE)).ok().and_then(|it| it.parse().ok());
        match noted.filter(exists) {
            Some(noted) => Ok((noted..u64::MAX).take_while(exists).last().unwrap_or(noted)),
            None => Ok(self.seal_numbers()?.pop().unwrap_or(0)),
        }
    }

    pub(crate) fn note_last_seal(&self, number: u64) {
        let _ = std::fs::write(self.markers_dir().join(LAST_NOTE), number.to_string());
    }

    pub(crate) fn marked(&self) -> io::Result<impl Iterator<Item = Listed>> {
        Ok(items(&self.markers_dir())?.filter_map(|marker| {
            let (name, sha256) = marker
                .rsplit_once('.')
                .filter(|(name, hash)| crate::name::entry_time(name).is_some() && hash.len() == 64)?;
            Some(Listed { name: name.to_owned(), sha256: sha256.to_owned() })
        }))
    }
}
