//! What the agent did since the last scan, grouped by work tree.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use ccaudit_agent::transcript::{Action, Effect};
use ccaudit_sys::files::real_path;

use super::author::Timing;

/// A file system's clock runs a few milliseconds behind the one in a transcript.
const CLOCK_SLACK: Duration = Duration::from_millis(20);
/// Commits, and files on some file systems, have times in steps of up to this.
const COARSE_STEP: Duration = Duration::from_secs(1);
const MAX_FOLDERS_PER_COMMAND: usize = 16;

#[derive(Debug, Default)]
pub(super) struct Activity {
    by_tree: BTreeMap<PathBuf, TreeActivity>,
}

#[derive(Debug, Default)]
pub(super) struct TreeActivity {
    pub(super) edited: BTreeSet<PathBuf>,
    /// Calls that may have written any file here.
    commands: Vec<Action>,
    /// The subagents that worked here. `None` is the main agent.
    agents: BTreeSet<Option<String>>,
}

impl Activity {
    /// `tops` are all the work trees of the repository, and `visited` those that the session has worked in
    /// before. A command that ran outside them all counts for `current`.
    pub(super) fn new(actions: Vec<Action>, tops: &[PathBuf], visited: &[PathBuf], current: &Path) -> Self {
        let mut activity = Self::default();
        let mut visited: BTreeSet<&Path> = visited.iter().map(PathBuf::as_path).collect();
        for action in actions {
            let cwd = action.cwd.as_deref().map_or_else(|| current.to_owned(), real_path);
            if let Effect::Edit(files) = &action.effect {
                for file in files.iter().map(|file| real_path(&cwd.join(file))) {
                    if let Some(top) = tree_holding(&file, tops) {
                        visited.insert(top);
                        activity.tree_for(top, &action).edited.insert(file);
                    }
                }
                continue;
            }
            let mut reached = BTreeSet::from([tree_holding(&cwd, tops).unwrap_or(current)]);
            if let Effect::Command(command) = &action.effect
                && tops.len() > 1
            {
                reached.extend(trees_named_in(command, &cwd, tops, &visited));
                if command.contains("worktree") {
                    reached.extend(
                        tops.iter().map(PathBuf::as_path).filter(|top| was_made_during(top, &action)),
                    );
                }
            }
            for top in reached {
                visited.insert(top);
                activity.tree_for(top, &action).commands.push(action.clone());
            }
        }
        activity
    }

    /// The work trees in which the agent may have written, each with who did so. `None` is the main agent.
    pub(super) fn trees(&self) -> impl Iterator<Item = (&Path, &BTreeSet<Option<String>>)> {
        self.by_tree.iter().map(|(top, tree)| (top.as_path(), &tree.agents))
    }

    /// Whether one of the agent's tools wrote this file.
    pub(super) fn has_edited(&self, file: &Path) -> bool {
        self.by_tree.values().any(|tree| tree.edited.contains(file))
    }

    pub(super) fn in_tree(&self, top: &Path) -> Option<&TreeActivity> {
        self.by_tree.get(top)
    }

    /// Whether a command of the agent's could have made a commit at this time, in this work tree or in any.
    pub(super) fn could_have_committed(&self, top: Option<&Path>, time: SystemTime) -> bool {
        let trees = self.by_tree.iter().filter(|(other, _)| top.is_none_or(|top| top == *other));
        trees.flat_map(|(_, tree)| &tree.commands).any(|command| was_running(command, time))
    }

    fn tree_for(&mut self, top: &Path, action: &Action) -> &mut TreeActivity {
        let tree = self.by_tree.entry(top.to_owned()).or_default();
        tree.agents.insert(action.subagent.clone());
        tree
    }
}

impl TreeActivity {
    /// When a file was written, relative to the agent's commands in this tree.
    pub(super) fn timing(&self, file_name: &str, written: SystemTime) -> Timing {
        let names_file = |action: &Action| {
            action.ended.is_some()
                && matches!(&action.effect, Effect::Command(text) if text.contains(file_name))
        };
        let mut earlier = self.commands.iter().filter(|command| had_started(command, written)).peekable();
        if self.commands.iter().any(|command| was_running(command, written)) {
            if earlier.any(names_file) { Timing::DuringCommandThatNamesIt } else { Timing::DuringCommand }
        } else if earlier.peek().is_some() {
            Timing::AfterCommand
        } else {
            Timing::BeforeAnyCommand
        }
    }
}

/// The latest real time that a stored time may stand for, given the precision of its clock.
pub(super) fn latest_possible_time(time: SystemTime) -> SystemTime {
    let is_coarse = time.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|age| age.subsec_nanos() == 0);
    time + CLOCK_SLACK + if is_coarse { COARSE_STEP } else { Duration::ZERO }
}

fn had_started(action: &Action, time: SystemTime) -> bool {
    action.started.is_none_or(|started| started <= latest_possible_time(time))
}

fn was_running(action: &Action, time: SystemTime) -> bool {
    had_started(action, time) && action.ended.is_none_or(|ended| time <= ended + CLOCK_SLACK)
}

fn was_made_during(top: &Path, action: &Action) -> bool {
    let link = top.join(".git").symlink_metadata().ok().filter(std::fs::Metadata::is_file);
    action.ended.is_some()
        && link.and_then(|metadata| metadata.modified().ok()).is_some_and(|made| was_running(action, made))
}

/// The innermost work tree that contains `path`. One work tree may lie inside another.
fn tree_holding<'a>(path: &Path, tops: &'a [PathBuf]) -> Option<&'a Path> {
    let holders = tops.iter().filter(|top| path.starts_with(top));
    holders.max_by_key(|top| top.as_os_str().len()).map(PathBuf::as_path)
}

/// The work trees that a command's words lead into. After a `cd` to another tree, the agent's folder is put
/// back, so only the command itself shows where it went.
fn trees_named_in<'a>(
    command: &str,
    cwd: &Path,
    tops: &'a [PathBuf],
    visited: &BTreeSet<&'a Path>,
) -> Vec<&'a Path> {
    let with_name = |name: &str| tops.iter().find(|top| top.file_name().is_some_and(|own| own == name));
    let (mut named, mut folders) = (Vec::new(), vec![cwd.to_owned()]);
    for piece in command.split([';', '&', '|', '\n', '(', ')', '<', '>']) {
        let words =
            shlex::split(piece).unwrap_or_else(|| piece.split_whitespace().map(str::to_owned).collect());
        for (index, word) in words.iter().enumerate() {
            let path = word.rsplit('=').next().unwrap_or(word);
            let is_entered = index > 0 && ["cd", "pushd", "-C"].contains(&&*words[index - 1]);
            let by_name = path.rsplit('/').find_map(with_name);
            if path.contains(['$', '~', '`', '*']) {
                // The path needs expansion, so match it by name. Failing that, it may be any tree that the agent has
                // visited.
                match by_name {
                    Some(top) => named.push(top.as_path()),
                    None if is_entered => named.extend(visited),
                    None => {}
                }
            } else if is_entered || by_name.is_some() {
                let places: Vec<PathBuf> =
                    folders.iter().map(|folder| real_path(&folder.join(path))).collect();
                named.extend(places.iter().filter_map(|place| tree_holding(place, tops)));
                if is_entered && folders.len() < MAX_FOLDERS_PER_COMMAND {
                    folders.extend(places);
                }
            }
        }
    }
    named
}
