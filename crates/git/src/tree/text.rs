//! The text of a changed file, before and after.

use std::path::Path;

use bstr::ByteSlice;

use super::{Change, Changes, Tree};
use crate::WorkTree;

const MAX_FILE_BYTES: usize = 1 << 20;

impl Changes {
    /// What each file held in the base. `None` if that is no text, or too large.
    pub fn earlier_texts(&self, tree: &Tree, files: &[&Change]) -> Vec<Option<String>> {
        let ids: Vec<_> = files.iter().filter_map(|change| Some(change.before.as_ref()?.id)).collect();
        let read =
            |git: &WorkTree, ids: &[_]| git.read_objects(ids, MAX_FILE_BYTES).unwrap_or_default().into_iter();
        let mut objects = tree.git.iter().filter(|_| !ids.is_empty()).flat_map(|git| read(git, &ids));
        let earlier = files.iter().map(|change| {
            let Some(before) = &change.before else { return Some(String::new()) };
            let object = objects.next().flatten();
            if before.text.is_some() {
                return before.text.clone();
            }
            let in_submodule = || {
                read(&WorkTree::enclosing(&tree.top.join(change.path.to_path_lossy())).next()?, &[before.id])
                    .next()?
            };
            as_text(&object.or_else(in_submodule)?)
        });
        earlier.collect()
    }
}

/// Of a link, where it leads.
pub fn read_text(place: &Path) -> Option<String> {
    match place.symlink_metadata().ok()? {
        it if it.is_symlink() => Some(place.read_link().ok()?.to_string_lossy().into_owned()),
        it if it.is_file() && it.len() <= MAX_FILE_BYTES as u64 => as_text(&std::fs::read(place).ok()?),
        _ => None,
    }
}

/// `None` for a binary file.
fn as_text(bytes: &[u8]) -> Option<String> {
    (!bytes.contains(&0)).then(|| bytes.to_str_lossy().replace("\r\n", "\n"))
}
