//! Files and paths, in the ways that every crate needs them.

mod locks;
mod modes;
mod paths;
mod read;
mod staged;
mod syncing;
mod times;
mod write;

use std::io;
use std::path::Path;

pub use locks::{lock, lock_within};
pub use modes::{despite_read_only, mode_of, set_mode};
pub use paths::{native_form, posix_form, real_path};
pub use read::{has_hard_links, open_regular, read_regular, too_large};
pub use staged::{Staged, remove_staged};
pub use syncing::{sync, sync_all, sync_anywhere};
pub use tempfile::TempDir;
pub use times::{age, is_fresh, keep_newest, set_modified, touch, true_creation_time};
pub use write::{
    copy_program, create_private_dir, make_link, open_private, private_temp_dir, remove_if_present,
    replace_private, replace_private_with, rewrite, write_private, write_program,
};

/// Adds the path to the error of a write.
fn naming(path: &Path, error: &io::Error) -> io::Error {
    // tempfile adds the temporary name, which means nothing to a user.
    let message = error.to_string();
    let cause = message.split(" at path \"").next().unwrap_or_default();
    io::Error::new(error.kind(), format!("cannot write `{}`: {cause}", path.display()))
}
