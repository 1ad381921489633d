//! All that changes the trail.

mod compact;
mod draft;
mod events;
mod forget;
mod record;
mod sealing;

pub use compact::Compaction;
pub use draft::{Draft, EventType, Origin};
pub use events::drafts_for;
