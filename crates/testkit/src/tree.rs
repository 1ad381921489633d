//! A snapshot of a folder's contents, for comparing before and after.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Each path below `folder`, outside `.git`, with its kind, its mode and its bytes or its target.
pub fn tree_of(folder: &Path) -> BTreeMap<PathBuf, String> {
    let (mut tree, mut pending) = (BTreeMap::new(), vec![folder.to_owned()]);
    while let Some(parent) = pending.pop() {
        for item in
            fs::read_dir(parent).unwrap().map(Result::unwrap).filter(|item| item.file_name() != ".git")
        {
            let (path, metadata) = (item.path(), item.metadata().unwrap());
            let mode = metadata.permissions().mode();
            let content = if metadata.is_symlink() {
                path.read_link().unwrap().into_os_string().into_encoded_bytes()
            } else if metadata.is_file() {
                fs::read(&path).unwrap()
            } else {
                Vec::new()
            };
            tree.insert(
                path.strip_prefix(folder).unwrap().to_owned(),
                format!("{mode:o} {}", content.escape_ascii()),
            );
            if metadata.is_dir() {
                pending.push(path);
            }
        }
    }
    tree
}
