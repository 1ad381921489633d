//! The trail: one JSON file for each event, sealed in batches and rolled into archives as they age.

mod archive;
pub mod entry;
mod folder;
mod lock;
mod name;
mod read;
pub mod review;
mod seal;
mod settings;
mod unsynced;
mod write;

pub use entry::EventType;
pub use folder::{Summary, Trail};
pub use lock::WriteLock;
pub use read::{
    Damage, Entry, Filter, LargeEntry, Observer, Report, SessionIds, Sessions, Verification, export,
};
pub use settings::Settings;
pub use write::{Compaction, Draft, Origin, drafts_for, verdict_draft};
