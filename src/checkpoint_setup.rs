//! Connects the checkpoint library to this process: finds a project's store, loads the settings, and tells the user
//! about files that were not saved.

use std::collections::BTreeMap;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use ccaudit_agent::{Event, Reply};
use ccaudit_checkpoint::{FilePath, LeftOut, Moment, Notice, Recorder, Settings, Store, Turn};
use ccaudit_config::Problems;
use ccaudit_git::WorkTree;
use ccaudit_sys::files::real_path;

use crate::output::text::printable_line;
use crate::{environment, settings, state, trail_setup};

const MAX_NAMED_FILES: usize = 10;

/// The checkpoints of the session that sent an event.
pub(crate) struct SessionCheckpoints<'a> {
    event: &'a Event,
    recorder: Recorder,
    error: Option<String>,
}

impl<'a> SessionCheckpoints<'a> {
    /// Returns `None` for events from a judge or from `status`, which need no checkpoints.
    pub(crate) fn for_event(event: &'a Event) -> Option<Self> {
        if environment::is_inside_judge() || environment::is_probe(event) {
            return None;
        }
        let (session, agent) = (event.session_id.as_deref().unwrap_or("unknown"), event.agent.name());
        let store = store_at(project_of(event)?)?;
        Some(Self { event, recorder: Recorder::new(store, session, agent, settings_for_hook), error: None })
    }

    /// Runs `work` on the recorder. An error or a panic is caught and kept for [`Self::finish`], so that the guard's
    /// verdict is still delivered.
    pub(crate) fn run<T>(&mut self, work: impl FnOnce(&mut Recorder) -> io::Result<T>) -> Result<T, String> {
        let error = match catch_unwind(AssertUnwindSafe(|| work(&mut self.recorder))) {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => error.to_string(),
            Err(_) => "a bug in ccaudit".to_owned(),
        };
        self.error = Some(error.clone());
        Err(error)
    }

    pub(crate) fn store(&self) -> &Store {
        self.recorder.store()
    }

    /// Adds a notice to the reply for each error and each unsaved file that the user has not been told about yet.
    pub(crate) fn finish(self, reply: &mut Reply) {
        let session = self.event.session_id.as_deref().unwrap_or_default();
        let mut tell_once = |text: String| {
            if state::is_first_time(&format!("{session}{text}")) {
                reply.add_notice(printable_line(&format!("ccaudit checkpoints: {text}")));
            }
        };
        if let Some(error) = &self.error {
            tell_once(format!("files are not being saved, so `ccaudit undo` may miss changes: {error}."));
        }
        let mut left_out: BTreeMap<LeftOut, Vec<&FilePath>> = BTreeMap::new();
        for notice in &self.recorder.notices {
            match notice {
                Notice::Damaged => tell_once(
                    "this project's store was damaged, so the latest changes cannot be undone. New changes are still being saved."
                        .to_owned(),
                ),
                Notice::LeftOut(files) => {
                    for (path, reason) in files {
                        left_out.entry(*reason).or_default().push(path);
                    }
                }
            }
        }
        for (reason, mut paths) in left_out {
            paths.sort();
            paths.dedup();
            let count = paths.len();
            let project = self.store().project.display();
            let mut named = Vec::new();
            for path in paths.into_iter().take(MAX_NAMED_FILES) {
                if state::is_first_time(&format!("{project} {path} {reason}")) {
                    named.push(format!("`{path}`"));
                }
            }
            if !named.is_empty() {
                let more = if count > MAX_NAMED_FILES {
                    format!(" and {} more", count - MAX_NAMED_FILES)
                } else {
                    String::new()
                };
                let text = format!("ccaudit checkpoints: not saved ({reason}): {}{more}.", named.join(", "));
                reply.add_notice(printable_line(&text));
            }
        }
    }
}

/// Saves the files at the end of a turn. Returns the turn if it made a call that could change something.
pub(crate) fn end_turn(event: &Event, reply: &mut Reply) -> Option<(Store, Turn)> {
    let mut checkpoints = SessionCheckpoints::for_event(event)?;
    let turn = checkpoints.run(|recorder| recorder.at_stop().map(|()| recorder.current_turn()));
    let store = checkpoints.store().clone();
    checkpoints.finish(reply);
    Some((store, turn.ok()??))
}

pub(crate) fn is_on() -> bool {
    settings_for_hook().is_enabled
}

