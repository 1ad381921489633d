//! What the hooks of one session do at a prompt, around a call and at a stop.

use std::cell::LazyCell;
use std::io;
use std::path::PathBuf;

use crate::call_log::{Call, LogRecord};
use crate::history::{Start, changes_by_path, redacted_and_cut};
use crate::listing::{Listing, Skip, database_files};
use crate::scan::Scanner;
use crate::session::Session;
use crate::store::Locked;
use crate::{FilePath, LeftOut, Moment, Notice, Settings, State, Store, Turn};

/// A here-document can be long, and the history keeps only its start.
const MAX_COMMAND_BYTES: usize = 8 << 10;

/// Records one session's calls in one project's store.
pub struct Recorder {
    store: Store,
    session_id: String,
    agent: &'static str,
    /// Loaded on first use, because most calls need no setting.
    settings: LazyCell<Settings>,
    pub notices: Vec<Notice>,
}

/// A call that is about to run.
#[derive(Default)]
pub struct NewCall<'a> {
    /// The agent's id for the call, or anything else that the event after the call repeats.
    pub key: &'a str,
    /// `None` if the agent does not say, and for a subagent, which may outlast its turn.
    pub turn_id: Option<&'a str>,
    pub command: &'a str,
    /// The files and folders that the call would change, as absolute paths.
    pub paths: Vec<PathBuf>,
    pub may_change_any_file: bool,
    /// The call is known to change files beyond `paths`.
    pub changes_unnamed_files: bool,
    pub outside_effects: Vec<String>,
}

/// What was saved before a call.
pub struct SavedCall {
    pub step_id: String,
    files: Listing,
}

impl SavedCall {
    /// Why a named file's present content is not in the store.
    pub fn left_out(&self, path: &FilePath) -> Option<String> {
        match self.files.get(path.as_bytes()) {
            Some(entry) if entry.skip != Some(Skip::Excluded) => {
                entry.left_out().as_ref().map(LeftOut::to_string)
            }
            _ => Some("checkpoints exclude it".to_owned()),
        }
    }
}

