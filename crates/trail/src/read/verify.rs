//! Compares the entries with the seals, and the seals with each other.

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::ops::ControlFlow;

use jiff::Timestamp;

use super::entry::Stored;
use super::scan::{Damage, Observer, Scan};
use crate::Trail;
use crate::seal::{ListedEntry, SealFile, key};
use crate::unsynced::is_lost_in_power_cut;

/// Entries past this number are only counted.
const MAX_NAMED: usize = 1_000;

/// The result of `trail verify`.
#[derive(Debug, Default)]
pub struct Verification {
    pub seals: usize,
    /// The hash of the last seal.
    pub head: Option<String>,
    /// What is wrong with the chain.
    pub breaks: Vec<String>,
    /// The number of the seal whose hash was given with `--against`.
    pub anchor: Option<u64>,
    pub intact: usize,
    pub changed: Names,
    pub missing: Names,
    pub unsealed: Names,
    pub forgotten: usize,
    /// Entries that have a tombstone and are still there.
    pub forgotten_but_present: Names,
}

/// A count of entries, with the names of the first ones.
#[derive(Debug, Default)]
pub struct Names {
    pub count: usize,
    pub first: Vec<String>,
}

impl Names {
    fn add(&mut self, name: String) {
        self.count += 1;
        if self.first.len() < MAX_NAMED {
            self.first.push(name);
        }
    }
}

/// `Forgotten` sorts first, so that a tombstone wins when duplicates are dropped.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Forgotten,
    NotFound,
    Found,
}

/// An entry that a seal lists. It keeps only [`key`]s, so that a million of them take 48 MB.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SealedEntry {
    name: u128,
    hash: u128,
    state: State,
}

impl Trail {
    /// `against` is a head that the user noted earlier, and that some seal must still have.
    pub fn verify(&self, against: Option<&str>, observer: &mut dyn Observer) -> io::Result<Verification> {
        let _lock = self.lock_for_reading();
        // The markers are read before the seals, so that an entry is in one of the two whatever a hook does meanwhile.
        let marked: BTreeSet<ListedEntry> = self.marked()?.collect();
        let (mut result, numbers) = (Verification::default(), self.seal_numbers()?);
        let mut sealed = self.read_chain(&numbers, against, &mut result);
        sealed.sort_unstable();
        sealed.dedup_by_key(|entry| (entry.name, entry.hash));
        result.forgotten = sealed.iter().filter(|entry| entry.state == State::Forgotten).count();

        let pick = |stored: Stored| {
            let is_lost = is_lost_in_power_cut(stored.name, stored.bytes)
                && marked.iter().any(|listed| listed.name == stored.name);
            Ok(Some((ListedEntry::of(stored.name, stored.bytes), stored.looks_complete() || is_lost)))
        };
        let (mut altered, mut cut_off) = (HashSet::new(), Vec::new());
        let scan = Scan {
            is_worth_reading: &|_| true,
            trail: self,
            span: Timestamp::MIN..=Timestamp::MAX,
            limit: usize::MAX,
            is_strict: true,
            pick,
        };
        scan.run(observer, |(listed, is_complete): (ListedEntry, bool)| {
            if !is_complete {
                cut_off.push(listed.name.clone());
            }
            let (name, hash) = (key(&listed.name), key(&listed.sha256));
            let start = sealed.partition_point(|entry| entry.name < name);
            let is_name_sealed = sealed.get(start).is_some_and(|entry| entry.name == name);
            let mut versions = sealed[start..].iter_mut().take_while(|entry| entry.name == name);
            match versions.find(|entry| entry.hash == hash) {
                Some(entry) if entry.state == State::Forgotten => {
                    result.forgotten_but_present.add(listed.name);
                }
                Some(entry) => {
                    entry.state = State::Found;
                    result.intact += 1;
                }
                None if is_name_sealed && !marked.contains(&listed) => {
                    altered.insert(name);
                    result.changed.add(listed.name);
                }
                None => result.unsealed.add(listed.name),
            }
            ControlFlow::Continue(())
        })?;
        for place in cut_off {
            observer.damage(Damage { place, cause: "it is not a complete entry".to_owned() });
        }

        let is_missing =
            |entry: &SealedEntry| entry.state == State::NotFound && !altered.contains(&entry.name);
        let missing = sealed.into_iter().filter(is_missing).map(|entry| entry.name).collect();
        result.missing = self.names_of(missing, &numbers);
        Ok(result)
    }

    /// Reads the seals again to turn keys back into names.
    fn names_of(&self, mut keys: HashSet<u128>, numbers: &[u64]) -> Names {
        let mut names = Names::default();
        for &number in numbers {
            if keys.is_empty() {
                break;
            }
            let Ok((seal, _)) = self.read_seal(number) else { continue };
            for listed in seal.entries {
                if keys.remove(&key(&listed.name)) {
                    names.add(listed.name);
                }
            }
        }
        names
    }

    /// Checks that each seal follows from the one before it, and returns all that they list.
    fn read_chain(
        &self,
        numbers: &[u64],
        against: Option<&str>,
        result: &mut Verification,
    ) -> Vec<SealedEntry> {
        let (mut sealed, mut expected_number) = (Vec::new(), 1);
        for &number in numbers {
            let (seal, hash) = match self.read_seal_file(number) {
                Ok(SealFile { seal, hash }) => (seal, Some(hash)),
                Err(error) => (Err(error), None),
            };
            result.breaks.extend(match &seal {
                _ if number != expected_number => Some(format!("the seal before seal {number} is missing")),
                Err(error) => Some(format!("seal {number} cannot be read: {error}")),
                Ok(seal) if seal.number != number => {
                    Some(format!("seal {number} was made as seal {}", seal.number))
                }
                Ok(seal) if seal.previous != result.head => Some(format!(
                    "seal {number} does not follow from the seal before it; one of them was changed"
                )),
                Ok(_) => None,
            });
            let seal = seal.unwrap_or_default();
            for (list, state) in [(&seal.entries, State::NotFound), (&seal.forgotten, State::Forgotten)] {
                for listed in list {
                    sealed.push(SealedEntry { name: key(&listed.name), hash: key(&listed.sha256), state });
                }
            }
            if against.is_some() && hash.as_deref() == against {
                result.anchor.get_or_insert(number);
            }
            result.head = hash;
            result.seals += 1;
            expected_number = number + 1;
        }
        sealed
    }
}
