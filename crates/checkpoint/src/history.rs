//! The turns and their steps. Each turn is a file of records, named so that the files sort by time.
//!
//! A clock that is set back must not reorder the history. So turns, steps and changes are sorted by their *position*:
//! their time plus a shift, which is zero unless the history already reaches past that time.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use ccaudit_sys::files;
use serde::{Deserialize, Serialize};

use crate::store::Locked;
use crate::{Change, FilePath, Moment, Store, json_lines};

const MAX_TEXT_BYTES: usize = 2_000;
const HUGE_TURN_BYTES: u64 = 1 << 20;

/// What an agent did between a prompt and its stop, or one run of undo.
#[derive(Clone, Debug, Default)]
pub struct Turn {
    pub id: String,
    /// `None` for a run of undo.
    pub session: Option<String>,
    pub agent: Option<String>,
    /// The start of the prompt, redacted.
    pub prompt: Option<String>,
    pub started: Moment,
    /// Turns are sorted by this, and not by `started`.
    pub position: Moment,
    /// `None` if no hook reported the turn's end.
    pub ended: Option<Moment>,
    /// HEAD's commit and branch when the turn started.
    pub head: Option<String>,
    pub branch: Option<String>,
    /// HEAD's commit when the turn ended.
    pub head_at_end: Option<String>,
    /// Oldest first.
    pub steps: Vec<Step>,
    /// False if a selection has kept only some of the turn's steps.
    pub is_whole: bool,
    /// If later steps were dropped: when the first of them began.
    pub(crate) cut_at: Option<Moment>,
    /// Some records cannot be read, so the turn may have changed more than `steps` shows.
    pub is_damaged: bool,
}

/// What one call changed, or what changed between two calls.
#[derive(Clone, Debug)]
pub struct Step {
    pub id: String,
    pub time: Moment,
    pub(crate) position: Moment,
    /// The start of the call's command, redacted.
    pub command: String,
    /// Effects that restoring files cannot undo, such as a push, described for the user.
    pub outside_effects: Vec<String>,
    /// Some of the step's changes may be someone else's: they came between calls, or the call may never have run.
    pub(crate) is_uncertain: bool,
    /// Each change with its position among all of the store's changes. Calls overlap, so the order of steps is not
    /// enough.
    changes: Vec<(Order, Change)>,
}

/// The checkpoint that recorded a change, and the change's number there.
pub(crate) type Order = (Moment, usize);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Record {
    Start(Start),
    Step(StepRecord),
    End { time: Moment, head: Option<String> },
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Start {
    pub(crate) session: Option<String>,
    pub(crate) agent: Option<String>,
    pub(crate) prompt: Option<String>,
    pub(crate) head: Option<String>,
    pub(crate) branch: Option<String>,
    /// How far the position in the file's name is ahead of the turn's time.
    #[serde(default, skip_serializing_if = "Duration::is_zero")]
    pub(crate) shift: Duration,
}

/// A step as it is stored. A long call has one record for each checkpoint that was taken while it ran.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct StepRecord {
    pub(crate) id: String,
    pub(crate) time: Moment,
    pub(crate) command: String,
    pub(crate) outside_effects: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_uncertain: bool,
    pub(crate) changes: Vec<(Order, Change)>,
}

impl Turn {
    pub fn is_undo(&self) -> bool {
        self.session.is_none() && !self.is_damaged
    }

    pub(crate) fn file_name(&self) -> String {
        format!("{:020}-{}", self.position.0, self.id)
    }

    /// When the turn's steps began and ended. The end is `None` if it is not known.
    pub fn period(&self) -> (Moment, Option<Moment>) {
        let first_step = self.steps.first().filter(|_| !self.is_whole);
        (first_step.map_or(self.started, |step| step.time), self.cut_at.or(self.ended))
    }

    pub(crate) fn keep_only_step(&mut self, index: usize) {
        self.is_whole &= self.steps.len() == 1;
        self.cut_at = self.steps.get(index + 1).map(|next| next.time);
        self.steps = vec![self.steps.swap_remove(index)];
    }

