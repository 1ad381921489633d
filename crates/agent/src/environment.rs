//! The process's surroundings, which only the binary reads.

use std::ffi::OsString;
use std::path::PathBuf;

pub trait Environment {
    /// `None` if it is unset or empty.
    fn variable(&self, name: &str) -> Option<OsString>;

    fn home(&self) -> Option<PathBuf>;

    fn current_dir(&self) -> Option<PathBuf>;

    /// The file of the running ccaudit.
    fn own_program(&self) -> Option<PathBuf> {
        None
    }

    fn variable_names(&self) -> Vec<String> {
        Vec::new()
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        self.variable(name).map(PathBuf::from)
    }
}

/// For an event that is read again later, away from the hook that received it.
pub struct NoEnvironment;

impl Environment for NoEnvironment {
    fn variable(&self, _: &str) -> Option<OsString> {
        None
    }

    fn home(&self) -> Option<PathBuf> {
        None
    }

    fn current_dir(&self) -> Option<PathBuf> {
        None
    }
}
