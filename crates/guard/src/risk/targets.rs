//! Resolves a path in a command, which may hold wildcards, to the files that it refers to.

use crate::effect::Loss;
use crate::places::{MAX_MATCHES, Places, is_under, parent};
use crate::value::{HOLE, holes_as_wildcards};
use crate::wildcard::{is_pattern, matches};
use crate::world::{FileKind, Status};

pub(super) enum Targets {
    /// Paths that exist. A folder stands for everything in it.
    Paths(Vec<String>),
    /// Everything below a folder that matches a pattern, as with `find -name`.
    Sweep { folder: String, pattern: String, takes_folders: bool },
    /// The files that these pathspecs select. Only git can resolve them.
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

    /// Whether files with this status are affected. For example, a hard reset leaves untracked and ignored
    /// files alone, so their folders need not be walked.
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
