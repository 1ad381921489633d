//! An agent's own command for finding mistakes in its settings. Asking it saves copying its schema.

use std::path::PathBuf;

use super::Release;

pub struct Doctor {
    pub arguments: &'static [&'static str],
    /// The latest release that is known to wait for a terminal instead of answering.
    pub last_interactive: Release,
    /// Variables that keep the command off the network.
    pub variables: &'static [(&'static str, &'static str)],
    /// Parses the command's output. `None` if it is not a report that we understand.
    pub read: fn(&str) -> Option<Vec<SettingsError>>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct SettingsError {
    pub file: PathBuf,
    /// The key with the error, such as `hooks.Stop.0`. Empty if the error is about the whole file.
    pub key: String,
    pub cause: String,
    /// Whether the agent ignores the whole file for this error, and not just the key.
    pub voids_file: bool,
}
