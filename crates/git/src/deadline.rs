//! The time by which this process must have answered. A hook has one such time for all that it does, so it is
//! set once and not passed to each git command.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

static DEADLINE: OnceLock<Instant> = OnceLock::new();

/// From now on, git and the reading of files give up early enough for the caller to answer by `deadline`.
pub fn set_deadline(deadline: Instant) {
    DEADLINE.get_or_init(|| deadline);
}

/// How long one step may take: a third of the time that is left, so that a stalled step leaves time for the
/// checks and for the answer.
pub(crate) fn time_for_one_step() -> Option<Duration> {
    DEADLINE.get().map(|deadline| deadline.saturating_duration_since(Instant::now()) / 3)
}
