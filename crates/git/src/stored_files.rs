//! A commit's files exactly as git stores them. No filter or attribute of the work tree affects them.

use std::io;
use std::path::{Component, Path, PathBuf};

use bstr::ByteSlice;
use ccaudit_sys::files;

use crate::{Error, Result, WorkTree};

const FILES_PER_READ: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoredKind {
    File,
    Program,
    Link,
    /// A submodule whose files cannot be had, since it is not checked out or lacks the commit.
    MissingSubmodule,
}

#[derive(Debug)]
pub struct StoredFile {
    /// From the top of the outermost work tree.
    pub path: PathBuf,
    pub kind: StoredKind,
    id: String,
    /// The work tree or submodule whose repository has the content.
    repository: WorkTree,
}

impl WorkTree {
    /// The full id of the commit that a name stands for, if there is one.
    pub fn find_commit(&self, name: &str) -> Result<Option<String>> {
        let commit = format!("{name}^{{commit}}");
        match self.run(["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]) {
            Ok(id) => Ok(Some(id.trim_ascii().to_str_lossy().into_owned()).filter(|id| !id.starts_with('^'))),
            Err(Error::Refused(stderr)) if stderr.is_empty() => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn has_staged_changes(&self) -> Result<bool> {
        Ok(!self.run(["diff", "--cached", "--name-only", "--no-ext-diff"])?.is_empty())
    }

    /// A commit's files, with those of submodules at the commits that this one names.
    pub fn stored_files(&self, commit: &str) -> Result<Vec<StoredFile>> {
        let mut stored = Vec::new();
        for line in self.run(["ls-tree", "-r", "-z", "--full-tree", commit])?.split_str("\0") {
            let Some((facts, path)) = line.split_once_str("\t") else { continue };
            let path = path.to_path_lossy().into_owned();
            if !path.components().all(|part| matches!(part, Component::Normal(_))) {
                return Err(Error::Refused(format!(
                    "`{}` is not a path inside a repository",
                    path.display()
                )));
            }
            let id = facts.rsplit_str(" ").next().unwrap_or_default().to_str_lossy().into_owned();
            let kind = match facts.get(..6) {
                Some(b"100755") => StoredKind::Program,
                Some(b"120000") => StoredKind::Link,
                Some(b"160000") => StoredKind::MissingSubmodule,
                _ => StoredKind::File,
            };
            if kind == StoredKind::MissingSubmodule
                && let Some(Ok(inside)) =
                    Self::at(&self.top.join(&path)).map(|nested| nested.stored_files(&id))
            {
                stored.extend(
                    inside.into_iter().map(|file| StoredFile { path: path.join(&file.path), ..file }),
                );
            } else {
                stored.push(StoredFile { path, kind, id, repository: self.clone() });
            }
        }
        Ok(stored)
    }
}

/// Writes these files below `top`, which is a real path. A file that exists already is left as it is.
pub fn write_stored_files<'a>(stored: impl Iterator<Item = &'a StoredFile>, top: &Path) -> Result<()> {
    let is_due = |file: &&StoredFile| {
        file.kind != StoredKind::MissingSubmodule && top.join(&file.path).symlink_metadata().is_err()
    };
    let due: Vec<&StoredFile> = stored.filter(is_due).collect();
    let by_repository = due.chunk_by(|one, other| one.repository == other.repository);
    for batch in by_repository.flat_map(|files| files.chunks(FILES_PER_READ)) {
        let ids = batch.iter().flat_map(|file| file.id.bytes().chain([b'\n'])).collect();
        let output = batch[0].repository.run_with_input(["cat-file", "--batch=%(objectsize)"], ids)?;
        let mut rest = &output[..];
        for file in batch {
            let missing = || Error::Refused(format!("the content of `{}` is missing", file.path.display()));
            let content;
            (content, rest) = next_content(rest).ok_or_else(missing)?;
            write(file, content, top)?;
        }
    }
    Ok(())
}

/// Each content stands between a line with its size and a line end.
fn next_content(output: &[u8]) -> Option<(&[u8], &[u8])> {
    let (size, rest) = output.split_once_str("\n")?;
    let (content, rest) = rest.split_at_checked(size.to_str().ok()?.parse().ok()?)?;
    Some((content, rest.get(1..)?))
}

fn write(file: &StoredFile, content: &[u8], top: &Path) -> io::Result<()> {
    let place = top.join(&file.path);
    // Where letter case is ignored, a link `a` would lead `A/x` out of the folder.
    if !files::real_path(&place).starts_with(top) {
        return Err(io::Error::other(format!("`{}` lies behind a link", file.path.display())));
    }
    std::fs::create_dir_all(place.parent().unwrap_or(top))?;
    match file.kind {
        StoredKind::Link => files::make_link(&content.to_path_lossy(), &place),
        StoredKind::Program => std::fs::write(&place, content).and_then(|()| files::set_mode(&place, 0o755)),
        _ => std::fs::write(&place, content),
    }
}
