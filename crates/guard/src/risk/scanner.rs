//! Asks git and the disk which files an effect would destroy.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;

use super::targets::Targets;
use super::{AtRisk, FileAtRisk, GitState, UnknownCause};
use crate::analysis::EffectRecord;
use crate::effect::{Change, Effect, Loss};
use crate::places::{Hint, Place, Places, Site, Zone, hint_in, is_under, parent};
use crate::value::HOLE;
use crate::world::{FileKind, MAX_LISTED, Status, Uncommitted};

/// After this many git queries about single paths, one query about the whole work tree is cheaper.
const MAX_PATH_QUERIES: usize = 4;
const MAX_NAMES_VISITED: usize = 20_000;

/// Finds the files at risk for one call. Git's answers and the limits are shared by all of the call's
/// effects.
pub(crate) struct RiskScanner<'a> {
    pub(crate) places: &'a Places<'a>,
    path_queries: Cell<usize>,
    names_visited: Cell<usize>,
    /// The status of each work tree, by its root. `None` if git failed there, so that we wait for it only
    /// once.
    whole_trees: RefCell<BTreeMap<String, Option<Vec<Uncommitted>>>>,
}

/// A call's effects, with the files that each puts at risk. Those are found on first use and then cached,
/// because a second scan would count against the limits again.
pub(crate) struct Risks<'a> {
    pub(crate) effects: &'a [EffectRecord],
    pub(crate) scanner: &'a RiskScanner<'a>,
    known: Vec<OnceCell<AtRisk>>,
}

impl<'a> Risks<'a> {
    pub(crate) fn new(effects: &'a [EffectRecord], scanner: &'a RiskScanner<'a>) -> Self {
        Self { effects, scanner, known: vec![OnceCell::new(); effects.len()] }
    }

    pub(crate) fn of(&self, position: usize) -> &AtRisk {
        self.known[position].get_or_init(|| self.scanner.at_risk(&self.effects[position]))
    }
}

impl<'a> RiskScanner<'a> {
    pub(crate) fn new(places: &'a Places<'a>) -> Self {
        Self {
            places,
            path_queries: Cell::new(0),
            names_visited: Cell::new(0),
            whole_trees: RefCell::default(),
        }
    }

    fn at_risk(&self, record: &EffectRecord) -> AtRisk {
        let mut risk = match &record.effect {
            Effect::Exceed(_) | Effect::PartlyRead(_) => AtRisk::unknown(UnknownCause::Limit),
            _ if record.written_file.is_some() => AtRisk::default(),
            Effect::Delete { place, whole } => self.in_place(place, *whole),
            Effect::Write { place, change: Change::Redirect | Change::Replace, .. } => {
                // A wildcard in a copy's destination stands for the copied names, not for every file that it
                // matches.
                if place.path.contains([HOLE, '*'])
                    && place.site == Site::Local
                    && place.zone != Zone::Scratch
                {
                    AtRisk::unknown(UnknownCause::Path)
                } else {
                    self.in_place(place, false)
                }
            }
            Effect::Discard { folder, paths, loss } => self.discarded(folder, paths, *loss),
            _ => AtRisk::default(),
        };
        risk.files.retain(|file| {
            let top =
                (!record.saved.in_git.is_empty()).then(|| self.places.world.work_tree(&file.path)).flatten();
            let in_git = top.and_then(|top| record.saved.in_git.get(&top).copied()).unwrap_or_default();
            let is_saved = match file.git_state {
                GitState::Edited => in_git.edits || record.saved.has_committed(&file.path),
                GitState::Untracked => in_git.untracked || record.saved.has_committed(&file.path),
                GitState::Ignored | GitState::OutsideGit => false,
            };
            !is_saved && !record.saved.has_copy_of(&file.path)
        });
        risk
    }

    fn in_place(&self, place: &Place, takes_folders: bool) -> AtRisk {
        if place.site != Site::Local || place.zone == Zone::Scratch || is_under(&place.path, "/dev") {
            return AtRisk::default();
        }
        match Targets::of(&place.path, takes_folders, self.places) {
            Some(targets) => self.within(&targets),
            None => AtRisk::unknown(UnknownCause::Path),
        }
    }

    fn discarded(&self, folder: &Place, paths: &[String], loss: Loss) -> AtRisk {
        if folder.site != Site::Local || folder.zone == Zone::Scratch {
            return AtRisk::default();
        } else if folder.path.contains(HOLE) || self.places.world.work_tree(&folder.path).is_none() {
            return AtRisk::unknown(UnknownCause::Path);
        }
        self.within(&Targets::Pathspecs { folder: folder.path.clone(), pathspecs: paths.to_vec(), loss })
    }

