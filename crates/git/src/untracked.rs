//! What a work tree holds besides the files that git tracks.

use std::io::Write;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::{Result, WorkTree, slashed};

/// Paths are from the top of the work tree. A folder stands for all that is in it.
impl WorkTree {
    pub fn ignored_paths(&self) -> Result<Vec<PathBuf>> {
        let listing =
            self.run(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
        Ok(paths(listing.split_str("\0")))
    }

    pub fn untracked_paths(&self) -> Result<Vec<PathBuf>> {
        Ok(paths(
            self.run(["ls-files", "-z", "--others", "--exclude-standard", "--directory"])?.split_str("\0"),
        ))
    }

    pub fn submodule_paths(&self) -> Result<Vec<PathBuf>> {
        let listing = self.run(["ls-files", "-z", "--stage"])?;
        let submodules = listing.split_str("\0").filter(|line| line.starts_with(b"160000"));
        Ok(paths(submodules.filter_map(|line| Some(line.split_once_str("\t")?.1))))
    }

    /// Makes git ignore a path, without a change to any file of the work tree.
    pub fn exclude(&self, path: &Path) -> Result<()> {
        let mut pattern = b"\n/".to_vec();
        for &byte in slashed(path).iter() {
            if b"\\*?[ ".contains(&byte) {
                pattern.push(b'\\');
            }
            pattern.push(byte);
        }
        let mut file =
            std::fs::File::options().create(true).append(true).open(self.shared_file("info/exclude"))?;
        Ok(file.write_all(&pattern)?)
    }
}

fn paths<'a>(names: impl Iterator<Item = &'a [u8]>) -> Vec<PathBuf> {
    names.filter(|name| !name.is_empty()).map(|name| name.to_path_lossy().components().collect()).collect()
}
