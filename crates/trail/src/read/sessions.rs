//! Reads whole sessions, for a review.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use jiff::Timestamp;
use serde_json::value::RawValue;

use super::entry::{Entry, Stored};
use super::scan::Scan;
use super::spool::{Slot, Spool};
use super::{Filter, Observer};
use crate::review::{Fact, FactKind, Place, Session};
use crate::{Trail, name};

/// A fact, with the session that it belongs to.
pub(super) struct SessionFact {
    pub(super) session: String,
    pub(super) is_stop: bool,
    time: Timestamp,
    /// The entry's [`Place`] and its [`Fact`].
    json: Box<RawValue>,
}

impl SessionFact {
    pub(super) fn of(Entry { time, record, .. }: &Entry) -> Option<Self> {
        let fact = Fact::of(*time, record)?;
        Some(Self {
            session: record.session_name.clone(),
            is_stop: matches!(fact.kind, FactKind::Stop { .. } | FactKind::End { .. }),
            time: *time,
            json: serde_json::value::to_raw_value(&(Place::of(record), fact)).ok()?,
        })
    }
}

/// Groups facts by session. It takes them newest first, as the trail is read, while a session is built oldest first.
/// So they wait in a spool, where each points to the next newer fact of its session.
pub(super) struct SessionCollector {
    facts: Spool,
    chains: HashMap<String, Chain>,
}

struct Chain {
    oldest: Slot,
    last_active: Timestamp,
}

impl SessionCollector {
    pub(super) fn new(temp_dir: &Path) -> Self {
        Self { facts: Spool::new(temp_dir), chains: HashMap::new() }
    }

    pub(super) fn add(&mut self, SessionFact { session, time, json, .. }: SessionFact) -> io::Result<()> {
        let newer = self.chains.get(&session).map(|chain| chain.oldest);
        let oldest = self.facts.add(&serde_json::to_vec(&(newer, json))?)?;
        self.chains.entry(session).or_insert(Chain { oldest, last_active: time }).oldest = oldest;
        Ok(())
    }

    pub(super) fn into_sessions(self) -> Sessions {
        let mut chains: Vec<_> = self.chains.into_iter().collect();
        chains.sort_by(|(id, chain), (other_id, other)| {
            (chain.last_active, id).cmp(&(other.last_active, other_id))
        });
        Sessions { facts: self.facts, chains }
    }
}

/// Sessions, each of which is built when it is reached. The most recently active one comes first.
pub struct Sessions {
    facts: Spool,
    /// The next one is last.
    chains: Vec<(String, Chain)>,
}

impl Sessions {
    fn build(&mut self, id: &str, oldest: Slot) -> io::Result<Session> {
        let (mut session, mut next) = (None, Some(oldest));
        while let Some(slot) = next {
            let (newer, (place, fact)): (_, (Place, Fact)) = serde_json::from_slice(&self.facts.read(slot)?)?;
            session.get_or_insert_with(|| Session::new(id.to_owned(), place)).add(fact);
            next = newer;
        }
        Ok(session.unwrap_or_default())
    }
}

impl Iterator for Sessions {
    type Item = io::Result<Session>;

    fn next(&mut self) -> Option<Self::Item> {
        let (id, chain) = self.chains.pop()?;
        Some(self.build(&id, chain.oldest))
    }
}

/// The ids of the sessions that a search has found.
#[derive(Default)]
pub struct SessionIds {
    ids: BTreeSet<String>,
    /// Some entry's file is not named after its session, so names cannot rule any entry out.
    has_misnamed_entry: bool,
}

impl SessionIds {
    pub fn of(id: &str) -> Self {
        Self { ids: BTreeSet::from([id.to_owned()]), has_misnamed_entry: false }
    }

    pub fn first(&self) -> Option<&str> {
        self.ids.first().map(String::as_str)
    }

    pub fn count(&self) -> usize {
        self.ids.len()
    }

    /// Keeps only this id if it is among them, since it may also be the start of others.
    pub fn prefer(&mut self, id: &str) {
        if self.ids.contains(id) {
            self.ids.retain(|other| other == id);
        }
    }

    pub(super) fn contains(&self, id: &str) -> bool {
        self.ids.contains(id)
    }

    pub(super) fn add(&mut self, id: String, file_name: &str) {
        let part = name::session_part(&id);
        self.has_misnamed_entry |= !name::possible_sessions(file_name).any(|session| session == part);
        self.ids.insert(id);
    }
}

impl Trail {
    /// The newest `limit` sessions that have a matching entry in a folder that `is_wanted` accepts.
    pub fn find_sessions(
        &self,
        filter: &Filter,
        limit: usize,
        mut is_wanted: impl FnMut(&str) -> bool,
        observer: &mut dyn Observer,
    ) -> io::Result<SessionIds> {
        let mut found = SessionIds::default();
        let summary = |Entry { name, record, .. }: Entry| {
            record.has_session().then_some((record.session_name, record.directory, name))
        };
        self.search(filter, usize::MAX, observer, summary, |summary| {
            if let Some((id, directory, name)) = summary
                && is_wanted(&directory)
            {
                found.add(id, &name);
            }
            if found.ids.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(found)
    }

    /// Reads these sessions from their first entries up to `until`. Other sessions' entries are skipped by their names.
    pub fn sessions(
        &self,
        wanted: &SessionIds,
        until: Option<Timestamp>,
        temp_dir: &Path,
        observer: &mut dyn Observer,
    ) -> io::Result<Sessions> {
        let mut collector = SessionCollector::new(temp_dir);
        if wanted.ids.is_empty() {
            return Ok(collector.into_sessions());
        }
        let parts: BTreeSet<String> = wanted.ids.iter().map(|id| name::session_part(id)).collect();
        let is_named_for_one = |name: &str| {
            wanted.has_misnamed_entry || name::possible_sessions(name).any(|part| parts.contains(part))
        };
        let pick = |stored: Stored| {
            let entry = stored.parse()?;
            Ok(SessionFact::of(&entry).filter(|fact| wanted.ids.contains(&fact.session)))
        };
        let span = Filter { until, ..Filter::default() }.span();
        let scan = Scan {
            trail: self,
            span,
            limit: usize::MAX,
            is_strict: false,
            is_worth_reading: &is_named_for_one,
            pick,
        };
        let mut added = Ok(());
        scan.run(observer, |fact| {
            added = collector.add(fact);
            if added.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        added.map(|()| collector.into_sessions())
    }
}
