//! Git repositories: their work trees and commits, what the files hold, and what has changed.
//!
//! Every command here must work with git 2.25, which is the oldest that the manual promises.

mod activity;
mod blobs;
mod commit;
mod committed_files;
mod contents;
mod deadline;
mod error;
pub mod generated;
pub mod health;
mod history;
mod ignore_file;
mod layout;
mod object_format;
mod outgoing;
mod process;
mod renames;
mod simulation;
mod status;
mod stored_files;
mod tree;
mod untracked;
mod work_tree;

pub use activity::{Activity, MadeCommit, Push, Stash};
pub use commit::Commit;
pub use contents::ObjectId;
pub use deadline::set_deadline;
pub use error::{Error, Result};
pub use history::{NewCommit, Origin};
use ignore_file::check_ignore_file;
pub use ignore_file::filter_walk;
pub use layout::{git_dir_of, other_checkouts};
pub use object_format::ObjectFormat;
pub use outgoing::{NewText, lacks_commits_of_others, new_files, new_text};
pub use process::setting;
pub use renames::shared_percent;
pub use simulation::{Action, Content, Handover, PushRequest, Simulation, Step, Unpredictable};
pub use status::{Status, Uncommitted, has_own_commits, tracks_files_in, uncommitted};
pub use stored_files::{StoredFile, StoredKind, write_stored_files};
pub use tree::{Base, Change, Changes, File, Snapshot, Tree, TreePath, Version, read_text, slashed};
pub use work_tree::WorkTree;
