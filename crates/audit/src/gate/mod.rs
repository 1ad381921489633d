//! The gate: an audit that runs when an agent wants to stop, and may send it back to work.
//!
//! A stop has three steps. [`Memory::observe`] works out which changes since the last look are the agent's, from
//! its [`Activity`] and from git. The checks then run on those changes. Last, [`decide`] says whether the agent
//! is sent back.

mod activity;
mod audit_files;
mod author;
mod commits;
mod decision;
mod failures;
mod memory;
mod work;

pub use activity::Activity;
pub use commits::LeftBranch;
pub use decision::{Blame, CheckFacts, Decision, Ending, Excuse, Facts, Handling, Status, decide};
pub use memory::Memory;
pub use work::Work;
