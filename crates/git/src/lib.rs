//! The few questions that ccaudit has about git repositories.

mod ask;
mod commit;
mod status;
mod work_tree;

pub use commit::Commit;
pub use status::{Status, Uncommitted, has_own_commits, uncommitted};
pub use work_tree::WorkTree;