    pub(crate) fn keep_steps_since(&mut self, since: Moment) {
        self.is_whole &= self.steps.first().is_none_or(|first| first.position >= since);
        self.steps.retain(|step| step.position >= since);
    }

    /// The shift for a turn that follows this one and starts at `now`. While a shift is needed it does not shrink, so
    /// that turns which overlap keep the order of their changes.
    fn shift_for_next(&self, now: Moment) -> Duration {
        let changes = self.steps.iter().flat_map(|step| &step.changes).map(|((position, _), _)| *position);
        let last =
            changes.chain(self.steps.last().map(|step| step.position)).fold(self.position, Moment::max);
        let own_shift = Duration::from_nanos(self.position.0 - self.started.0);
        if last < now { Duration::ZERO } else { now.shift_past(last).max(own_shift) }
    }

    fn add(&mut self, records: Vec<Record>) {
        let (mut shift, mut last_checkpoint) = (Duration::ZERO, self.position);
        let mut steps: HashMap<String, Step> = HashMap::new();
        for record in records {
            match record {
                Record::Start(Start { session, agent, prompt, head, branch, shift: first_shift }) => {
                    (self.started, shift) = (self.position.minus(first_shift), first_shift);
                    (self.session, self.agent, self.prompt) = (session, agent, prompt);
                    (self.head, self.branch) = (head, branch);
                }
                Record::Step(StepRecord { id, time, command, outside_effects, is_uncertain, changes }) => {
                    // Records are added in order, so a checkpoint before the last one shows that the clock went back.
                    let checkpoint = changes.first().map(|((time, _), _)| *time);
                    let began = time.min(checkpoint.unwrap_or(time));
                    if let Some(checkpoint) = checkpoint {
                        if checkpoint.plus(shift) < last_checkpoint {
                            shift = began.shift_past(last_checkpoint);
                        }
                        last_checkpoint = checkpoint.plus(shift);
                    }
                    let new = Step {
                        id: id.clone(),
                        time,
                        position: began.plus(shift).max(self.position),
                        command,
                        outside_effects: Vec::new(),
                        is_uncertain,
                        changes: Vec::new(),
                    };
                    let step = steps.entry(id).or_insert(new);
                    step.is_uncertain |= is_uncertain;
                    let shifted = |((time, number), change): (Order, _)| ((time.plus(shift), number), change);
                    step.changes.extend(changes.into_iter().map(shifted));
                    // After a kill, a record may be there twice.
                    for effect in outside_effects {
                        if !step.outside_effects.contains(&effect) {
                            step.outside_effects.push(effect);
                        }
                    }
                    // A turn that was sent back goes on after its first end.
                    self.ended.take_if(|ended| *ended < time);
                }
                Record::End { time, head } => (self.ended, self.head_at_end) = (Some(time), head),
            }
        }
        self.steps = steps.into_values().collect();
        self.steps.sort_by(|one, other| {
            (one.position, one.time, &one.id).cmp(&(other.position, other.time, &other.id))
        });
    }
}

/// All changes of these steps to each path, oldest first.
pub(crate) fn changes_by_path<'a>(
    steps: impl IntoIterator<Item = &'a Step>,
) -> BTreeMap<&'a FilePath, Vec<&'a Change>> {
    let mut changes: Vec<&(Order, Change)> = steps.into_iter().flat_map(|step| &step.changes).collect();
    changes.sort_by_key(|(order, _)| *order);
    let mut by_path: BTreeMap<&FilePath, Vec<&Change>> = BTreeMap::new();
    for (_, change) in changes {
        by_path.entry(&change.path).or_default().push(change);
    }
    by_path
}

/// The overall change to each path, from before the first of these steps to after the last. Paths that ended as they
/// began are left out. Sorted by path.
pub fn net_changes<'a>(steps: impl IntoIterator<Item = &'a Step>) -> Vec<Change> {
    let net = |(path, changes): (&FilePath, Vec<&Change>)| {
        let (before, after) = (changes.first()?.before.clone(), changes.last()?.after.clone());
        Some(Change { path: path.clone(), before, after })
    };
    changes_by_path(steps).into_iter().filter_map(net).filter(Change::is_real).collect()
}

