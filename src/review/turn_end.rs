//! Records the end of each turn.
//!
//! `ccaudit hook` and each gate are processes of their own, and none of them knows at its start whether the stop
//! will be blocked. So each adds its part to the session's [journal](super::journal), and whoever completes the
//! stop writes the entry: the last gate to answer, or the hook if there is no gate.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use ccaudit_agent::transcript;
use ccaudit_agent::wiring::HookFile;
use ccaudit_agent::{CutOff, Event, EventKind, Reply};
use ccaudit_git::WorkTree;
use ccaudit_sys::files::real_path;
use ccaudit_trail::Draft;
use ccaudit_trail::entry::{AgentStop, AuditResult, Details, FileChange, TurnEnd, Verdict, gate_name};
use ccaudit_trail::review::{Fact, FactKind, FileLog, Place, Session};
use jiff::Timestamp;

use super::changes;
use super::history::History;
use super::journal::{self, Journal, JournalData};
use super::last_message::last_message;
use super::notify::{self, Wait};
use crate::output::text::printable_line;
use crate::{checkpoint_setup, environment, state, trail_setup};

const MAX_LISTED_FILES: usize = 1_000;
/// The agent waits while lines are counted. A review counts the rest from the checkpoints.
const LINE_COUNT_TIMEOUT: Duration = Duration::from_millis(200);

/// One process's part in the record of a session's turns.
pub(crate) struct TurnRecorder<'a> {
    event: &'a Event,
    session: &'a str,
    has_trail: bool,
    /// Checkpoints have seen all of this turn's calls, if they are on.
    has_guard: bool,
}

impl<'a> TurnRecorder<'a> {
    /// `None` if the event cannot affect the end of a turn, or if both the trail and `notify` are off.
    pub(crate) fn for_event(event: &'a Event, has_trail: bool, has_guard: bool) -> Option<Self> {
        let is_relevant = match &event.kind {
            EventKind::Prompt(_) | EventKind::CutOff(_) => event.subagent_id.is_none(),
            _ => checkpoint_setup::is_end_of_turn(event),
        };
        if !is_relevant
            || environment::is_inside_judge()
            || environment::is_probe(event)
            || environment::is_inside_check()
        {
            return None;
        }
        let session = event.session_id.as_deref()?;
        let has_trail = has_trail && !matches!(trail_setup::configured(), Ok(None));
        (has_trail || notify::command().is_some()).then_some(Self { event, session, has_trail, has_guard })
    }

    /// Records why a turn was cut off. This comes before all slower work, because the agent is exiting and may kill
    /// this process: a headless Claude Code does so 20 ms after an API failure. The hook at the session's end then
    /// completes the record.
    pub(crate) fn record_cut_off(&self) {
        let EventKind::CutOff(event) = &self.event.kind else { return };
        let Ok(mut journal) = self.open() else { return };
        let notes = &mut journal.notes;
        let is_mid_turn = notes.session.started.is_some() && !notes.session.has_turn_ended();
        let cause = match event {
            _ if let Some(known) = notes.cut_off.clone() => known,
            CutOff::Failure(words) if words.is_empty() => "the agent ended with an error".to_owned(),
            CutOff::Failure(words) => {
                format!("the agent ended with an error: {}", Fact::redacted_and_cut(words))
            }
            CutOff::Interrupt if is_mid_turn => "the agent was interrupted".to_owned(),
            CutOff::SessionEnd if is_mid_turn => "the session ended in the middle of a turn".to_owned(),
            CutOff::Interrupt | CutOff::SessionEnd => return,
        };
        notes.cut_off = Some(cause.clone());
        let _ = journal.save();
        let end = Box::new(TurnEnd { cut_off: Some(cause), ..TurnEnd::default() });
        journal.notes.session.add(self.fact(FactKind::End { message: String::new(), end }));
        notify::start(&journal.notes, Wait::ForEntry);
    }

    /// Records a prompt, a stop or a cut-off, for `ccaudit hook`.
    pub(crate) fn on_hook_event(&self, reply: &mut Reply) {
        let done = self.open().and_then(|mut journal| {
            match &self.event.kind {
                EventKind::Prompt(_) if reply.block.is_some() => return Ok(()),
                EventKind::Prompt(prompt) => self.at_prompt(&mut journal, prompt),
                EventKind::CutOff(_) => self.on_cut_off(&mut journal, reply),
                _ if self.waits_for_subagent() => return Ok(()),
                _ => self.at_stop(&mut journal, reply),
            }
            journal.save()
        });
        self.report_errors(done, reply);
    }

    /// Marks a gate as running until the returned file is dropped.
    pub(crate) fn begin_gate(&self, name: String) -> Option<File> {
        let running = journal::running_gates(self.session).ok()?;
        running.lock_shared().ok()?;
        let mut journal = self.open().ok()?;
        if journal.notes.session.gates.insert(name) {
            journal.save().ok()?;
        }
        Some(running)
    }