/// Saves the changes that an audit's checks made during a hook. `began` is when the checks started. It is `None` if
/// no check ran, and then the checkpoint that the guard's hook takes at the same stop is enough.
pub(crate) fn after_checks(event: &Event, audit: &str, began: Option<Moment>, reply: &mut Reply) {
    let Some(mut checkpoints) = SessionCheckpoints::for_event(event) else { return };
    let _ = checkpoints.run(|recorder| {
        if let Some(began) = began {
            recorder.note_checks(format!("ccaudit run {audit}"), began)?;
        }
        if is_end_of_turn(event) { recorder.at_stop() } else { recorder.save_progress() }
    });
    checkpoints.finish(reply);
}

/// Whether the main agent has stopped, and is not just waiting for a subagent.
pub(crate) fn is_end_of_turn(event: &Event) -> bool {
    event.stop().is_some_and(|stop| !stop.is_subagent && !stop.waits_for_subagent)
}

/// Finds the store of the project that contains `folder`. `None` if no agent has worked there.
pub(crate) fn store_for(folder: &Path) -> Option<Store> {
    let folder = real_path(folder);
    let own_work_tree = WorkTree::enclosing(&folder).next().filter(WorkTree::is_linked);
    let home = environment::home().map(|home| real_path(&home));
    // A session in the home folder has a store too, but the projects below that folder must not use it.
    let is_candidate = |above: &&Path| match &own_work_tree {
        Some(tree) => above.starts_with(&tree.top),
        None => *above == folder || !home.as_ref().is_some_and(|home| home.starts_with(above)),
    };
    folder.ancestors().filter(is_candidate).filter_map(|above| store_at(above.to_owned())).find(Store::exists)
}

/// The stores of all projects that contain `path`, nearest first. The path and the projects may have been deleted.
pub(crate) fn stores_around(path: &Path) -> Vec<Store> {
    real_path(path).ancestors().filter_map(|above| store_at(above.to_owned())).filter(Store::exists).collect()
}

/// Problems are ignored here, because the guard reports them. An unreadable settings file leaves checkpoints on.
fn settings_for_hook() -> Settings {
    settings::load(None, &mut Problems::default())
}

/// The folder for all projects' stores.
pub(crate) fn stores_dir() -> Option<PathBuf> {
    Some(environment::state_dir()?.join("checkpoints"))
}

fn store_at(project: PathBuf) -> Option<Store> {
    let own_dirs = || {
        let trail_dir = trail_setup::configured().ok().flatten().map(|trail| trail.dir);
        [environment::state_dir(), environment::cache_dir(), trail_dir].into_iter().flatten().collect()
    };
    Some(Store::new(&stores_dir()?, project, environment::home(), own_dirs))
}

/// The project whose files are saved for this event. That is the work tree where the session began, or another work
/// tree of the same repository if the agent has moved there. Outside git, it is the folder where the session began.
fn project_of(event: &Event) -> Option<PathBuf> {
    let start =
        event.session_dir.clone().or_else(|| event.cwd.clone()).or_else(|| std::env::current_dir().ok())?;
    let real_start = real_path(&start);
    let Some(own) = project_top(&real_start) else {
        return real_start.is_dir().then_some(real_start);
    };
    let elsewhere = event.cwd.as_deref().filter(|cwd| *cwd != start).map(real_path);
    let entered = elsewhere.and_then(|cwd| WorkTree::enclosing(&cwd).find(|tree| tree.same_repository(&own)));
    Some(entered.unwrap_or(own).top)
}

/// The work tree that `folder` belongs to. A dotfiles repository in the home folder does not count, and neither does
/// a repository that ignores `folder`.
fn project_top(folder: &Path) -> Option<WorkTree> {
    let is_home = |top: &Path| environment::home().is_some_and(|home| real_path(&home).starts_with(top));
    let tree = WorkTree::enclosing(folder).next().filter(|tree| !is_home(&tree.top))?;
    if tree.top == folder {
        return Some(tree);
    }
    // Every hook call needs this answer, so it is cached to avoid starting git.
    let memo = |answer| state::file("project-tops", &format!("{folder:?} {:?}", tree.top), answer).ok();
    if memo("inside").is_some_and(|file| file.exists()) {
        return Some(tree);
    } else if memo("ignored").is_some_and(|file| file.exists()) {
        return None;
    }
    let owner = WorkTree::owning(folder);
    if let Some(file) = memo(if owner.is_some() { "inside" } else { "ignored" }) {
        let _ = ccaudit_sys::files::replace_private(&file, b"");
    }
    owner
}
