//! An agent's own command for finding mistakes in its settings. Asking it saves copying its schema.

use std::path::PathBuf;

use super::Release;

pub struct Doctor {
    pub arguments: &'static [&'static str],
    /// The latest release that is known to wait for a terminal instead of answering.
    pub last_interactive: Release,
    /// These keep it off the network.
    pub variables: &'static [(&'static str, &'static str)],
    /// `None` if the output is not a report that we understand.
    pub read: fn(&str) -> Option<Vec<SettingsError>>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct SettingsError {
    pub file: PathBuf,
    /// Such as `hooks.Stop.0`. Empty if it is about the whole file.
    pub key: String,
    pub cause: String,
    /// Otherwise the agent only leaves out that key.
    pub voids_file: bool,
}
