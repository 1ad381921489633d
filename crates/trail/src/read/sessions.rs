//! Reads whole sessions, for a review.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::ops::ControlFlow;

use super::entry::{Entry, Stored};
use super::scan::Scan;
use super::{Filter, Observer};
use crate::review::{Fact, FactKind, Place, Session};
use crate::{Trail, name};

/// A fact, with the session that it belongs to.
pub(super) struct SessionFact {
    pub(super) session: String,
    place: Place,
    fact: Fact,
}

impl SessionFact {
    pub(super) fn of(Entry { time, record, .. }: &Entry) -> Option<Self> {
        let fact = Fact::of(*time, record)?;
        Some(Self { session: record.session_name.clone(), place: Place::of(record), fact })
    }

    pub(super) fn is_stop(&self) -> bool {
        matches!(self.fact.kind, FactKind::Stop { .. } | FactKind::End { .. })
    }
}

/// Groups facts by session. It takes them newest first, as the trail is read.
#[derive(Default)]
pub(super) struct SessionCollector(HashMap<String, (Place, Vec<Fact>)>);

impl SessionCollector {
    pub(super) fn add(&mut self, SessionFact { session, place, fact }: SessionFact) {
        let (oldest_place, facts) = self.0.entry(session).or_default();
        *oldest_place = place;
        facts.push(fact);
    }

    /// The most recently active session comes first.
    pub(super) fn into_sessions(self) -> Vec<Session> {
        let mut sessions = Vec::new();
        for (id, (place, facts)) in self.0 {
            let mut session = Session::new(id, place);
            for fact in facts.into_iter().rev() {
                session.add(fact);
            }
            sessions.push(session);
        }
        sessions.sort_by(|one, other| (other.last_active, &other.id).cmp(&(one.last_active, &one.id)));
        sessions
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

    /// Reads these sessions from their first entries up to `until`. The most recently active one comes first. Other
    /// sessions' entries are skipped by their names.
    pub fn sessions(
        &self,
        wanted: &SessionIds,
        until: Option<jiff::Timestamp>,
        observer: &mut dyn Observer,
    ) -> io::Result<Vec<Session>> {
        if wanted.ids.is_empty() {
            return Ok(Vec::new());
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
        let mut collector = SessionCollector::default();
        let scan = Scan {
            trail: self,
            span,
            limit: usize::MAX,
            is_strict: false,
            is_worth_reading: &is_named_for_one,
            pick,
        };
        scan.run(observer, |fact| {
            collector.add(fact);
            ControlFlow::Continue(())
        })?;
        Ok(collector.into_sessions())
    }
}
