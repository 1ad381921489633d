//! Decides which paths a scan skips. A choice is kept from one scan to the next, so git is asked only about new names.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use ccaudit_git::generated::{Hint, hint_of_name, is_scratch_folder};
use ccaudit_git::{Status, WorkTree};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::listing::{DATABASE_INDEX_SUFFIX, Entry, Listing, Skip};
use crate::{FilePath, Settings, Store};

/// A folder with one of these files is a cache or a Python environment, whatever it is called.
const MARKERS_OF_GENERATED_FOLDERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

pub(super) struct Scope<'a> {
    store: &'a Store,
    old: &'a Listing,
    /// Where in `old` the next entry probably is.
    next_in_old: usize,
    /// A commit may have begun to track a folder that was ignored.
    has_new_head: bool,
    excluded: Option<Gitignore>,
    own_paths: OnceCell<Vec<FilePath>>,
    /// The uncommitted paths of each work tree, by its top. `None` where git gives no answer.
    untracked: HashMap<PathBuf, Option<HashMap<PathBuf, Status>>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum GitStatus {
    /// A folder counts as tracked if any file in it is.
    Tracked,
    Untracked,
    Ignored,
    OutsideGit,
}

impl<'a> Scope<'a> {
    pub(super) fn new(store: &'a Store, settings: &Settings, old: &'a Listing, has_new_head: bool) -> Self {
        let compile = || {
            let mut builder = GitignoreBuilder::new("");
            for line in &settings.exclude {
                builder.add_line(None, line).ok()?;
            }
            builder.build().ok()
        };
        let excluded = if settings.exclude.is_empty() { None } else { compile() };
        Self {
            store,
            old,
            next_in_old: 0,
            has_new_head,
            excluded,
            own_paths: OnceCell::new(),
            untracked: HashMap::new(),
        }
    }

    /// Why an entry is skipped, if it is. The folders above it have been checked already.
    pub(super) fn skip(&mut self, entry: &Entry) -> Option<Skip> {
        let is_folder = entry.state.is_folder();
        let is_excluded = |rules: &Gitignore| rules.matched(entry.path.to_path(), is_folder).is_ignore();
        if self.excluded.as_ref().is_some_and(is_excluded)
            || is_folder && self.own_paths().contains(&entry.path)
        {
            return Some(Skip::Excluded);
        }
        let earlier = self.earlier_entry(&entry.path);
        match earlier.filter(|old| old.state.is_folder() == is_folder && old.state != crate::State::Absent) {
            Some(old) if old.is_watched() => None,
            Some(old) if old.skip == Some(Skip::Generated) && !self.has_new_head => old.skip,
            _ if is_folder => self.skip_folder(&entry.path),
            _ => self.is_generated_file(&entry.path).then_some(Skip::Generated),
        }
    }

    /// As [`Self::skip`], for a path that a call names. The folders above it have not been checked.
    pub(super) fn skip_named(&self, entry: &Entry) -> Option<Skip> {
        let path = entry.path.to_path();
        let is_excluded = |rules: &Gitignore| {
            let relative: PathBuf = path.components().skip(usize::from(path.has_root())).collect();
            rules.matched_path_or_any_parents(relative, entry.state.is_folder()).is_ignore()
        };
        // Undo must never write to a repository's own files.
        if path.iter().any(|name| name == ".git")
            || self.excluded.as_ref().is_some_and(is_excluded)
            || self.own_paths().iter().any(|own| entry.path.is_under(own))
        {
            return Some(Skip::Excluded);
        }
        self.is_database_index(&entry.path).then_some(Skip::Generated)
    }

    /// A folder's files come in sorted order, so most are found without a search.
    fn earlier_entry(&mut self, path: &FilePath) -> Option<&'a Entry> {
        let entries = &self.old.0;
        if entries.get(self.next_in_old).is_none_or(|entry| entry.path != *path) {
            self.next_in_old = entries.binary_search_by(|entry| entry.path.cmp(path)).ok()?;
        }
        self.next_in_old += 1;
        Some(&entries[self.next_in_old - 1])
    }

    fn own_paths(&self) -> &[FilePath] {
        self.own_paths.get_or_init(|| self.store.own_paths())
    }

    fn skip_folder(&mut self, path: &FilePath) -> Option<Skip> {
        let (place, name) = (path.within(&self.store.project), lower_case_name(path));
        let is_sibling =
            |nested: WorkTree| self.store.work_tree().is_some_and(|own| own.same_repository(&nested));
        // Another work tree of the project's repository has a store of its own.
        if name == ".git" || WorkTree::at(&place).is_some_and(is_sibling) {
            return Some(Skip::Excluded);
        }
        let hint = if MARKERS_OF_GENERATED_FOLDERS.iter().any(|marker| place.join(marker).exists()) {
            Hint::Cache
        } else if is_scratch_folder(&name) {
            Hint::None
        } else {
            hint_of_name(&name)
        };
        let is_generated = match hint {
            Hint::None => false,
            Hint::OutputIfIgnored => self.git_status(&place) == GitStatus::Ignored,
            Hint::Output => matches!(self.git_status(&place), GitStatus::Ignored | GitStatus::OutsideGit),
            Hint::Cache => self.git_status(&place) != GitStatus::Tracked,
        };
        is_generated.then_some(Skip::Generated)
    }

    /// An ignored `config.js` may well be the only copy, so a file is skipped only if its name is a sure sign of a
    /// cache.
    fn is_generated_file(&mut self, path: &FilePath) -> bool {
        self.is_database_index(path)
            || hint_of_name(&lower_case_name(path)) == Hint::Cache
                && self.git_status(&path.within(&self.store.project)) == GitStatus::Ignored
    }

    fn is_database_index(&self, path: &FilePath) -> bool {
        let log = path.without_suffix(DATABASE_INDEX_SUFFIX).map(|database| database.with_suffix("-wal"));
        log.is_some_and(|log| log.within(&self.store.project).exists())
    }

    fn git_status(&mut self, place: &Path) -> GitStatus {
        let Some(WorkTree { top, .. }) = place.parent().and_then(|folder| WorkTree::enclosing(folder).next())
        else {
            return GitStatus::OutsideGit;
        };
        // A repository above the project, such as one of dotfiles, says nothing about it.
        if place.starts_with(&self.store.project) && !top.starts_with(&self.store.project) {
            return GitStatus::OutsideGit;
        }
        let untracked = self.untracked.entry(top).or_insert_with_key(|top| {
            let changes = ccaudit_git::uncommitted(top, &[], true)?;
            Some(changes.into_iter().map(|change| (change.path.into(), change.status)).collect())
        });
        let Some(untracked) = untracked else { return GitStatus::OutsideGit };
        match place.ancestors().find_map(|path| untracked.get(path)) {
            Some(Status::Ignored) => GitStatus::Ignored,
            Some(Status::Untracked) => GitStatus::Untracked,
            // Git lists only the content of a folder whose own `.gitignore` ignores all of it.
            None if place.is_dir() && untracked.get(&place.join(".gitignore")) == Some(&Status::Ignored) => {
                GitStatus::Ignored
            }
            Some(Status::Edited) | None => GitStatus::Tracked,
        }
    }
}

fn lower_case_name(path: &FilePath) -> String {
    String::from_utf8_lossy(path.name()).to_ascii_lowercase()
}
