//! The few questions that ccaudit has about git repositories.

mod ask;
mod commit;
mod contents;
mod status;
mod work_tree;

pub use commit::Commit;
pub use contents::{Committed, Listed, ObjectId};
pub use status::{Status, Uncommitted, has_own_commits, uncommitted};
pub use work_tree::WorkTree;
