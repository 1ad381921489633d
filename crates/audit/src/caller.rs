//! The folder and variables with which ccaudit was started.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

/// The part of ccaudit's own environment that affects what a check sees.
#[derive(Clone, Debug, Default)]
pub struct CallerEnvironment {
    pub(crate) current_dir: PathBuf,
    pub(crate) variables: BTreeMap<&'static str, OsString>,
}

impl CallerEnvironment {
    pub(crate) fn get(&self, name: &str) -> Option<&OsStr> {
        self.variables.get(name).map(OsString::as_os_str)
    }

    /// The value of a search path such as PATH, with `folder` put first.
    pub(crate) fn with_first(&self, name: &str, folder: &Path) -> io::Result<OsString> {
        let present = self.get(name).filter(|value| !value.is_empty());
        let folders =
            [folder.to_owned()].into_iter().chain(present.into_iter().flat_map(std::env::split_paths));
        std::env::join_paths(folders).map_err(io::Error::other)
    }
}
