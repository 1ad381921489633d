//! The few questions that ccaudit has about git repositories.

mod ask;
mod commit;
mod contents;
mod layout;
mod status;
mod tree;
mod work_tree;

pub use commit::Commit;
pub use contents::{Committed, Listed, ObjectId};
pub use layout::{git_dir_of, other_checkouts};
pub use status::{Status, Uncommitted, has_own_commits, uncommitted};
pub use tree::{Base, Change, Changes, File, Snapshot, Tree, read_text, slashed};
pub use work_tree::WorkTree;
