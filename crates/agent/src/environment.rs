//! Gives this crate access to environment variables and folders, which only the binary reads directly.

use std::ffi::OsString;
use std::path::PathBuf;

pub trait Environment {
    /// A variable's value, or `None` if it is unset or empty.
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

/// An empty environment, for parsing an event again later, outside the hook that received it.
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
