//! Lists the files of a commit. A commit never changes, so a long list is cached for the next hook.

use std::path::Path;

use bstr::{BString, ByteSlice};
use ccaudit_sys::{checksum, files};

use crate::contents::parse_id;
use crate::{ObjectId, Result, WorkTree};

/// About 2,000 files. Git lists fewer in no more time than it takes to write the cache.
const MIN_CACHED_BYTES: usize = 200_000;
const MAX_CACHED_BYTES: usize = 64 << 20;
const MAX_CACHED_COMMITS: usize = 8;

#[derive(Clone)]
pub(crate) struct CommittedFile {
    pub(crate) path: BString,
    pub(crate) id: ObjectId,
    pub(crate) is_executable: bool,
}

impl WorkTree {
    /// A commit's files, including those of each submodule that is checked out. `commit` is a full id, not a name.
    pub(crate) fn files_in(&self, commit: &str, cache_dir: Option<&Path>) -> Result<Vec<CommittedFile>> {
        let mut files = Vec::new();
        for line in self.list_tree(commit, cache_dir)?.split_str("\0") {
            let Some((facts, path)) = line.split_once_str("\t") else { continue };
            let name = facts.rsplit_str(" ").next().unwrap_or_default();
            if !facts.starts_with(b"160000") {
                let is_executable = facts.starts_with(b"100755");
                files.extend(parse_id(name).map(|id| CommittedFile { path: path.into(), id, is_executable }));
            } else if let Some(nested) = Self::at(&self.top.join(path.to_path_lossy())) {
                // If that commit was never fetched, all of the submodule counts as new.
                for file in nested.files_in(&name.to_str_lossy(), cache_dir).unwrap_or_default() {
                    files.push(CommittedFile { path: [path, b"/", &file.path].concat().into(), ..file });
                }
            }
        }
        Ok(files)
    }

    /// The output of `git ls-tree`, from the cache if it is there.
    fn list_tree(&self, commit: &str, cache_dir: Option<&Path>) -> Result<Vec<u8>> {
        let name = ccaudit_sys::hash::of(format!("{:?} {commit}", self.top).as_bytes());
        let folder = cache_dir.map(|cache_dir| cache_dir.join("commit-files"));
        if let Some(folder) = &folder
            && let Ok(cached) = files::read_regular(&folder.join(&name), MAX_CACHED_BYTES as u64)
            // A damaged list that lacked a file would hide that file's deletion.
            && let Some(listing) = checksum::strip(&cached)
        {
            return Ok(listing.to_vec());
        }
        let listing = self.run(["ls-tree", "-r", "-z", "--full-tree", commit])?;
        if let Some(folder) = folder.filter(|_| (MIN_CACHED_BYTES..MAX_CACHED_BYTES).contains(&listing.len()))
        {
            let mut cached = listing.clone();
            checksum::append(&mut cached);
            if let Err(error) = files::replace_private(&folder.join(name), &cached) {
                log::debug!("{error}");
            }
            files::keep_newest(&folder, MAX_CACHED_COMMITS);
        }
        Ok(listing)
    }
}
