//! Compares the entries with the seals, and the seals with each other.

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::ops::ControlFlow;

use jiff::Timestamp;

use super::entry::Stored;
use super::scan::{Damage, Observer, Scan};
use crate::Trail;
use crate::seal::{Listed, key};

/// More are counted, and not named.
const MAX_NAMED: usize = 1_000;

#[derive(Debug, Default)]
pub struct Verification {
    pub seals: usize,
    /// The hash of the last seal.
    pub head: Option<String>,
    /// What is wrong with the chain.
    pub breaks: Vec<String>,
    /// The number of the seal that has the hash that was asked about.
    pub anchor: Option<u64>,
    pub intact: usize,
    pub changed: Names,
    pub missing: Names,
    pub unsealed: Names,
    pub forgotten: usize,
    /// They have a tombstone and are still there.
    pub lingering: Names,
}

#[derive(Debug, Default)]
pub struct Names {
    pub count: usize,
    pub first: Vec<String>,
}

impl Names {
    fn add(&mut self, name: String) {
        self.count += 1;
        self.first.extend((self.first.len() < MAX_NAMED).then_some(name));
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Forgotten,
    Awaited,
    Seen,
}

/// A name's key, the key of its hash, and what became of it. A million of them take 48 MB.
type Sealed = (u128, u128, State);

impl Trail {
    pub fn verify(&self, against: Option<&str>, observer: &mut dyn Observer) -> io::Result<Verification> {
        let _lock = self.hold_archives();
        // Read before the seals, so that an entry is in one of the two whatever a hook does meanwhile.
        let marked: BTreeSet<Listed> = self.marked()?.collect();
        let (mut found, numbers) = (Verification::default(), self.seal_numbers()?);
        let mut sealed = self.read_chain(&numbers, against, &mut found);
        sealed.sort_unstable();
        sealed.dedup_by_key(|(name, hash, _)| (*name, *hash));
        found.forgotten = sealed.iter().filter(|it| it.2 == State::Forgotten).count();

        let pick = |stored: Stored| Ok(Some((Listed::of(stored.name, stored.bytes), stored.looks_whole())));
        let (mut altered, mut cut_off) = (HashSet::new(), Vec::new());
        let scan = Scan {
            is_worth_reading: &|_| true,
            trail: self,
            span: Timestamp::MIN..=Timestamp::MAX,
            limit: usize::MAX,
            is_strict: true,
            pick,
        };
        scan.run(observer, |(listed, is_whole): (Listed, bool)| {
            cut_off.extend((!is_whole).then(|| listed.name.clone()));
            let (name, hash) = (key(&listed.name), key(&listed.sha256));
            let start = sealed.partition_point(|it| it.0 < name);
            let is_known = sealed.get(start).is_some_and(|it| it.0 == name);
            match sealed[start..].iter_mut().take_while(|it| it.0 == name).find(|it| it.1 == hash) {
                Some((_, _, State::Forgotten)) => found.lingering.add(listed.name),
                Some((_, _, state)) => (*state, found.intact) = (State::Seen, found.intact + 1),
                None if is_known && !marked.contains(&listed) => {
                    altered.insert(name);
                    found.changed.add(listed.name);
                }
                None => found.unsealed.add(listed.name),
            }
            ControlFlow::Continue(())
        })?;
        cut_off
            .into_iter()
            .for_each(|place| observer.damage(Damage { place, cause: "it is no whole entry".to_owned() }));

        let absent = sealed.into_iter().filter(|it| it.2 == State::Awaited && !altered.contains(&it.0));
        let mut absent: HashSet<u128> = absent.map(|it| it.0).collect();
        for &number in &numbers[..if absent.is_empty() { 0 } else { numbers.len() }] {
            let entries = self.read_seal(number).and_then(|it| it.0).unwrap_or_default().entries;
            entries
                .into_iter()
                .filter(|it| absent.remove(&key(&it.name)))
                .for_each(|it| found.missing.add(it.name));
        }
        Ok(found)
    }

    fn read_chain(&self, numbers: &[u64], against: Option<&str>, found: &mut Verification) -> Vec<Sealed> {
        let (mut sealed, mut expected) = (Vec::new(), 1);
        for &number in numbers {
            let follows = number == std::mem::replace(&mut expected, number + 1);
            let (seal, hash) = self
                .read_seal(number)
                .map_or_else(|error| (Err(error), None), |(seal, hash)| (seal, Some(hash)));
            found.breaks.extend(match &seal {
                _ if !follows => Some(format!("the seal before seal {number} is missing")),
                Err(error) => Some(format!("seal {number} cannot be read: {error}")),
                Ok(seal) if seal.number != number => {
                    Some(format!("seal {number} was made as seal {}", seal.number))
                }
                Ok(seal) if seal.previous != found.head => Some(format!(
                    "seal {number} does not follow from the seal before it; one of them was changed"
                )),
                Ok(_) => None,
            });
            let seal = seal.unwrap_or_default();
            for (list, state) in [(&seal.entries, State::Awaited), (&seal.forgotten, State::Forgotten)] {
                sealed.extend(list.iter().map(|it| (key(&it.name), key(&it.sha256), state)));
            }
            found.anchor =
                found.anchor.or((against.is_some() && hash.as_deref() == against).then_some(number));
            (found.head, found.seals) = (hash, found.seals + 1);
        }
        sealed
    }
}
