//! A throwaway repository that starts as the twin of another. It borrows that one's objects and settings, and keeps
//! all that git writes to itself.

use std::fs;
use std::path::Path;
use std::process::Command;

use bstr::ByteSlice;

use crate::ask::{command, output_of};
use crate::contents::PATIENCE;
use crate::{Error, Result, WorkTree};

/// These follow the borrowed settings, and so overrule them.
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
    let twin = WorkTree::at(top).ok_or(Error::NoRepository)?;

    let objects = original.shared_file("objects").into_os_string().into_encoded_bytes();
    fs::write(twin.git_file("objects/info/alternates"), objects)?;
    let borrowed = original.shared_file("config").to_string_lossy().replace('\\', r"\\").replace('"', "\\\"");
    let initial = fs::read_to_string(twin.git_file("config"))?;
    fs::write(twin.git_file("config"), format!("{initial}[include]\npath = \"{borrowed}\"\n{OWN_SETTINGS}"))?;
    fs::create_dir_all(twin.git_file("info"))?;
    for name in ["shallow", "info/exclude", "info/attributes"] {
        copy_if_present(&original.shared_file(name), &twin.git_file(name))?;
    }

    let references = original.run(["for-each-ref", "--format=%(objectname) %(refname)"])?;
    fs::write(twin.git_file("packed-refs"), references)?;
    let head = match original.branch() {
        Some(branch) => format!("ref: refs/heads/{branch}"),
        None => original.line(["rev-parse", "HEAD"])?,
    };
    fs::write(twin.git_file("HEAD"), head + "\n")?;
    Ok(twin)
}

/// Gives the twin what is staged in the original, and any merge that is under way there.
pub(super) fn copy_index(original: &WorkTree, twin: &WorkTree) -> Result<()> {
    for name in ["index", "MERGE_HEAD", "info/sparse-checkout"] {
        copy_if_present(&original.git_file(name), &twin.git_file(name))?;
    }
    for item in fs::read_dir(original.git_file(""))?.flatten() {
        if let Some(name) = item.file_name().to_str().filter(|name| name.starts_with("sharedindex.")) {
            copy_if_present(&item.path(), &twin.git_file(name))?;
        }
    }
    Ok(())
}

/// The copy keeps the file's time, since git compares an index's time with its files' to tell which to read again.
fn copy_if_present(original: &Path, copy: &Path) -> Result<()> {
    if let Ok(metadata) = original.metadata() {
        fs::write(copy, fs::read(original)?)?;
        fs::File::options().write(true).open(copy)?.set_modified(metadata.modified()?)?;
    }
    Ok(())
}

/// Git for the twin, started in `folder`, with the files in `work_tree`.
pub(super) fn git_with_files(twin: &WorkTree, work_tree: &Path, folder: &Path) -> Command {
    let mut git = command(folder);
    git.arg("--git-dir").arg(twin.top.join(".git")).arg("--work-tree").arg(work_tree);
    for role in ["AUTHOR", "COMMITTER"] {
        git.env(format!("GIT_{role}_NAME"), "ccaudit")
            .env(format!("GIT_{role}_EMAIL"), "ccaudit@example.com");
    }
    git
}

pub(super) fn run(git: &mut Command) -> Result<Vec<u8>> {
    output_of(git, PATIENCE, Vec::new())
}

impl WorkTree {
    /// Git's answer of one line.
    pub(super) fn line<const N: usize>(&self, arguments: [&str; N]) -> Result<String> {
        Ok(self.run(arguments)?.trim_ascii().to_str_lossy().into_owned())
    }

    pub(super) fn lines<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Result<Vec<String>> {
        let output = self.run_with_input(arguments, Vec::new())?;
        Ok(output.lines().map(|line| line.to_str_lossy().into_owned()).collect())
    }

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
