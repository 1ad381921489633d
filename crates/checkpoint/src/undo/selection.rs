//! Turns what the user asked to undo into the state that each path should go back to.

use std::collections::BTreeMap;
use std::io;

use crate::history::changes_by_path;
use crate::listing::database_of;
use crate::{Change, FilePath, Moment, State, Store, Turn, net_changes};

/// What to undo. An id may be shortened to its first characters.
#[derive(Clone, Debug)]
pub enum Selection {
    /// The last turn that changed something or, for each named path, the last that changed that.
    LastTurn,
    /// A turn or a step, and all that came after it.
    To(String),
    /// A step or a turn alone.
    Step(String),
    Session(String),
}

/// The state that one path should go back to, and what is known of its history.
#[derive(Debug)]
pub(super) struct UndoTarget {
    pub(super) target: State,
    /// Every state that the chosen steps found or left.
    pub(super) known: Vec<State>,
    /// The last known state, and any that an undo went back to. A file in another state holds someone else's work.
    pub(super) expected: Vec<State>,
    /// Someone else changed the file between two of the steps, and the later step built on that.
    pub(super) has_foreign_change: bool,
    /// The user named this very file, and so wants it back even so.
    pub(super) is_named: bool,
}

impl Selection {
    /// The turns, cut down to the chosen steps, and what becomes of each path.
    pub(super) fn resolve(
        &self,
        store: &Store,
        named: &[FilePath],
    ) -> io::Result<(Vec<Turn>, BTreeMap<FilePath, UndoTarget>)> {
        let everything = [None];
        let named: Vec<Option<&FilePath>> = named.iter().map(Some).collect();
        let common = match self {
            Self::LastTurn => None,
            Self::To(id) => Some(turns_from_id(store, id)?),
            Self::Step(id) => Some(single_turn_or_step(store, id)?),
            Self::Session(id) => Some(turns_of_session(store, id)?),
        };
        let (mut last_turns, mut wanted) = (Vec::<Turn>::new(), BTreeMap::new());
        for path in if named.is_empty() { &everything[..] } else { &named } {
            let turns = match &common {
                Some(turns) => &turns[..],
                None => {
                    last_turns.push(last_turn(store, *path)?);
                    &last_turns[last_turns.len() - 1..]
                }
            };
            let found = targets_in(turns, *path);
            if let Some(path) = path.filter(|_| found.is_empty()) {
                return Err(io::Error::other(format!("the chosen steps did not change `{path}`")));
            }
            wanted.extend(found);
        }
        last_turns.sort_by_key(|turn| turn.position);
        last_turns.dedup_by(|one, other| one.id == other.id);
        let turns = common.unwrap_or(last_turns);
        if let Some(first) = turns.first() {
            accept_states_left_by_undo(store, first.position, &mut wanted)?;
        }
        Ok((turns, wanted))
    }
}

/// A state that an earlier undo restored is not someone else's work. Otherwise, undoing one step would block undoing
/// the rest of its turn.
fn accept_states_left_by_undo(
    store: &Store,
    since: Moment,
    wanted: &mut BTreeMap<FilePath, UndoTarget>,
) -> io::Result<()> {
    for turn in store.turns()?.rev().take_while(|turn| turn.position > since).filter(Turn::is_undo) {
        for Change { path, after, .. } in net_changes(&turn.steps) {
            if let Some(wanted) = wanted
                .get_mut(&path)
                .filter(|target| target.known.iter().any(|state| state.is_same_as(&after)))
            {
                wanted.expected.push(after);
            }
        }
    }
    Ok(())
}

fn targets_in(turns: &[Turn], named: Option<&FilePath>) -> BTreeMap<FilePath, UndoTarget> {
    let mut wanted = BTreeMap::new();
    let by_path = changes_by_path(turns.iter().flat_map(|turn| &turn.steps));
    let is_chosen = |path: &FilePath| named.is_none_or(|named| is_part_of(path, named));
    if !by_path.keys().any(|path| is_chosen(path)) {
        return wanted;
    }
    for (path, changes) in by_path {
        let target = changes[0].before.clone();
        let is_folder_above = target.is_folder() && named.is_some_and(|named| named.is_under(path));
        if !is_chosen(path) && !is_folder_above {
            continue;
        }
        let (mut known, mut has_foreign_change) = (Vec::with_capacity(changes.len() + 1), false);
        known.push(target.clone());
        for Change { before, after, .. } in changes {
            has_foreign_change |= !known.iter().rev().any(|state| state.is_same_as(before));
            known.push(after.clone());
        }
        let is_named = named.is_some_and(|named| database_of(path) == database_of(named));
        let expected = known[known.len() - 1..].to_vec();
        wanted.insert(path.clone(), UndoTarget { target, known, expected, has_foreign_change, is_named });
    }
    wanted
}

