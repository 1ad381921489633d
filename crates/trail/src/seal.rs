//! The format of the seals. Each lists a batch of entries by their hashes, and the hash of the seal before it.

use std::io;
use std::path::PathBuf;

use ccaudit_sys::hash;
use serde::{Deserialize, Serialize};

use crate::Trail;
use crate::folder::{items, read_loose};

pub(crate) const VERSION: u32 = 1;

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
            name.strip_suffix(".json")?.parse().ok().filter(|it| self.seal_file(*it).ends_with(&name))
        };
        let mut numbers: Vec<u64> = items(&self.seals_dir())?.filter_map(number).collect();
        numbers.sort_unstable();
        Ok(numbers)
    }

    /// 0 if there is none. It takes a few dozen looks, however many there are.
    pub(crate) fn last_seal_number(&self) -> u64 {
        let exists = |number| self.seal_file(number).symlink_metadata().is_ok();
        let (mut present, mut absent) = (0, 1);
        while absent < 1 << 40 && exists(absent) {
            (present, absent) = (absent, absent * 2);
        }
        while absent - present > 1 {
            let middle = present.midpoint(absent);
            *if exists(middle) { &mut present } else { &mut absent } = middle;
        }
        present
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
