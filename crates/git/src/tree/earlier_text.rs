//! The text that changed files had before.

use bstr::ByteSlice;

use super::text::{MAX_FILE_BYTES, as_text};
use super::{Change, Changes, Tree};
use crate::WorkTree;

/// A file may take a megabyte, so git is asked for only this many at a time.
const FILES_PER_READ: usize = 32;

impl Changes {
    /// What each file held in the base. `None` if that is no text, or too large.
    pub fn earlier_texts(&self, tree: &Tree, files: &[&Change]) -> impl Iterator<Item = Option<String>> {
        files.chunks(FILES_PER_READ).flat_map(|some| Self::read_earlier_texts(tree, some))
    }

    fn read_earlier_texts(tree: &Tree, files: &[&Change]) -> Vec<Option<String>> {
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
