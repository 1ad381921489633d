//! Keeps the gate's memory of each session in the user's state folder.

use std::io;
use std::path::{Path, PathBuf};

use ccaudit_agent::Event;
use ccaudit_agent::transcript::start_time;
use ccaudit_sys::{expiring, files};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Host, Memory};

const MAX_RECENT_SESSIONS: usize = 50;

/// The sessions of one audit in one project.
pub(super) struct Sessions<'a>(pub(super) &'a Host<'a>);

/// A recent session. No event names the session that a new one continues, so it is looked for among these.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RecentSession {
    pub(super) id: String,
    process: Option<String>,
    pub(super) transcript: Option<PathBuf>,
    /// The session is a fork that has not yet taken over its parent's memory.
    is_new_fork: bool,
}

impl Sessions<'_> {
    pub(super) fn load(&self, session: &str, subagent: Option<&str>) -> Option<Memory> {
        read(&self.memory_file(session, subagent).ok()?)
    }

    pub(super) fn has(&self, session: &str, subagent: &str) -> bool {
        self.memory_file(session, Some(subagent)).is_ok_and(|file| file.exists())
    }

    pub(super) fn save(&self, event: &Event, memory: &Memory, is_new_fork: bool) -> io::Result<()> {
        let id = event.session_id.as_deref().ok_or_else(|| io::Error::other("the event names no session"))?;
        files::replace_private(
            &self.memory_file(id, event.subagent_id.as_deref())?,
            &serde_json::to_vec(memory)?,
        )?;
        if event.subagent_id.is_some() {
            return Ok(());
        }
        let transcript = event.transcript.as_deref().map(Path::to_owned);
        let own =
            RecentSession { id: id.to_owned(), process: event.process_id.clone(), transcript, is_new_fork };
        let file = self.recent_file()?;
        let _lock = files::lock(&file.with_extension("lock"))?;
        let recent: Vec<RecentSession> =
            [own].into_iter().chain(self.others(event)).take(MAX_RECENT_SESSIONS).collect();
        files::replace_private(&file, &serde_json::to_vec(&recent)?)
    }

    /// The session that `/clear` ended: the latest in the same process.
    pub(super) fn before_clear(&self, event: &Event) -> Option<RecentSession> {
        let process = event.process_id.clone();
        self.others(event).find(|session| session.process == process)
    }

    /// The memory of the session that this one was forked from, at the fork's first stop. At its start a fork has
    /// no transcript yet, and only the transcript shows its parent.
    pub(super) fn parent_of_new_fork(&self, event: &Event) -> Option<Memory> {
        let is_this_fork = |session: &RecentSession| {
            Some(&*session.id) == event.session_id.as_deref() && session.is_new_fork
        };
        if !self.recent().iter().any(is_this_fork) {
            return None;
        }
        let began = event.transcript.as_deref().and_then(start_time);
        let is_parent = |session: &RecentSession| {
            !session.is_new_fork
                && (began.is_none() || session.transcript.as_deref().and_then(start_time) == began)
        };
        self.load(&self.others(event).find(is_parent)?.id, None)
    }

    /// The recent sessions, newest first.
    fn recent(&self) -> Vec<RecentSession> {
        self.recent_file().ok().and_then(|file| read(&file)).unwrap_or_default()
    }

    fn others(&self, event: &Event) -> impl Iterator<Item = RecentSession> {
        self.recent().into_iter().filter(|session| Some(&*session.id) != event.session_id.as_deref())
    }

    fn memory_file(&self, session: &str, subagent: Option<&str>) -> io::Result<PathBuf> {
        self.file(&[session, subagent.unwrap_or_default(), self.0.audit].join("\0"), "json")
    }

    fn recent_file(&self) -> io::Result<PathBuf> {
        self.file(&format!("{}\0{}", self.0.session_dir.display(), self.0.audit), "recent")
    }

    fn file(&self, key: &str, extension: &str) -> io::Result<PathBuf> {
        expiring::file(self.0.state_dir.as_deref(), "sessions", key, extension)
    }
}

/// Far above what a session with hundreds of thousands of uncommitted files needs.
const MAX_STATE_FILE_BYTES: u64 = 128 << 20;

fn read<T: DeserializeOwned>(file: &Path) -> Option<T> {
    expiring::keep_alive(file);
    serde_json::from_slice(&ccaudit_sys::files::read_regular(file, MAX_STATE_FILE_BYTES).ok()?).ok()
}
