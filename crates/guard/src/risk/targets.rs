//! The files that a path in a command stands for.

use crate::effect::Loss;
use crate::places::{MAX_MATCHES, Places, is_under, parent};
use crate::value::{HOLE, holes_as_wildcards};
use crate::wildcard::{is_pattern, matches};
use crate::world::{FileKind, Status};

pub(super) enum Targets {
    /// These exist. A folder stands for all that is in it.
    Paths(Vec<String>),
    /// Whatever matches below a folder, as with `find -name`.
    Sweep { folder: String, pattern: String, takes_folders: bool },
    /// What git's pathspecs select, which only git can tell.
    Pathspecs { folder: String, pathspecs: Vec<String>, loss: Loss },
}

impl Targets {
    /// `None` if the path is not known.
    pub(super) fn of(path: &str, takes_folders: bool, places: &Places) -> Option<Self> {
        if !path.starts_with('/') || path.ends_with(HOLE) {
            return None;
        }
        let is_taken = |path: &String| match places.world.kind(path) {
            Some(kind) => takes_folders || kind == FileKind::File,
            None => false,
        };
        let is_literal = !path.contains(HOLE) && (!is_pattern(path) || places.world.kind(path).is_some());
        let matched = if is_literal {
            vec![path.to_owned()]
        } else if path.contains(HOLE) || path.contains("**") {
            return Self::sweep(path, takes_folders);
        } else {
            places.matches(path)
        };
        if matched.len() >= MAX_MATCHES {
            return Self::sweep(path, takes_folders);
        }
        Some(Self::Paths(matched.into_iter().filter(is_taken).collect()))
    }

    fn sweep(path: &str, takes_folders: bool) -> Option<Self> {
        let folder = parent(&path[..=path.find([HOLE, '*', '?', '['])?]).to_owned();
        Some(Self::Sweep { folder, pattern: holes_as_wildcards(path), takes_folders })
    }

    /// A hard reset, say, leaves untracked and ignored files alone, so their folders need no walk.
    pub(super) fn takes(&self, status: Status) -> bool {
        let Self::Pathspecs { loss, .. } = self else { return true };
        match status {
            Status::Edited => loss.edits,
            Status::Untracked => loss.untracked,
            Status::Ignored => loss.ignored,
        }
    }

    pub(super) fn covers(&self, file: &str) -> bool {
        match self {
            Self::Paths(paths) => paths.iter().any(|path| is_under(file, path)),
            Self::Sweep { pattern, takes_folders, .. } => {
                matches(pattern, file) || *takes_folders && matches(&format!("{pattern}/*"), file)
            }
            Self::Pathspecs { .. } => true,
        }
    }
}