/// A prompt or a command as the history keeps it. It is redacted before the final cut, because half a secret would
/// not be recognised.
pub(crate) fn redacted_and_cut(text: &str) -> String {
    let mut text = text[..text.floor_char_boundary(16 * MAX_TEXT_BYTES)].to_owned();
    ccaudit_secrets::redact_in_place(&mut text);
    if text.len() > MAX_TEXT_BYTES {
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        text.push('…');
    }
    text
}

impl Store {
    /// All turns, oldest first. Each is read only when it is reached, so going backwards is cheap.
    pub fn turns(&self) -> io::Result<impl DoubleEndedIterator<Item = Turn> + '_> {
        Ok(self.turn_names()?.into_iter().map(|name| self.turn(&name)))
    }

    pub(crate) fn turn_names(&self) -> io::Result<Vec<String>> {
        let items = match fs_err::read_dir(self.dir.join("turns")) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            other => other?.collect::<io::Result<Vec<_>>>()?,
        };
        let mut names: Vec<String> =
            items.iter().filter_map(|item| item.file_name().into_string().ok()).collect();
        names.retain(|name| name.split_once('-').is_some_and(|(time, _)| time.parse::<u64>().is_ok()));
        names.sort();
        Ok(names)
    }

    /// Never fails: a turn that cannot be read is marked as damaged, so that undo does not take an older one for it.
    pub(crate) fn turn(&self, name: &str) -> Turn {
        let (time, id) = name.split_once('-').unwrap_or_default();
        let position = Moment(time.parse().unwrap_or_default());
        let mut turn = Turn {
            id: id.to_owned(),
            started: position,
            position,
            is_whole: true,
            is_damaged: true,
            ..Turn::default()
        };
        let path = self.turn_file(name);
        if let Ok(file) = files::open_regular(&path)
            && let Ok(lines) = json_lines::read(&fs_err::File::from_parts(file, path))
        {
            turn.is_damaged = lines.is_damaged || !matches!(lines.values.first(), Some(Record::Start(_)));
            turn.add(lines.values);
        }
        turn
    }

    fn shift_for_new_turn(&self, now: Moment) -> io::Result<Duration> {
        let Some(last) = self.turn_names()?.pop() else { return Ok(Duration::ZERO) };
        // A hook should not read a huge turn, unless its name or its file's time shows that the clock went back.
        let is_huge_and_past = self.turn_file(&last).metadata().is_ok_and(|file| {
            file.len() > HUGE_TURN_BYTES && file.modified().is_ok_and(|time| Moment::from(time) <= now)
        });
        if is_huge_and_past && last < format!("{:020}", now.0) {
            return Ok(Duration::ZERO);
        }
        Ok(self.turn(&last).shift_for_next(now))
    }

    pub(crate) fn turn_file(&self, name: &str) -> PathBuf {
        self.dir.join("turns").join(name)
    }
}

impl Locked<'_> {
    /// Returns the name of the turn's file.
    pub(crate) fn start_turn(&self, mut start: Start) -> io::Result<String> {
        if let Some(tree) = self.store.work_tree() {
            (start.head, start.branch) = (tree.head_if_known(), tree.branch());
        }
        let now = Moment::now();
        start.shift = self.store.shift_for_new_turn(now)?;
        let name = Turn { id: now.new_id(), position: now.plus(start.shift), ..Turn::default() }.file_name();
        let line = serde_json::to_string(&Record::Start(start))? + "\n";
        files::replace_private(&self.store.turn_file(&name), line.as_bytes())?;
        Ok(name)
    }

    pub(crate) fn add_to_turn(&self, name: &str, records: &[Record]) -> io::Result<()> {
        json_lines::append(&json_lines::open(&self.store.turn_file(name))?, records)
    }

    pub(crate) fn end_turn(&self, name: &str) -> io::Result<()> {
        let head = self.store.work_tree().and_then(|tree| tree.head_if_known());
        self.add_to_turn(name, &[Record::End { time: Moment::now(), head }])
    }
}
