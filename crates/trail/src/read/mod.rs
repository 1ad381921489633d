//! All that reads the trail. Loose and archived entries count alike, and each once.

mod entry;
pub mod export;
mod filter;
mod report;
mod scan;
mod sessions;
mod verify;

pub use entry::Entry;
pub use filter::Filter;
pub use report::Report;
pub use scan::{Damage, Observer};
pub use sessions::SessionIds;
pub use verify::Verification;