    fn within(&self, targets: &Targets) -> AtRisk {
        let mut risk = AtRisk::default();
        match targets {
            Targets::Paths(paths) => {
                for path in paths {
                    self.scan_path(path, targets, &mut risk);
                }
            }
            Targets::Sweep { folder, .. } => self.scan_path(folder, targets, &mut risk),
            Targets::Pathspecs { folder, pathspecs, .. } => {
                let top = self.places.world.work_tree(folder).unwrap_or_else(|| folder.clone());
                let changes = self.ask_git(&top, folder, pathspecs);
                self.add_changes(changes, &top, &top, targets, &mut risk);
            }
        }
        risk
    }

    fn scan_path(&self, path: &str, targets: &Targets, risk: &mut AtRisk) {
        let world = self.places.world;
        let Some(top) = world.work_tree(path) else {
            let root = self.places.project_of(path).unwrap_or_else(|| parent(path));
            return self.walk(path, root, GitState::OutsideGit, targets, risk);
        };
        self.path_queries.set(self.path_queries.get() + 1);
        let pathspecs =
            if self.path_queries.get() > MAX_PATH_QUERIES { Vec::new() } else { vec![path.to_owned()] };
        self.add_changes(self.ask_git(&top, &top, &pathspecs), &top, path, targets, risk);
    }

    fn ask_git(&self, top: &str, folder: &str, pathspecs: &[String]) -> Option<Vec<Uncommitted>> {
        match self.whole_trees.borrow().get(top) {
            Some(None) => return None,
            Some(known) if pathspecs.is_empty() => return known.clone(),
            _ => {}
        }
        let changes = self.places.world.uncommitted(folder, pathspecs, true);
        if pathspecs.is_empty() || changes.is_none() {
            self.whole_trees.borrow_mut().insert(top.to_owned(), changes.clone());
        }
        changes
    }

    /// Adds the changes that lie at or below `path`. Git lists a folder that it does not track as one change.
    fn add_changes(
        &self,
        changes: Option<Vec<Uncommitted>>,
        top: &str,
        path: &str,
        targets: &Targets,
        risk: &mut AtRisk,
    ) {
        let Some(changes) = changes else {
            return risk.add(AtRisk::unknown(UnknownCause::Git));
        };
        for change in changes.into_iter().filter(|change| targets.takes(change.status)) {
            let changed = change.path.trim_end_matches('/');
            let start = if is_under(changed, path) {
                changed
            } else if is_under(path, changed) {
                path
            } else {
                continue;
            };
            match change.status {
                Status::Edited if targets.covers(changed) => risk.files.push(FileAtRisk {
                    path: changed.to_owned(),
                    git_state: GitState::Edited,
                    is_from_this_session: false,
                    is_empty: false,
                }),
                Status::Edited => {}
                Status::Untracked => self.walk(start, top, GitState::Untracked, targets, risk),
                Status::Ignored => self.walk(start, top, GitState::Ignored, targets, risk),
            }
        }
    }

    /// Adds the files at or below `start`, except generated ones. Only the part of a path below `root` is
    /// used to decide whether it is generated.
    fn walk(&self, start: &str, root: &str, git_state: GitState, targets: &Targets, risk: &mut AtRisk) {
        let world = self.places.world;
        let enough = match git_state {
            GitState::Ignored => Hint::OutputIfIgnored,
            GitState::OutsideGit if self.places.project_of(start).is_some() => Hint::Output,
            _ => Hint::Cache,
        };
        let mut pending = vec![start.to_owned()];
        while let Some(path) = pending.pop() {
            self.names_visited.set(self.names_visited.get() + 1);
            if self.names_visited.get() > MAX_NAMES_VISITED {
                return risk.add(AtRisk::unknown(UnknownCause::Limit));
            } else if hint_in(path.strip_prefix(root).unwrap_or(&path)) >= enough {
                continue;
            }
            let Some(facts) = world.facts(&path) else { continue };
            if facts.kind == FileKind::File {
                let is_built_program = git_state == GitState::Ignored && facts.is_compiled_program;
                if !is_built_program && targets.covers(&path) {
                    let is_from_this_session = self.places.is_newer_than_session(facts.made);
                    risk.files.push(FileAtRisk {
                        path,
                        git_state,
                        is_from_this_session,
                        is_empty: facts.bytes == 0,
                    });
                }
            } else if path != root && world.work_tree(&path).as_ref() == Some(&path) {
                // `git clean` leaves a nested repository alone.
                if !matches!(targets, Targets::Pathspecs { .. }) {
                    self.add_changes(self.ask_git(&path, &path, &[]), &path, &path, targets, risk);
                }
            } else {
                let mut names = world.list(&path);
                if names.len() >= MAX_LISTED {
                    risk.add(AtRisk::unknown(UnknownCause::Limit));
                }
                names.sort_unstable();
                names.dedup();
                pending.extend(names.iter().rev().map(|name| format!("{path}/{name}")));
            }
        }
    }
}
