//! The time by which a hook must have replied, and the earlier time at which its checks are stopped.

use std::fmt;
use std::time::{Duration, Instant};

/// The longest wait for an agent to finish writing its transcript. That usually takes 0.3 s after a stop.
pub(crate) const TRANSCRIPT_TIMEOUT: Duration = Duration::from_millis(1500);
/// The time between SIGTERM and SIGKILL.
pub(crate) const GRACE: Duration = Duration::from_secs(1);
/// Reserved for scanning the files after the checks, which takes seconds in the largest projects.
const MAX_CLOSING_TIME: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    began: Instant,
    pub(crate) length: Duration,
}

impl Deadline {
    pub fn starting_now(length: Duration) -> Self {
        Self { began: Instant::now(), length }
    }

    /// When the reply must be printed, even if work is unfinished.
    pub fn reply_by(self) -> Instant {
        self.began + (self.length - self.grace() / 3)
    }

    pub fn time_to_reply(self) -> Duration {
        self.reply_by().saturating_duration_since(Instant::now())
    }

    /// When the checks are told to stop.
    pub(crate) fn cutoff(self) -> Instant {
        self.began + (self.length - 3 * self.grace() - MAX_CLOSING_TIME.min(self.length / 100))
    }

    pub(crate) fn grace(self) -> Duration {
        GRACE.min(self.length / 10)
    }
}

impl fmt::Display for Deadline {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        crate::text::format_duration(self.length).fmt(formatter)
    }
}
