//! Handles agents that also run the hook entries written for another agent. We call such an entry "borrowed". It
//! may duplicate one of the agent's own entries or another borrowed one, and it may be started without its
//! arguments.

use std::path::PathBuf;

use regex_lite::Regex;

use crate::wiring::{HookEntry, HookFile, Wiring};
use crate::{Environment, Event};

/// Implemented by an agent that runs borrowed entries, so that each job is done only once.
pub trait Borrowing: Sync {
    /// The entries of ours that the agent starts for this event, with the user's before the project's.
    fn started_entries(&self, event: &Event, source: Source, environment: &dyn Environment)
    -> StartedEntries;

    /// The fields of a payload in which a hook finds what an earlier hook of the same event has replaced.
    fn replaceable_fields(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether a hook that denies a call is the last one to be started for it.
    fn denial_skips_later_hooks(&self) -> bool {
        false
    }
}

/// Where the running hook is configured. This tells us which files the agent must have loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Settings,
    Plugin,
}

#[derive(Default)]
pub struct StartedEntries {
    /// Entries that name this agent with `--agent`. These always do their work.
    pub own: Vec<HookEntry>,
    /// Entries that name no agent, or whose arguments the agent has dropped.
    pub borrowed: Vec<HookEntry>,
}

/// Our entries in these files. A file that cannot be read starts none.
pub(crate) fn entries_in(
    files: &[PathBuf],
    wiring: &'static dyn Wiring,
    environment: &dyn Environment,
) -> Vec<HookEntry> {
    let files = files.iter().filter_map(|file| HookFile::open(file, wiring, environment).ok());
    files.flat_map(|file| file.entries_where(HookEntry::is_ours)).collect()
}

/// Whether an entry's matcher covers the whole of one of a tool's names. An event without a tool has no names.
pub(crate) fn matches_tool(entry: &HookEntry, names: &[&str]) -> bool {
    if names.is_empty() || ["", "*"].contains(&entry.matcher.as_str()) {
        return true;
    }
    Regex::new(&format!("^(?:{})$", entry.matcher))
        .is_ok_and(|matcher| names.iter().any(|name| matcher.is_match(name)))
}