    /// Records a gate's result, and closes the turn if it was the last gate to answer.
    pub(crate) fn on_gate_result(&self, answer: AuditResult, reply: &mut Reply) {
        let done = self.open().and_then(|mut journal| {
            let is_idle = answer.idle == Some(true);
            let session = &mut journal.notes.session;
            session.add(self.fact(FactKind::Audit(Box::new(answer))));
            session.gates.extend(self.hooked_gates());
            if session.has_turn_ended() && session.has_all_answers() {
                self.close_turn(&mut journal, is_idle, Wait::No, reply);
            }
            journal.save()
        });
        self.report_errors(done, reply);
    }

    /// Records that an audit refused a prompt, so no turn began.
    pub(crate) fn on_refused_prompt(&self, reply: &mut Reply) {
        let done = self.open().and_then(|mut journal| {
            let refusal = AuditResult { denied: Some(true), ..AuditResult::default() };
            journal.notes.session.add(self.fact(FactKind::Audit(Box::new(refusal))));
            journal.save()
        });
        self.report_errors(done, reply);
    }

    fn at_prompt(&self, journal: &mut Journal, prompt: &ccaudit_agent::Prompt) {
        let session = &mut journal.notes.session;
        if session.has_turn_ended() && !session.is_turn_closed() {
            notify::start(&journal.notes, Wait::No);
        }
        journal.notes.events_seen += 1;
        journal.notes.cut_off = None;
        let session = &mut journal.notes.session;
        if session.started.is_some()
            && !session.has_turn_ended()
            && session.turn_id() != self.event.turn_id.as_deref()
        {
            // The journal sees no calls, and a turn that never ended may have made any.
            session.add(Fact { turn_id: None, ..self.fact(FactKind::Call(None)) });
        }
        // The trail has the earlier turns' files, and every later stop would read them again.
        session.files = FileLog::default();
        session.add(self.fact(match prompt.content.as_str().filter(|_| prompt.is_typed) {
            Some(text) => FactKind::Prompt { text: Fact::redacted_and_cut(text), is_end_recorded: true },
            None => FactKind::Resumption,
        }));
    }

    fn at_stop(&self, journal: &mut Journal, reply: &mut Reply) {
        journal.notes.events_seen += 1;
        let session = &mut journal.notes.session;
        session.gates.extend(self.hooked_gates());
        let stop = AgentStop { gates: session.gates.iter().cloned().collect() };
        let message = last_message(self.event);
        session.add(self.fact(FactKind::Stop { message: message.clone(), stop: stop.clone() }));
        if stop.gates.is_empty() {
            return self.close_turn(journal, false, Wait::ForUnknownGate, reply);
        }
        let awaits_gates = session.has_turn_ended() && !session.has_all_answers();
        self.record(Draft::new(message, Details::AgentStop(stop)), reply);
        if awaits_gates {
            notify::start(&journal.notes, Wait::ForGates);
        }
    }

    fn on_cut_off(&self, journal: &mut Journal, reply: &mut Reply) {
        let JournalData { session, cut_off, .. } = &journal.notes;
        // Without a cause, the agent did stop, and a gate never answered.
        if cut_off.is_some() || session.has_turn_ended() && !session.is_turn_closed() {
            self.close_turn(journal, false, Wait::No, reply);
        }
    }

    /// Collects the turn's files, commits and verdict, writes its entry, and notifies the user unless it passed.
    fn close_turn(&self, journal: &mut Journal, is_idle: bool, wait: Wait, reply: &mut Reply) {
        let notes = &mut journal.notes;
        let since = super::system_time(notes.session.started.unwrap_or_else(Timestamp::now));
        let start = notes.session.place.commit.clone();
        let git = WorkTree::enclosing(&self.folder()).next();
        let (history, checkpointed) = std::thread::scope(|scope| {
            let history =
                scope.spawn(|| git.as_ref().map(|git| History::of(git, start.as_ref(), since, None)));
            let checkpointed = self.checkpointed_files(reply);
            (history.join().ok().flatten().unwrap_or_default(), checkpointed)
        });
        notes.has_checkpoints |= checkpointed.is_some();
        let (checkpoint, mut files) = checkpointed.unzip();
        if files.is_none() {
            // If checkpoints were being taken, a turn without one made no call that could change a file.
            let has_no_changes =
                is_idle || notes.has_checkpoints || self.has_guard && checkpoint_setup::is_on();
            if has_no_changes {
                log::debug!("the turn made no call that could change a file");
            } else if let Some(git) = &git {
                let versions = changes::from_git(git, start.or_else(|| history.base(git)), since);
                files = versions.map(|versions| changes::with_line_counts(&versions, LINE_COUNT_TIMEOUT));
            }
        }
        let mut end = TurnEnd {
            cut_off: notes.cut_off.take(),
            gates: notes.session.gates.iter().cloned().collect(),
            checkpoint,
            unlisted_files: files.as_ref().map_or(0, |files| files.len().saturating_sub(MAX_LISTED_FILES)),
            changed_files: files.map(|files| files.into_iter().take(MAX_LISTED_FILES).collect()),
            commits: history.commits,
            pushes: history.pushes,
            ..TurnEnd::default()
        };
        let was_cut_off = end.cut_off.is_some();
        let known = notes.session.last_message.clone().filter(|_| wait == Wait::ForUnknownGate);
        let message = known.unwrap_or_else(|| last_message(self.event));
        notes.session.add(self.fact(FactKind::End { message: message.clone(), end: Box::new(end.clone()) }));
        let judgement = notes.session.judge(|_| Vec::new());
        (end.verdict, end.reasons) = (judgement.verdict, judgement.reasons);
        self.record(Draft::new(message, Details::TurnEnd(end)), reply);
        if judgement.verdict != Verdict::Passed && !was_cut_off {
            notify::start(notes, wait);
        }
    }

