//! The errors of this crate.

use std::io;
use std::path::PathBuf;

pub type Result<T> = std::result::Result<T, Error>;

/// Why git could not be asked, or the files could not be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot start git: {0}")]
    CannotStart(io::Error),
    #[error("git did not answer in time")]
    TimedOut,
    /// Git ended with a failure. The text is what git printed, which may be nothing.
    #[error("git: {0}")]
    Refused(String),
    #[error("this folder is not in a git repository; `git init` makes one")]
    NoRepository,
    #[error(
        "cannot tell where HEAD parted from `{reference}` ({cause}); check the name, and in CI fetch the whole history"
    )]
    NoMergeBase { reference: String, cause: String },
    #[error("`{}` is outside git and has over {limit} files", folder.display())]
    TooManyFiles { folder: PathBuf, limit: usize },
    #[error("`{}` has more than the limit of {limit} untracked files, for example `{example}`; commit them, or list them in .gitignore", folder.display())]
    TooManyUntracked { folder: PathBuf, limit: usize, example: String },
    #[error("`{}` is not a regular file; replace or remove it", .0.display())]
    SpecialIgnoreFile(PathBuf),
    #[error("`{}` is larger than the limit of {limit_kib} KiB; use wildcards to shorten it", file.display())]
    LargeIgnoreFile { file: PathBuf, limit_kib: u64 },
    #[error("the files could not all be read in time")]
    ReadingTimedOut,
    #[error(transparent)]
    Io(#[from] io::Error),
}
