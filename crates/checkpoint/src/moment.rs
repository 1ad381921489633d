//! A point in time, as it is stored.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// Nanoseconds since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Moment(pub(crate) u64);

impl Moment {
    pub fn now() -> Self {
        SystemTime::now().into()
    }

    pub(crate) fn plus(self, time: Duration) -> Self {
        Self(self.0.saturating_add(time.as_nanos().try_into().unwrap_or(u64::MAX)))
    }

    pub(crate) fn minus(self, time: Duration) -> Self {
        Self(self.0.saturating_sub(time.as_nanos().try_into().unwrap_or(u64::MAX)))
    }

    /// The least time that must be added to make this moment later than `other`.
    pub(crate) fn shift_past(self, other: Self) -> Duration {
        Duration::from_nanos(other.0.saturating_add(1).saturating_sub(self.0))
    }

    /// The time between then and now. A moment in the future counts too, so that a wrong clock cannot stop pruning
    /// or checkpoints.
    pub(crate) fn age(self) -> Duration {
        Duration::from_nanos(Self::now().0.abs_diff(self.0))
    }

    /// An id for a turn or a step that begins at this moment, short enough to type.
    pub(crate) fn new_id(self) -> String {
        let mut id = ccaudit_sys::hash::of(format!("{} {}", self.0, std::process::id()).as_bytes());
        id.truncate(10);
        id
    }
}

impl From<SystemTime> for Moment {
    fn from(time: SystemTime) -> Self {
        Self(0).plus(time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default())
    }
}

impl From<Moment> for SystemTime {
    fn from(moment: Moment) -> Self {
        Self::UNIX_EPOCH + Duration::from_nanos(moment.0)
    }
}
