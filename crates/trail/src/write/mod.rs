//! All that changes the trail.

mod archive;
mod compact;
mod draft;
mod events;
mod record;

pub use compact::Compaction;
pub use draft::{Draft, EventType, Origin};
pub use events::drafts_for;
