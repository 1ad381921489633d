//! Finds the state of the project or of some paths, and saves the contents that the store lacks.

mod contents;
mod scope;
mod walk;

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use ccaudit_git::ObjectId;

use crate::call_log::Call;
use crate::index::Index;
use crate::listing::{Entry, Listing, Skip};
use crate::objects::Objects;
use crate::spelling::Spellings;
use crate::{FilePath, Settings, Store};
use scope::Scope;

/// Agents wait 30 seconds or more for a hook. What is not saved by then is saved by the next checkpoint.
const TIMEOUT: Duration = Duration::from_secs(10);
/// A hook that has spent its time waiting for another still gets this much.
const MIN_TIMEOUT: Duration = Duration::from_secs(3);
/// This limit keeps a hook within 256 MB of memory.
const MAX_PATHS_IN_PROJECT: usize = 300_000;
const MAX_PATHS_IN_NAMED_FOLDERS: usize = 20_000;

pub(crate) struct Scanner<'a> {
    store: &'a Store,
    settings: &'a Settings,
    objects: &'a Objects,
    began: SystemTime,
    deadline: Option<Instant>,
}

impl<'a> Scanner<'a> {
    pub(crate) fn new(store: &'a Store, settings: &'a Settings, objects: &'a Objects) -> Self {
        let deadline = Some((store.opened + TIMEOUT).max(Instant::now() + MIN_TIMEOUT));
        Self { store, settings, objects, began: SystemTime::now(), deadline }
    }

    /// Removes the timeout, for a command that the user runs.
    pub(crate) fn without_deadline(self) -> Self {
        Self { deadline: None, ..self }
    }

    /// Scans the whole project. Files that are untouched since `old` are not read again.
    pub(crate) fn project(&self, old: &Index) -> Index {
        let tree = self.store.work_tree();
        let head = tree.as_ref().and_then(ccaudit_git::WorkTree::head_if_known);
        let has_new_head = head != old.head;
        let mut scope = Scope::new(self.store, self.settings, &old.files, has_new_head);
        let top = self.entry(FilePath::default());
        let mut files = Listing::new(self.walk(vec![top], &mut scope, MAX_PATHS_IN_PROJECT));
        keep_entries_of_unlisted_folders(&mut files, &old.files);

        let committed = || -> HashSet<ObjectId> {
            tree.as_ref()
                .zip(head.as_ref())
                .and_then(|(tree, head)| tree.blobs_in(head).ok())
                .unwrap_or_default()
        };
        self.save_contents(&mut files, &old.files, &committed, has_new_head);
        Index { time: self.began.into(), head, files }
    }

    /// Scans the paths that a call names. A named file is saved whatever its name is, and also if git holds it: the
    /// call may be about to remove that too.
    pub(crate) fn named(&self, paths: Vec<FilePath>, folders: &[FilePath], old: &Listing) -> Listing {
        let mut scope = Scope::new(self.store, self.settings, old, false);
        let (mut entries, mut spellings) = (Vec::new(), Spellings::default());
        let mut look_at = |path| self.entries_for_name(path, &mut spellings);
        if !folders.is_empty() {
            let mut tops: Vec<Entry> = folders.iter().cloned().flat_map(&mut look_at).collect();
            for top in tops.iter_mut().filter(|top| top.state.is_folder()) {
                top.skip = scope.skip(top);
            }
            entries = self.walk(tops, &mut scope, MAX_PATHS_IN_NAMED_FOLDERS);
        }
        for mut entry in paths.into_iter().flat_map(look_at) {
            entry.skip = entry.skip.or_else(|| scope.skip_named(&entry));
            entries.push(entry);
        }
        let mut listing = Listing::new(entries);
        self.save_contents(&mut listing, old, &HashSet::new, false);
        listing
    }

    /// The present state of the paths that a call names.
    pub(crate) fn rescan(&self, call: &Call) -> Listing {
        let watched = call.files.0.iter().filter(|entry| entry.skip.is_none());
        self.named(watched.map(|entry| entry.path.clone()).collect(), &call.folders, &call.files)
    }

    /// A path that finds its file only because the disk ignores case is absent, and the file gets its own entry.
    fn entries_for_name(&self, path: FilePath, spellings: &mut Spellings) -> Vec<Entry> {
        let project = &self.store.project;
        match spellings.other_than(&path.within(project), project) {
            Some(place) => vec![Entry::absent(path), self.entry(FilePath::new(project, &place))],
            None => vec![self.entry(path)],
        }
    }

    fn entry(&self, path: FilePath) -> Entry {
        use std::io::ErrorKind::{NotADirectory, NotFound};
        let place = path.within(&self.store.project);
        match place.symlink_metadata() {
            // What lies behind a link that has taken a folder's place is some other file.
            Ok(_) if is_behind_link(&place) => Entry::absent(path),
            Ok(metadata) => Entry::new(path, &metadata, &self.store.project, self.began),
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Entry::absent(path),
            Err(_) => Entry { skip: Some(Skip::Excluded), ..Entry::absent(path) },
        }
    }

    fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }
}

pub(crate) fn is_behind_link(place: &Path) -> bool {
    place.parent().is_some_and(|folder| ccaudit_sys::files::real_path(folder) != folder)
}

/// What was known of a folder stays known while it cannot be listed, so that a later scan can tell what became of it.
fn keep_entries_of_unlisted_folders(new: &mut Listing, old: &Listing) {
    let not_listed: HashSet<&[u8]> = (new.0.iter())
        .filter(|entry| matches!(entry.skip, Some(Skip::NotListed(_))))
        .map(|entry| entry.path.as_bytes())
        .collect();
    if not_listed.is_empty() {
        return;
    }
    let is_inside = |entry: &&Entry| entry.path.ancestors().any(|folder| not_listed.contains(folder));
    let kept: Vec<Entry> = old.0.iter().filter(is_inside).cloned().collect();
    *new = Listing::new(std::mem::take(&mut new.0).into_iter().chain(kept).collect());
}

/// Calls `work` on each item, on several threads if there are at least `per_thread` for each, and keeps the order.
fn map_in_parallel<T: Sync, R: Send>(
    items: &[T],
    per_thread: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let most = items.len() / per_thread;
    if most < 2 {
        return items.iter().map(work).collect();
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(most).min(8);
    // Each takes every nth item, since neighbours tend to be of a size.
    let share = |first: usize| items.iter().skip(first).step_by(threads).map(&work).collect::<Vec<R>>();
    let shares = std::thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads)
            .map(|first| std::thread::Builder::new().spawn_scoped(scope, move || share(first)).ok())
            .collect();
        let mut shares = vec![share(0)];
        for (first, helper) in (1..).zip(helpers) {
            shares.push(helper.and_then(|helper| helper.join().ok()).unwrap_or_else(|| share(first)));
        }
        shares
    });
    let mut shares: Vec<_> = shares.into_iter().map(Vec::into_iter).collect();
    (0..items.len()).filter_map(|index| shares[index % threads].next()).collect()
}
