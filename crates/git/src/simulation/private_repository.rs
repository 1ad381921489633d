//! A throwaway repository that starts as a copy of another. It borrows that one's objects and settings, and keeps
//! all that git writes to itself.

use std::fs;
use std::path::Path;
use std::process::Command;

use ccaudit_sys::files;

use crate::contents::TIMEOUT;
use crate::process::{command, output_of};
use crate::{Error, Result, WorkTree};

/// Settings that come after the borrowed ones, and so override them.
const OWN_SETTINGS: &str = "[core]\nbare = false\nhooksPath = no-hooks\nsplitIndex = false\nfsmonitor =\n\
    [gc]\nauto = 0\n[maintenance]\nauto = false\n[commit]\ngpgSign = false\n[tag]\ngpgSign = false\n\
    [rerere]\nenabled = false\n[submodule]\nrecurse = false\n";

/// Makes the repository in `top`, with the references and HEAD of `original`, and an empty index.
pub(super) fn create(original: &WorkTree, top: &Path) -> Result<WorkTree> {
    fs::create_dir_all(top)?;
    // This also fails for a repository that git does not trust, whose settings must not be borrowed.
    let format = original.line(["rev-parse", "--show-object-format"])?;
    let mut init = command(top);
    init.args(["init", "--quiet", "--template="]).env("GIT_DEFAULT_HASH", format);
    run(init.env("GIT_DEFAULT_REF_FORMAT", "files"))?;
    let scratch = WorkTree::at(top).ok_or(Error::NoRepository)?;

    let objects = original.shared_file("objects").into_os_string().into_encoded_bytes();
    fs::write(scratch.git_file("objects/info/alternates"), objects)?;
    let borrowed = original.shared_file("config").to_string_lossy().replace('\\', r"\\").replace('"', "\\\"");
    let initial = fs::read_to_string(scratch.git_file("config"))?;
    fs::write(
        scratch.git_file("config"),
        format!("{initial}[include]\npath = \"{borrowed}\"\n{OWN_SETTINGS}"),
    )?;
    fs::create_dir_all(scratch.git_file("info"))?;
    for name in ["shallow", "info/exclude", "info/attributes"] {
        copy_if_present(&original.shared_file(name), &scratch.git_file(name))?;
    }

    let references = original.run(["for-each-ref", "--format=%(objectname) %(refname)"])?;
    fs::write(scratch.git_file("packed-refs"), references)?;
    let head = match original.branch() {
        Some(branch) => format!("ref: refs/heads/{branch}"),
        None => original.line(["rev-parse", "HEAD"])?,
    };
    fs::write(scratch.git_file("HEAD"), head + "\n")?;
    Ok(scratch)
}

/// Gives the scratch repository what is staged in the original, and any merge that is under way there.
pub(super) fn copy_index(original: &WorkTree, scratch: &WorkTree) -> Result<()> {
    for name in ["index", "MERGE_HEAD", "info/sparse-checkout"] {
        copy_if_present(&original.git_file(name), &scratch.git_file(name))?;
    }
    for item in fs::read_dir(original.git_file(""))?.flatten() {
        if let Some(name) = item.file_name().to_str().filter(|name| name.starts_with("sharedindex.")) {
            copy_if_present(&item.path(), &scratch.git_file(name))?;
        }
    }
    Ok(())
}

/// The copy keeps the file's time, since git compares an index's time with its files' to tell which to read again.
fn copy_if_present(original: &Path, copy: &Path) -> Result<()> {
    if let Ok(metadata) = original.metadata() {
        fs::write(copy, fs::read(original)?)?;
        files::set_modified(copy, metadata.modified()?)?;
    }
    Ok(())
}

/// A git command for the scratch repository, started in `folder`, with the files in `work_tree`.
pub(super) fn git_with_files(scratch: &WorkTree, work_tree: &Path, folder: &Path) -> Command {
    let mut git = command(folder);
    git.arg("--git-dir").arg(scratch.top.join(".git")).arg("--work-tree").arg(work_tree);
    for role in ["AUTHOR", "COMMITTER"] {
        git.env(format!("GIT_{role}_NAME"), "ccaudit")
            .env(format!("GIT_{role}_EMAIL"), "ccaudit@example.com");
    }
    git
}

pub(super) fn run(git: &mut Command) -> Result<Vec<u8>> {
    output_of(git, TIMEOUT, Vec::new())
}

impl WorkTree {
    /// The commit that a name stands for, if there is one.
    pub(super) fn commit_named(&self, name: &str) -> Result<Option<String>> {
        // `git rev-parse` has `--end-of-options` only from 2.30.
        if name.starts_with('-') {
            return Ok(None);
        }
        match self.line(["rev-parse", "--verify", "--quiet", &format!("{name}^{{commit}}")]) {
            Ok(commit) => Ok(Some(commit)),
            Err(Error::Refused(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }
}