    /// The turn's id among the checkpoints, and its files.
    fn checkpointed_files(&self, reply: &mut Reply) -> Option<(String, Vec<FileChange>)> {
        let (store, turn) = checkpoint_setup::end_turn(self.event, reply)?;
        let versions = changes::from_checkpoints(&store, std::slice::from_ref(&turn));
        Some((turn.id, changes::with_line_counts(&versions, LINE_COUNT_TIMEOUT)))
    }

    fn open(&self) -> io::Result<Journal> {
        let mut journal = Journal::open(self.session)?;
        let session = &mut journal.notes.session;
        if session.id.is_empty() {
            let (folder, is_start) = (self.folder(), matches!(self.event.kind, EventKind::Prompt(_)));
            let git = WorkTree::enclosing(&folder).next();
            let place = Place {
                agent: Some(self.event.agent.name().to_owned()),
                directory: folder.to_string_lossy().into_owned(),
                branch: git.as_ref().and_then(WorkTree::branch),
                commit: git.filter(|_| is_start).and_then(|git| git.head_if_known()),
            };
            *session = Session::new(self.session.to_owned(), place);
            if self.event.stop().is_some() {
                let started = self.event.transcript.as_deref().and_then(transcript::start_time);
                session.started = started.and_then(|time| time.try_into().ok());
            }
        }
        Ok(journal)
    }

    fn fact(&self, kind: FactKind) -> Fact {
        Fact { time: Timestamp::now(), turn_id: self.event.turn_id.clone(), is_subagents: false, kind }
    }

    fn record(&self, draft: Draft, reply: &mut Reply) {
        if self.has_trail
            && let Some(notice) = trail_setup::record(vec![draft], Some(self.event))
        {
            reply.add_notice(notice);
        }
    }

    fn report_errors(&self, done: io::Result<()>, reply: &mut Reply) {
        let unrecorded = done.err().map(|error| format!("the end of a turn may not be recorded: {error}"));
        // Agents show no reply to an event that cuts a turn off.
        let is_reply_shown = !matches!(self.event.kind, EventKind::CutOff(_));
        for error in unrecorded.into_iter().chain(notify::last_error()) {
            if is_reply_shown && state::is_first_time(&format!("{}{error}", self.session)) {
                reply.add_notice(printable_line(&format!("ccaudit: {error}.")));
            }
        }
    }

    fn folder(&self) -> PathBuf {
        let folder = self.event.cwd.clone().or_else(|| self.event.session_dir.clone());
        real_path(&folder.or_else(|| std::env::current_dir().ok()).unwrap_or_default())
    }

    /// The audits that the agent's settings run at a stop.
    fn hooked_gates(&self) -> Vec<String> {
        let Some(wiring) = self.event.agent.wiring() else { return Vec::new() };
        let start = self.event.session_dir.as_deref().map_or_else(|| self.folder(), real_path);
        let files = wiring.loaded_files(&ccaudit_audit::session_place(&start), &environment::Process);
        let settings =
            files.iter().filter_map(|file| HookFile::open(file, wiring, &environment::Process).ok());
        let entries = settings.flat_map(|file| {
            file.entries_where(|entry| entry.event == wiring.events().stop && !entry.is_misplaced())
        });
        entries.filter_map(|entry| Some(gate_name(&entry.audit()?, &entry.chosen_checks()))).collect()
    }

    /// Reads from the transcript whether a subagent is still running, for agents whose stop event does not say.
    fn waits_for_subagent(&self) -> bool {
        let stored = self.event.agent.transcripts().zip(self.event.transcript.as_deref());
        stored.is_some_and(|(format, file)| format.has_running_subagent(file))
    }
}