impl Recorder {
    pub fn new(store: Store, session_id: &str, agent: &'static str, load_settings: fn() -> Settings) -> Self {
        let (session_id, settings) = (session_id.to_owned(), LazyCell::new(load_settings));
        Self { store, session_id, agent, settings, notices: Vec::new() }
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Ends the last turn. The next begins with the first call that can change something, so a chat costs no scan.
    pub fn at_prompt(&mut self, turn_id: Option<&str>, prompt: &str) -> io::Result<()> {
        if !self.settings.is_enabled {
            return self.store.forget_session(&self.session_id);
        }
        let locked = self.store.lock()?;
        if let Some(turn) = self.store.session(&self.session_id).working_turn() {
            locked.call_log()?.add(&[LogRecord::TurnEnded { turn: turn.to_owned(), time: Moment::now() }])?;
        }
        let (agents_turn_id, prompt) = (turn_id.map(str::to_owned), Some(redacted_and_cut(prompt)));
        locked.write_session(&self.session_id, &Session { agents_turn_id, prompt, ..Session::default() })
    }

    /// For a prompt that the user did not type, such as a gate's feedback. The turn goes on under a new id.
    pub fn at_automatic_prompt(&mut self, turn_id: Option<&str>) -> io::Result<()> {
        let mut session = self.store.session(&self.session_id);
        if session.agents_turn_id.is_none() || turn_id.is_none() {
            return Ok(());
        }
        session.agents_turn_id = turn_id.map(str::to_owned);
        self.store.lock()?.write_session(&self.session_id, &session)
    }

    /// Saves what the call names, and the whole project if that is due. `None` if checkpoints are off.
    pub fn before_call(&mut self, new: NewCall) -> io::Result<Option<SavedCall>> {
        let is_plain_call =
            new.paths.is_empty() && self.store.session(&self.session_id).is_in_turn(new.turn_id);
        if !is_plain_call && !self.settings.is_enabled {
            return Ok(None);
        }
        let store = self.store.clone();
        let locked = store.lock()?;
        let (paths, folders, names_folder_in_project) = self.classify_paths(&new.paths);
        let changes_unnamed_files = new.changes_unnamed_files || names_folder_in_project;
        let turn = self.enter_turn(&locked, new.turn_id, changes_unnamed_files)?;

        // Should the machine crash, the last checkpoint still holds what a plain edit in the project replaced.
        let must_sync = new.may_change_any_file || paths.iter().any(FilePath::is_outside_project);
        let mut files = Listing::default();
        if !paths.is_empty() {
            let mut objects = locked.objects(&self.settings)?;
            files = Scanner::new(&store, &self.settings, &objects).named(paths, &folders, &files);
            if must_sync {
                objects.sync()?;
            }
            objects.record_usage()?;
            let left_out = files.newly_left_out(&Listing::default());
            if !left_out.is_empty() {
                self.notices.push(Notice::LeftOut(left_out));
            }
        }
        let time = Moment::now();
        let saved = SavedCall { step_id: time.new_id(), files: files.clone() };
        let call = Call {
            id: saved.step_id.clone(),
            key: self.key(new.key),
            turn,
            time,
            command: new.command[..new.command.floor_char_boundary(MAX_COMMAND_BYTES)].to_owned(),
            may_change_any_file: new.may_change_any_file,
            changes_unnamed_files,
            files,
            folders,
            outside_effects: new.outside_effects,
        };
        let log = locked.call_log()?;
        log.add(&[LogRecord::CallBegan(call)])?;
        if must_sync && saved.files.0.iter().any(|entry| entry.state != State::Absent) {
            log.sync()?;
        }
        Ok(Some(saved))
    }

    /// Records what the call did to the paths that it named, and takes a checkpoint if one is due.
    pub fn after_call(&mut self, key: &str) -> io::Result<()> {
        if self.store.session(&self.session_id).turn.is_none() {
            return Ok(());
        }
        let store = self.store.clone();
        let locked = store.lock()?;
        let log = locked.call_log()?;
        let Some(call) = log.running_call(&self.key(key))? else { return Ok(()) };
        let mut changes = Vec::new();
        if !call.files.0.is_empty() {
            // Nothing is synced: the files themselves hold this content until the next call saves them.
            let mut objects = locked.objects(&self.settings)?;
            changes = call.files.changes_to(&Scanner::new(&store, &self.settings, &objects).rescan(&call));
            objects.record_usage()?;
        }
        log.add(&[LogRecord::CallEnded { key: call.key, time: Moment::now(), changes }])?;
        let mut session = store.session(&self.session_id);
        if call.changes_unnamed_files
            || call.may_change_any_file && session.can_afford_checkpoint()
            || session.is_checkpoint_overdue()
        {
            self.take_checkpoint(&locked, &mut session)?;
        }
        Ok(())
    }

    /// Notes what ccaudit's own checks have changed since `began`, such as a formatter, as a step of the turn.
    pub fn note_checks(&mut self, command: String, began: Moment) -> io::Result<()> {
        let Some(turn) = self.store.session(&self.session_id).turn else { return Ok(()) };
        let (id, key) = (began.new_id(), began.new_id());
        let ended = LogRecord::CallEnded { key: key.clone(), time: Moment::now(), changes: Vec::new() };
        let call = Call { id, key, turn, time: began, command, may_change_any_file: true, ..Call::default() };
        self.store.lock()?.call_log()?.add(&[LogRecord::CallBegan(call), ended])
    }

    /// Takes a checkpoint in the middle of a turn that has changed something.
    pub fn save_progress(&mut self) -> io::Result<()> {
        if self.store.session(&self.session_id).turn.is_none() {
            return Ok(());
        }
        let store = self.store.clone();
        let locked = store.lock()?;
        self.take_checkpoint(&locked, &mut store.session(&self.session_id))
    }

    /// Notes the state at the turn's end. It may be called again, if the agent was sent back or by a second hook.
    pub fn at_stop(&mut self) -> io::Result<()> {
        let Some(turn) = self.store.session(&self.session_id).turn else { return Ok(()) };
        let store = self.store.clone();
        let locked = store.lock()?;
        let mut session = store.session(&self.session_id);
        let log = locked.call_log()?;
        if session.is_stopped && log.is_empty()? {
            return Ok(());
        }
        log.add(&[LogRecord::TurnEnded { turn: turn.clone(), time: Moment::now() }])?;
        self.take_checkpoint(&locked, &mut session)?;
        locked.end_turn(&turn)?;
        session.is_stopped = true;
        locked.write_session(&self.session_id, &session)
    }

    /// As far as the last checkpoint knows it. `None` if the turn has made no call that can change something.
    pub fn current_turn(&self) -> Option<Turn> {
        self.store.session(&self.session_id).turn.map(|name| self.store.turn(&name))
    }

    /// Whether this session made every uncommitted change in these files, so that discarding them loses nobody else's
    /// work.
    pub fn has_written_alone(&mut self, files: &[FilePath], saved: &SavedCall) -> io::Result<bool> {
        self.save_progress()?;
        let is_own = |turn: &Turn| turn.session.as_deref() == Some(&self.session_id);
        let turns: Vec<Turn> = self.store.turns()?.filter(is_own).collect();
        let steps = turns.iter().flat_map(|turn| &turn.steps).filter(|step| !step.is_uncertain);
        let changes = changes_by_path(steps);
        let committed = LazyCell::new(|| {
            let tree = self.store.work_tree()?;
            tree.blobs_in(&tree.head_if_known()?).ok()
        });
        let is_committed_or_absent = |state: &State| match state.saved() {
            Some((id, _)) => committed.as_ref().is_some_and(|blobs| blobs.contains(&id.0)),
            None => *state == State::Absent,
        };
        let is_written_alone = |path: &FilePath| {
            let mut state = saved.files.state_of(path);
            for change in changes.get(path).into_iter().flatten().rev() {
                if !state.is_some_and(|state| state.is_same_as(&change.after)) {
                    return false;
                } else if is_committed_or_absent(&change.before) {
                    return true;
                }
                state = Some(&change.before);
            }
            false
        };
        Ok(files.iter().all(is_written_alone))
    }

    /// Returns the name of the turn's file, having taken a checkpoint if one is due.
    fn enter_turn(
        &mut self,
        locked: &Locked,
        turn_id: Option<&str>,
        changes_unnamed_files: bool,
    ) -> io::Result<String> {
        let mut session = self.store.session(&self.session_id);
        if session.is_in_turn(turn_id) {
            if changes_unnamed_files
                || session.is_checkpoint_overdue()
                || session.can_afford_checkpoint() && locked.call_log()?.ends_with_unfinished_command()?
            {
                self.take_checkpoint(locked, &mut session)?;
            }
            return Ok(session.turn.unwrap_or_default());
        }
        // Where neither prompts nor turn ids are seen, only a stop separates one turn from the next.
        let has_no_prompt = |name: &String| self.store.turn(name).prompt.is_none();
        let has_only_stops =
            session.agents_turn_id.is_none() && session.turn.as_ref().is_some_and(has_no_prompt);
        if has_only_stops || session.has_other_turn_id(turn_id) {
            if let Some(turn) = session.working_turn() {
                locked
                    .call_log()?
                    .add(&[LogRecord::TurnEnded { turn: turn.to_owned(), time: Moment::now() }])?;
            }
            session = Session::default();
        }
        // What has changed since the agent last stopped is not its work.
        session.is_stopped = true;
        self.take_checkpoint(locked, &mut session)?;
        let turn = match session.turn.take().filter(|name| self.store.turn_file(name).exists()) {
            Some(turn) => turn,
            None => locked.start_turn(Start {
                session: Some(self.session_id.clone()),
                agent: Some(self.agent.to_owned()),
                prompt: session.prompt.take(),
                ..Start::default()
            })?,
        };
        (session.turn, session.is_stopped) = (Some(turn.clone()), false);
        session.agents_turn_id = session.agents_turn_id.or(turn_id.map(str::to_owned));
        locked.write_session(&self.session_id, &session)?;
        Ok(turn)
    }

    fn take_checkpoint(&mut self, locked: &Locked, session: &mut Session) -> io::Result<()> {
        if !self.settings.is_enabled {
            return Ok(());
        }
        let began = Moment::now();
        let taken = locked.take_checkpoint(&self.settings, session.working_turn())?;
        self.notices.extend(taken.notices);
        if session.note_checkpoint(taken.paths_in_project, began.age()) {
            locked.write_session(&self.session_id, session)?;
        }
        Ok(())
    }

    /// Returns the paths to save, those of them whose content must be listed too, and whether the call names a folder
    /// in the project. A full checkpoint saves such a folder.
    fn classify_paths(&self, named: &[PathBuf]) -> (Vec<FilePath>, Vec<FilePath>, bool) {
        let (mut paths, mut folders, mut names_folder_in_project) = (Vec::new(), Vec::new(), false);
        // A write goes through a link, and a deletion takes the link itself.
        let through_links =
            named.iter().filter(|path| path.is_symlink()).map(|link| ccaudit_sys::files::real_path(link));
        for place in named.iter().cloned().chain(through_links) {
            let path = self.store.path_of(&place);
            let is_folder = place.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
            let holds_project = is_folder && self.store.project.starts_with(&place);
            if holds_project
                || is_folder
                    && !path.is_outside_project()
                    && !self.store.is_home_or_shared(&self.store.project)
            {
                names_folder_in_project = true;
            } else if place.is_file() {
                let has_file = |path: &FilePath| path.within(&self.store.project).exists();
                paths.extend(database_files(&path).into_iter().filter(has_file));
            } else {
                paths.push(path.clone());
                folders.push(path);
            }
        }
        (paths, folders, names_folder_in_project)
    }

    fn key(&self, key: &str) -> String {
        let mut hasher = ccaudit_sys::hash::Hasher::default();
        hasher.add(&self.session_id).add(key);
        hasher.finish()[..16].to_owned()
    }
}
