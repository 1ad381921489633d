//! Keeps the variables that git gives its hooks from reaching any repository but the user's.
//!
//! With `GIT_DIR` or `GIT_INDEX_FILE` set, a test suite's `git init; git add .` in a temporary folder writes to
//! the user's repository, and replaces the commit that is being made. So a check gets none of these variables.
//! Most of the time git then finds the same repository and index by itself.
//!
//! But `git commit -a` and `git commit FILE` stage into a temporary index, which only `GIT_INDEX_FILE` names.
//! For such cases a wrapper comes first on PATH, and gives the variables back to git only when git is about to
//! work on the user's repository. A program that goes around the wrapper gets a copy of the index, so it still
//! sees what is being committed, and can spoil nothing but its own check's copy.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use ccaudit_git::{WorkTree, git_dir_of};
use ccaudit_sys::files::{self, posix_form, real_path};

use crate::CallerEnvironment;
use crate::scratch::Scratch;

const WRAPPER: &str = include_str!("git-wrapper.sh");

/// One of these is set whenever git has started us, or the user has chosen a repository for us.
const LOCATION_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"];

/// Paths that are true of the user's repository alone. The wrapper gives them back.
const PATH_VARIABLES: [&str; 6] = [
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_GRAFT_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
];

/// Like `PATH_VARIABLES`, for values that are not a single path.
const SETTING_VARIABLES: [&str; 6] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ATTR_SOURCE",
    "GIT_CONFIG_PARAMETERS",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_REPLACE_REF_BASE",
];

/// Variables that only apply to the git command that started the hook.
const COMMAND_VARIABLES: [&str; 8] = [
    "GIT_AUTHOR_DATE",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_REFLOG_ACTION",
];

/// Git sets the author for its hooks, but never the committer. If both are set, they are the user's own way to
/// name themselves, and a commit in a test may need them.
const IDENTITY_VARIABLES: [(&str, &str); 2] =
    [("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), ("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL")];

fn cleared_variables() -> impl Iterator<Item = &'static str> {
    LOCATION_VARIABLES.into_iter().chain(PATH_VARIABLES).chain(SETTING_VARIABLES).chain(COMMAND_VARIABLES)
}

/// Every variable that this module looks at.
pub(super) fn variables() -> impl Iterator<Item = &'static str> {
    cleared_variables().chain(IDENTITY_VARIABLES.into_iter().flat_map(<[&str; 2]>::from))
}

/// The folder for the wrapper and the copies of the index.
pub(crate) fn folder(scratch: &mut Scratch) -> io::Result<PathBuf> {
    Ok(scratch.dir()?.join("git"))
}

/// Sets up the git variables and PATH of the check with this index. Outside a git hook it changes nothing.
pub(crate) fn prepare(
    command: &mut Command,
    index: usize,
    caller: &CallerEnvironment,
    scratch: &mut Scratch,
) -> io::Result<()> {
    if LOCATION_VARIABLES.iter().all(|name| caller.get(name).is_none()) {
        return Ok(());
    }
    for name in cleared_variables() {
        command.env_remove(name);
    }
    for (author, committer) in IDENTITY_VARIABLES {
        if caller.get(committer).is_none() {
            command.env_remove(author);
        }
    }

    let Some(repository) = Repository::of(caller).filter(Repository::needs_wrapper) else { return Ok(()) };
    let folder = folder(scratch)?;
    files::create_private_dir(&folder)?;
    if let Some(pending_index) = &repository.pending_index {
        let copy = folder.join(format!("index-{index}"));
        copy_index(pending_index, &copy)?;
        command.env("GIT_INDEX_FILE", copy);
    }
    if let Ok(git) = which::which_in("git", caller.get("PATH"), &caller.current_dir) {
        let wrapper = folder.join("bin/git");
        if !wrapper.exists() {
            files::write_program(&wrapper, &repository.wrapper(&git, &folder))?;
        }
        command.env("PATH", caller.with_first("PATH", &folder.join("bin"))?);
    }
    Ok(())
}

/// The content of the index that is being committed, if that is not the repository's usual one.
pub(crate) fn pending_index_content(caller: &CallerEnvironment) -> Option<Vec<u8>> {
    caller.get("GIT_INDEX_FILE")?;
    std::fs::read(Repository::of(caller)?.pending_index?).ok()
}

