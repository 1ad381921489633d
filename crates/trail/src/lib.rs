//! The trail: one JSON file for each event, rolled into archives as they age.

mod folder;
mod name;
mod settings;
mod write;

pub use folder::{Summary, Trail};
pub use settings::{Settings, parse_age};
pub use write::{Compaction, Draft, EventType, Origin, drafts_for};
