//! How a session went, worked out from its entries.
//!
//! Entries become [`Fact`]s, and a [`Session`] takes those in, oldest first. Nothing here but [`Trail::sessions`]
//! touches the disk, so the command, the report page and the hook at a turn's end all reach the same verdict.
//!
//! [`Trail::sessions`]: crate::Trail::sessions

mod doubts;
mod fact;
mod files;
mod session;
mod turn;
mod verdict;

pub use doubts::{Doubt, DoubtKind, abbreviated_list};
pub use fact::{Fact, FactKind, Objection, Place};
pub use files::FileLog;
pub use session::Session;
pub use verdict::{Judgement, Pass};
