//! Everything outside the plan that a run needs: the project, the hook's event, and the caller's environment.

use std::io;
use std::path::{Path, PathBuf};

use bstr::{BString, ByteSlice};
use ccaudit_agent::{Environment, Event};
use ccaudit_sys::files::real_path;

use crate::digest::{Digest, Digests};
use crate::judge_options::Scope;
use crate::plan::{Check, Kind};
use crate::scratch::Scratch;
use crate::skip::Skip;
use crate::{CallerEnvironment, Changes, Deadline, Paths, Project, Settings, Tree};
use ccaudit_git::{Change, slashed};

pub struct Context<'a> {
    pub project: &'a Project,
    pub settings: &'a Settings,
    pub tree: &'a Tree,
    /// If set, the run only covers these changes.
    pub changes: Option<&'a Changes>,
    pub hook: Option<&'a Hook>,
    /// The session's transcript. The file may not exist yet.
    pub transcript: Option<PathBuf>,
    pub digests: Digests,
    pub deadline: Option<Deadline>,
    /// `None` bypasses the cache of verdicts.
    pub cache_dir: Option<PathBuf>,
    /// Whether a judge may be shown this file.
    pub is_readable: &'a dyn Fn(&Path) -> bool,
    /// The guard's `privatePaths`.
    pub private_paths: &'a dyn Fn() -> Vec<String>,
    /// The project's root, then any other folder whose rules bind a judge.
    pub project_dirs: Vec<PathBuf>,
    /// Where a judge finds its user's settings.
    pub environment: &'a dyn Environment,
    pub home: Option<PathBuf>,
    /// The judge starts this program as its MCP server and its guard.
    pub own_program: PathBuf,
    pub temp_dir: PathBuf,
    pub caller: &'a CallerEnvironment,
}

/// The agent's event that started this run.
pub struct Hook {
    pub event: Event,
    /// The event's bytes, exactly as they arrived.
    pub payload: Vec<u8>,
}

impl Context<'_> {
    pub(crate) fn event(&self) -> Option<&Event> {
        self.hook.map(|hook| &hook.event)
    }

    pub(crate) fn transcript(&self) -> Option<&Path> {
        self.transcript.as_deref().filter(|path| path.is_file())
    }

    /// The digest of the turn or the session, whichever the check asks for.
    pub(crate) fn digest(&self, check: &Check) -> io::Result<&Digest> {
        let usual_scope = if self.hook.is_some() { Scope::Turn } else { Scope::Session };
        let transcript = self.transcript().ok_or_else(|| io::Error::other("the transcript is gone"))?;
        self.digests.get(transcript, self.event(), check.judge_options.scope.unwrap_or(usual_scope))
    }

    pub(crate) fn payload_file(&self, scratch: &mut Scratch) -> io::Result<Option<PathBuf>> {
        self.hook.map(|hook| scratch.file("payload.json", || Ok(&hook.payload))).transpose()
    }

    /// Why a check does not apply to this run.
    pub(crate) fn skip(&self, check: &Check) -> Option<Skip> {
        if check.requires_transcript && self.transcript().is_none() {
            return Some(Skip::NoTranscript);
        }
        let Some(changes) = self.changes else { return check.unless.as_ref().map(|_| Skip::NeedsChanges) };
        let prefix = self.tree.root_prefix() + &check.package;
        let has_changed =
            |globs: &Paths| changes.files.iter().any(|change| globs.covers(&prefix, &change.path));
        let Some(paths) = check.paths.as_ref().filter(|paths| !has_changed(paths)) else {
            return check.unless.as_ref().is_some_and(has_changed).then_some(Skip::Unless);
        };
        let snapshot = self.tree.snapshot().ok()?;
        // What changed in a folder that cannot be opened is unknown, which `forbid` reports.
        if matches!(check.kind, Kind::Forbid(_)) && !snapshot.unreadable.is_empty() {
            return check.unless.as_ref().is_some_and(has_changed).then_some(Skip::Unless);
        }
        // Globs that match nothing may have a typo, which would keep the check from ever running.
        let has_files = snapshot.files.iter().any(|file| paths.covers(&prefix, &file.path));
        Some(if has_files { Skip::Unchanged } else { Skip::NoSuchFiles })
    }

    /// The changes that a check is about, if the run is about changes.
    pub(crate) fn changes_for(&self, check: &Check) -> Option<Vec<&Change>> {
        let changes = self.changes?;
        let (prefix, cwd) = (self.tree.root_prefix() + &check.package, real_path(&check.cwd));
        let is_concerned = |change: &&Change| match &check.paths {
            Some(paths) => paths.covers(&prefix, &change.path),
            None => change.path.starts_with(prefix.as_bytes()) || self.place(change).starts_with(&cwd),
        };
        Some(changes.files.iter().filter(is_concerned).collect())
    }

    /// Whether this run covers a file, named from the project's root.
    pub(crate) fn has_examined(&self, file: &str) -> bool {
        let Some(changes) = self.changes else { return true };
        let path = self.tree.root_prefix() + file;
        changes.files.binary_search_by(|change| change.path[..].cmp(path.as_bytes())).is_ok()
    }

    /// The path of a changed file as an argument for a program that runs in `cwd`, which is a real path.
    pub(crate) fn name_from(&self, cwd: &Path, change: &Change) -> BString {
        let place = self.place(change);
        let name = pathdiff::diff_paths(&place, cwd).filter(|relative| relative.is_relative());
        let name = name.map_or_else(
            || place.into_os_string().into_encoded_bytes().into(),
            |relative| slashed(&relative),
        );
        if name.starts_with(b"-") { [b"./", &name[..]].concat().into() } else { name }
    }

    /// The absolute path of a changed file.
    pub(crate) fn place(&self, change: &Change) -> PathBuf {
        self.tree.top.join(change.path.to_path_lossy())
    }
}
