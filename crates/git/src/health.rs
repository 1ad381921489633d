//! Checks for `status` that git is recent enough, and accepts the repository.

use std::path::Path;
use std::time::Duration;

use crate::{Error, Result, process};

/// The oldest git that ccaudit works with.
pub const OLDEST_GIT: (u32, u32) = (2, 25);
const TIMEOUT: Duration = Duration::from_secs(10);

/// The major and minor version of the git on the `PATH`.
pub fn version(folder: &Path) -> Result<(u32, u32)> {
    let output = process::run(TIMEOUT, folder, ["version"], Vec::new())?;
    let text = String::from_utf8_lossy(&output);
    let version = text.split_whitespace().find_map(|word| {
        let mut numbers = word.split('.').map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
    });
    version.ok_or_else(|| Error::Refused(format!("`{}` is not a version", text.trim())))
}

/// Fails with git's own words if it refuses the repository around this folder.
pub fn open_repository(folder: &Path) -> Result<()> {
    process::run(TIMEOUT, folder, ["rev-parse", "--git-dir"], Vec::new()).map(drop)
}