/// Copies an index with its time, which git compares with the files' times to decide which to read again.
fn copy_index(index: &Path, copy: &Path) -> io::Result<()> {
    // To git a missing index is an empty one.
    if !index.exists() {
        return Ok(());
    }
    files::replace_private(copy, &fs_err::read(index)?)?;
    files::set_modified(copy, fs_err::metadata(index)?.modified()?)
}

/// The repository that the variables are about.
struct Repository {
    git_dir: PathBuf,
    /// Set if no `.git` leads from the work tree to the repository, as with `git --git-dir=~/.dotfiles`.
    detached_work_tree: Option<PathBuf>,
    /// The index being committed, if it is not the repository's usual one.
    pending_index: Option<PathBuf>,
    other_variables: Vec<(&'static str, OsString)>,
}

impl Repository {
    fn of(caller: &CallerEnvironment) -> Option<Self> {
        let here = real_path(&caller.current_dir);
        let enclosing = WorkTree::enclosing(&here).next();
        // Git starts a hook at the top of the work tree, and the hook may have moved on before it started us.
        let path = |name: &str| {
            let value = caller.get(name).filter(|value| !value.is_empty())?;
            let existing = here.ancestors().map(|folder| folder.join(value)).find(|path| path.exists());
            Some(real_path(&existing.unwrap_or_else(|| here.join(value))))
        };
        let index = path("GIT_INDEX_FILE");
        let beside_index =
            index.as_deref().and_then(Path::parent).filter(|folder| folder.join("HEAD").is_file());
        let found_from_here = enclosing.as_ref().map(git_dir_of);
        let git_dir = path("GIT_DIR").or(beside_index.map(Path::to_owned)).or(found_from_here)?;

        let is_found = WorkTree::enclosing(&here).any(|tree| git_dir_of(&tree) == git_dir);
        let is_detached = caller.get("GIT_DIR").is_some() && !is_found;
        let paths = PATH_VARIABLES.into_iter().filter_map(|name| Some((name, path(name)?.into_os_string())));
        let settings =
            SETTING_VARIABLES.into_iter().filter_map(|name| Some((name, caller.get(name)?.to_owned())));
        Some(Self {
            detached_work_tree: is_detached.then(|| path("GIT_WORK_TREE").unwrap_or_else(|| here.clone())),
            pending_index: index.filter(|index| *index != git_dir.join("index")),
            other_variables: paths.chain(settings).collect(),
            git_dir,
        })
    }

    fn needs_wrapper(&self) -> bool {
        self.detached_work_tree.is_some() || self.pending_index.is_some() || !self.other_variables.is_empty()
    }

    /// The wrapper's script, behind the definitions that it expects.
    fn wrapper(&self, real_git: &Path, index_copies: &Path) -> Vec<u8> {
        let mut script = b"#!/bin/sh\n".to_vec();
        for (name, path) in [
            ("real_git", Some(real_git)),
            ("own_git_dir", Some(&self.git_dir)),
            ("detached_work_tree", self.detached_work_tree.as_deref()),
            ("pending_index", self.pending_index.as_deref()),
            ("index_copies", Some(index_copies)),
        ] {
            let path = path.unwrap_or(Path::new(""));
            let value = path.to_str().map_or_else(|| path.into(), |text| OsString::from(&*posix_form(text)));
            script.extend([name.as_bytes(), b"=", &quoted(&value), b"\n"].concat());
        }
        script.extend(b"restore_variables() {\n  :\n");
        for (name, value) in &self.other_variables {
            let unless_set = format!("  [ -n \"${{{name}+set}}\" ] || export {name}=");
            script.extend([unless_set.as_bytes(), &quoted(value), b"\n"].concat());
        }
        script.extend(b"}\n");
        script.extend(WRAPPER.as_bytes());
        script
    }
}

/// Quotes a value for the shell. That fails only for a NUL, which no path or variable can contain.
fn quoted(value: &OsStr) -> Vec<u8> {
    shlex::bytes::try_quote(value.as_encoded_bytes()).unwrap_or_default().into_owned()
}
