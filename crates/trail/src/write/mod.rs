//! Changes the trail: records, seals, compacts and forgets entries.

mod compact;
mod draft;
mod events;
mod forget;
mod git_info;
mod record;
mod sealing;
mod short_input;

pub use compact::Compaction;
pub use draft::{Draft, Origin};
pub use events::{drafts_for, verdict_draft};
