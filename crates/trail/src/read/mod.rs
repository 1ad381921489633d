//! Reads the trail. Loose and archived entries are treated alike, and an entry with several copies counts once.

mod entry;
pub mod export;
mod filter;
mod large;
mod report;
mod scan;
mod sessions;
mod spool;
mod verify;

pub use entry::Entry;
pub use filter::Filter;
pub use large::LargeEntry;
pub use report::Report;
pub use scan::{Damage, Observer};
pub use sessions::{SessionIds, Sessions};
pub use verify::Verification;
