//! The few questions that ccaudit has about git repositories.

mod work_tree;

pub use work_tree::WorkTree;
