//! All that changes the trail.

mod compact;
mod draft;
mod events;
mod forget;
mod git_facts;
mod input_view;
mod record;
mod sealing;

pub use compact::Compaction;
pub use draft::{Draft, Origin};
pub use events::{drafts_for, verdict_draft};
