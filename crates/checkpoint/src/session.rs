//! The state that the hooks of one session share: its current turn, and when it last took a checkpoint.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::store::Locked;
use crate::{Moment, Store, state_files};

const MAX_TIME_BETWEEN_CHECKPOINTS: Duration = Duration::from_mins(3);
/// Scanning this many paths takes about as long as starting a hook.
const FEW_PATHS: usize = 500;
const SLOW_CHECKPOINT: Duration = Duration::from_secs(2);
/// About a thousand times what it takes to scan one path.
const WAIT_FOR_EACH_PATH: Duration = Duration::from_millis(2);

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Session {
    /// The agent's own id for the turn, if it has one.
    pub(crate) agents_turn_id: Option<String>,
    pub(crate) prompt: Option<String>,
    /// The name of the turn's file. `None` until the turn's first call that can change something.
    #[serde(default, deserialize_with = "crate::turn_name::read_optional")]
    pub(crate) turn: Option<String>,
    /// The agent has stopped. It may yet be sent back, but until then changes are not its own.
    pub(crate) is_stopped: bool,
    pub(crate) last_checkpoint: Moment,
    /// The time that must pass after the last checkpoint before an ordinary command gets a new one.
    pub(crate) wait: Duration,
}

impl Session {
    /// The turn to which changes belong even if no call is running.
    pub(crate) fn working_turn(&self) -> Option<&str> {
        self.turn.as_deref().filter(|_| !self.is_stopped)
    }

    /// Whether a call with this turn id from the agent belongs to a turn whose start is saved.
    pub(crate) fn is_in_turn(&self, turn_id: Option<&str>) -> bool {
        self.working_turn().is_some() && !self.has_other_turn_id(turn_id)
    }

    pub(crate) fn has_other_turn_id(&self, turn_id: Option<&str>) -> bool {
        self.agents_turn_id.as_deref().zip(turn_id).is_some_and(|(known, new)| known != new)
    }

    pub(crate) fn is_checkpoint_overdue(&self) -> bool {
        self.last_checkpoint.age() >= MAX_TIME_BETWEEN_CHECKPOINTS
    }

    pub(crate) fn can_afford_checkpoint(&self) -> bool {
        self.last_checkpoint.age() >= self.wait
    }

    /// A small project gets a checkpoint after every command, and a large or slow one whenever that adds next to
    /// nothing to the time since the last. Returns whether the session has changed enough to be written.
    pub(crate) fn note_checkpoint(&mut self, paths: usize, took: Duration) -> bool {
        let wait = match paths {
            _ if took > SLOW_CHECKPOINT => MAX_TIME_BETWEEN_CHECKPOINTS,
            ..=FEW_PATHS => Duration::ZERO,
            _ => WAIT_FOR_EACH_PATH.saturating_mul(paths.try_into().unwrap_or(u32::MAX)),
        };
        // In a small project, writing the session takes longer than the scan, and the time decides nothing until a
        // checkpoint is overdue.
        if wait.is_zero() && self.wait.is_zero() && !self.is_checkpoint_overdue() {
            return false;
        }
        (self.last_checkpoint, self.wait) = (Moment::now(), wait);
        true
    }
}

impl Store {
    pub(crate) fn session(&self, id: &str) -> Session {
        state_files::read(&self.session_file(id)).unwrap_or_default()
    }

    pub(crate) fn forget_session(&self, id: &str) -> io::Result<()> {
        ccaudit_sys::files::remove_if_present(&self.session_file(id))
    }

    /// The name is a hash, because ids come from outside and must not choose the path.
    fn session_file(&self, id: &str) -> PathBuf {
        self.dir.join("sessions").join(&ccaudit_sys::hash::of(id.as_bytes())[..16])
    }
}

impl Locked<'_> {
    pub(crate) fn write_session(&self, id: &str, session: &Session) -> io::Result<()> {
        state_files::replace(&self.store.session_file(id), session)
    }
}
