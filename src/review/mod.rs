//! Reviews: the record of each turn's end, what `ccaudit review` makes of it, and `notify`.
//!
//! The verdict itself comes from [`ccaudit_trail::review`]. This module adds what only the disk can tell: the
//! checkpoints, git, and the files as they are now.

mod changes;
mod history;
mod journal;
mod last_message;
mod next_steps;
pub(crate) mod notify;
pub(crate) mod passed_files;
pub(crate) mod session_files;
pub(crate) mod summary;
pub(crate) mod test_counts;
pub(crate) mod turn_end;

/// The trail's times, as git and the file system take them.
fn system_time(time: jiff::Timestamp) -> std::time::SystemTime {
    time.try_into().unwrap_or(std::time::UNIX_EPOCH)
}

/// An entry that is dated after this was written under a wrong clock. The margin allows for small corrections, and for
/// entries that are written while a command runs.
pub(crate) fn end_of_present() -> jiff::Timestamp {
    jiff::Timestamp::now() + jiff::SignedDuration::from_mins(1)
}
