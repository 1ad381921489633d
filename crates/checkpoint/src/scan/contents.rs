//! Gives each listed file its content: from the last scan if it is untouched, and else by reading and saving it.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use ccaudit_git::ObjectId;

use super::{Scanner, map_in_parallel};
use crate::listing::{Entry, Listing, database_files, database_of};
use crate::objects::{SMALL_BYTES, hash_file};
use crate::{Content, FilePath, FileState, LeftOut, State};

const FILES_PER_THREAD: usize = 50;
/// Copying up to this many small files is quicker than asking git which of them it holds.
const FEW_FILES: usize = 32;
const TRIES_FOR_BUSY_DATABASE: usize = 3;

type Committed<'a> = &'a (dyn Fn() -> HashSet<ObjectId> + Sync);

impl Scanner<'_> {
    /// `committed` gives the contents that HEAD holds, which need no copy.
    pub(super) fn save_contents(
        &self,
        new: &mut Listing,
        old: &Listing,
        committed: Committed,
        has_new_head: bool,
    ) {
        let committed = LazyLock::new(committed);
        let mut unread: Vec<(u64, usize)> = Vec::new();
        let mut earlier = old.0.iter().peekable();
        for (index, entry) in new.0.iter_mut().enumerate() {
            while earlier.next_if(|old| old.path < entry.path).is_some() {}
            let (State::File(file), None) = (&mut entry.state, entry.skip) else { continue };
            let known = earlier.peek().filter(|old| old.path == entry.path).and_then(|old| {
                let State::File(old_file @ FileState { content: Content::Saved(id), .. }) = old.state else {
                    return None;
                };
                let is_untouched = old.is_settled
                    && (old.touched, old_file.stamp, old_file.bytes)
                        == (entry.touched, file.stamp, file.bytes);
                let has_left_git = old.is_in_git && has_new_head && !committed.contains(&id.0);
                (is_untouched && !has_left_git).then_some((old_file.content, old.is_in_git))
            });
            match known {
                Some(known) => (file.content, entry.is_in_git) = known,
                None => unread.push((file.bytes, index)),
            }
        }
        // Small files first: should time or room run out, notes and source matter most.
        unread.sort_unstable();
        let asks_git =
            unread.len() > FEW_FILES || unread.last().is_some_and(|(bytes, _)| *bytes > SMALL_BYTES);
        let is_committed = |id: &ObjectId| asks_git && committed.contains(id);
        let read = map_in_parallel(&unread, FILES_PER_THREAD, |(bytes, index)| {
            self.save(&new.0[*index].path, *bytes, &is_committed)
        });
        let mut databases = BTreeSet::new();
        for ((_, index), (content, is_in_git)) in unread.into_iter().zip(read) {
            set_content(&mut new.0[index], content, is_in_git, old);
            let database = database_of(&new.0[index].path);
            if database != new.0[index].path {
                databases.insert(database);
            }
        }
        for database in databases {
            self.save_consistent_database(&database, new, old);
        }
    }

    /// Saves one file. Also returns whether HEAD's commit holds the content, so that no copy was made.
    fn save(
        &self,
        path: &FilePath,
        bytes: u64,
        is_committed: &(dyn Fn(&ObjectId) -> bool + Sync),
    ) -> (Content, bool) {
        let place = path.within(&self.store.project);
        let id = if bytes > self.settings.max_file_bytes {
            Err(LeftOut::TooLarge)
        } else if self.is_out_of_time() {
            Err(LeftOut::OutOfTime)
        } else {
            hash_file(&place, self.objects.format).map_err(|_| LeftOut::CannotRead)
        };
        match id {
            Ok(id) if is_committed(&id.0) => (Content::Saved(id), true),
            _ => {
                let kept = id.and_then(|id| self.objects.keep(&place, id, bytes));
                (kept.map_or_else(Content::LeftOut, Content::Saved), false)
            }
        }
    }

    /// A database and its log fit together only if neither was written while they were copied.
    fn save_consistent_database(&self, database: &FilePath, new: &mut Listing, old: &Listing) {
        let indices: Vec<usize> = (database_files(database).iter())
            .filter_map(|path| new.0.binary_search_by(|entry| entry.path.cmp(path)).ok())
            .filter(|index| new.0[*index].skip.is_none())
            .collect();
        for _ in 0..TRIES_FOR_BUSY_DATABASE {
            let now: Vec<Entry> =
                indices.iter().map(|index| self.entry(new.0[*index].path.clone())).collect();
            if indices.iter().zip(&now).all(|(index, entry)| new.0[*index].touched == entry.touched) {
                return;
            }
            for (index, mut entry) in indices.iter().zip(now) {
                if let State::File(file) = entry.state {
                    let (content, is_in_git) = self.save(&entry.path, file.bytes, &|_| false);
                    set_content(&mut entry, content, is_in_git, old);
                }
                new.0[*index] = entry;
            }
        }
    }
}

fn set_content(entry: &mut Entry, content: Content, is_in_git: bool, old: &Listing) {
    let State::File(file) = &mut entry.state else { return };
    (file.content, entry.is_in_git) = (content, is_in_git);
    // After `chmod 000` the file cannot be read, but it is still the one that was saved.
    if content == Content::LeftOut(LeftOut::CannotRead)
        && let Some(old @ Entry { state: State::File(old_file), .. }) = old.get(entry.path.as_bytes())
        && old.state.saved().is_some()
        && old_file.has_content_of(file)
    {
        (file.content, entry.is_in_git) = (old_file.content, old.is_in_git);
    }
}