fn is_part_of(path: &FilePath, named: &FilePath) -> bool {
    path.is_under(named) || database_of(path) == database_of(named)
}

fn last_turn(store: &Store, named: Option<&FilePath>) -> io::Result<Turn> {
    let is_chosen = |change: &Change| named.is_none_or(|named| is_part_of(&change.path, named));
    for mut turn in store.turns()?.rev().filter(|turn| !turn.is_undo()) {
        if turn.is_damaged || net_changes(&turn.steps).iter().any(is_chosen) {
            return Ok(turn);
        }
        // The turn made the named file and then lost it, so what is wanted is its last version.
        let is_loss = |change: &Change| Some(&change.path) == named && change.after == State::Absent;
        if let Some(last) = turn.steps.iter().rposition(|step| net_changes([step]).iter().any(is_loss)) {
            turn.keep_only_step(last);
            return Ok(turn);
        }
    }
    Err(io::Error::other(match named {
        Some(path) => {
            format!("no saved turn has changed `{path}`; `ccaudit undo --list` shows what each did")
        }
        None if store.turns()?.flat_map(|turn| turn.steps).any(|step| !net_changes([&step]).is_empty()) => {
            "every saved turn left the files as it found them, so there is nothing to undo; \
             `ccaudit undo --list` shows the steps, and `--step` takes one back"
                .to_owned()
        }
        None => "no saved turn has changed a file in this project, so there is nothing to undo".to_owned(),
    }))
}

/// The turn with this id, or the turn of the step with it. The step's index comes too.
fn find(store: &Store, id: &str) -> io::Result<(Turn, Option<usize>)> {
    let start = id.to_ascii_lowercase();
    let mut found = Vec::new();
    for turn in store.turns()?.rev() {
        let steps = turn.steps.iter().enumerate().map(|(index, step)| (&step.id, Some(index)));
        for (candidate, index) in [(&turn.id, None)].into_iter().chain(steps) {
            if *candidate == start {
                return Ok((turn.clone(), index));
            } else if candidate.starts_with(&start) && found.len() < 2 {
                found.push((turn.clone(), index));
            }
        }
    }
    only_match(found, "turn or step", id)
}

fn only_match<T>(mut found: Vec<T>, kind: &str, id: &str) -> io::Result<T> {
    let problem = match found.pop() {
        _ if id.is_empty() => "the id is empty".to_owned(),
        Some(one) if found.is_empty() => return Ok(one),
        Some(_) => format!("more than one {kind} has an id that starts with `{id}`"),
        None => format!("no saved {kind} in this project has the id `{id}`"),
    };
    Err(io::Error::other(format!("{problem}; `ccaudit undo --list` shows the ids")))
}

fn single_turn_or_step(store: &Store, id: &str) -> io::Result<Vec<Turn>> {
    let (mut turn, index) = find(store, id)?;
    if let Some(index) = index {
        turn.keep_only_step(index);
    }
    Ok(vec![turn])
}

fn turns_from_id(store: &Store, id: &str) -> io::Result<Vec<Turn>> {
    let (first, index) = find(store, id)?;
    let since = index.map_or(first.position, |index| first.steps[index].position);
    let later_part = |mut turn: Turn| {
        turn.keep_steps_since(since);
        (turn.position >= since || !turn.steps.is_empty()).then_some(turn)
    };
    Ok(store.turns()?.filter_map(later_part).collect())
}

fn turns_of_session(store: &Store, id: &str) -> io::Result<Vec<Turn>> {
    let mut sessions: BTreeMap<String, Vec<Turn>> = BTreeMap::new();
    for turn in store.turns()? {
        if let Some(session) = turn.session.clone().filter(|session| session.starts_with(id)) {
            sessions.entry(session).or_default().push(turn);
        }
    }
    sessions.remove(id).map_or_else(|| only_match(sessions.into_values().collect(), "session", id), Ok)
}
