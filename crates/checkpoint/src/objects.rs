//! Files' contents, each kept once under its hash.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use ccaudit_git::{ObjectFormat, WorkTree};
use ccaudit_sys::files;
use serde::{Deserialize, Serialize};

use crate::store::Locked;
use crate::{ContentId, LeftOut, Moment, Settings, State, Store, state_files};

/// Source files and notes are smaller than this.
pub(crate) const SMALL_BYTES: u64 = 1 << 20;
/// A store with this file names contents as a SHA-256 repository does.
const SHA256_MARK: &str = "sha256";

pub(crate) struct Objects {
    store_dir: PathBuf,
    pub(crate) format: ObjectFormat,
    max_total_bytes: u64,
    pub(crate) usage: Usage,
    added_bytes: AtomicU64,
    copies_made: AtomicU64,
    unsynced: Mutex<BTreeSet<ContentId>>,
}

/// The size of all objects, kept so that a hook need not add them up. Pruning corrects it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub(crate) bytes: u64,
    pub(crate) bytes_after_pruning: u64,
    pub(crate) pruned: Moment,
}

/// The hash of a regular file.
pub(crate) fn hash_file(file: &Path, format: ObjectFormat) -> io::Result<ContentId> {
    let file = files::open_regular(file)?;
    let length = file.metadata()?.len();
    format.blob_id(file.take(length), length).map(ContentId)
}

impl Objects {
    pub(crate) fn file(store_dir: &Path, id: ContentId) -> PathBuf {
        store_dir.join(format!("objects/{id}"))
    }

    /// Whether the store has this content. The size is checked too, because a crash can leave an object empty.
    pub(crate) fn has(&self, id: ContentId, bytes: u64) -> bool {
        Self::file(&self.store_dir, id).metadata().is_ok_and(|found| found.is_file() && found.len() == bytes)
    }

    pub(crate) fn is_intact(&self, id: ContentId) -> bool {
        hash_file(&Self::file(&self.store_dir, id), self.format).is_ok_and(|found| found == id)
    }

    /// Keeps a file whose hash was just found to be `id`. Returns the hash of what was kept, which differs if the
    /// file has changed since.
    pub(crate) fn keep(&self, file: &Path, id: ContentId, bytes: u64) -> Result<ContentId, LeftOut> {
        if self.has(id, bytes) {
            self.sync_later(id);
            return Ok(id);
        }
        // `copy` clones the file on a disk that can.
        self.add(bytes, |staged| std::fs::copy(file, staged))
    }

    /// Copies the contents that only git holds, so that no later rebase or `git gc` can take them. Contents that
    /// git has already lost stay missing, and undo says so.
    pub(crate) fn keep_from_git(&self, tree: &WorkTree, wanted: impl Iterator<Item = (ContentId, u64)>) {
        let missing: BTreeMap<_, _> =
            wanted.filter(|(id, bytes)| !self.has(*id, *bytes)).map(|(id, bytes)| (id.0, bytes)).collect();
        if missing.is_empty() {
            return;
        }
        let _ = tree.read_blobs(&missing.keys().copied().collect::<Vec<_>>(), |id, content| {
            let _ = self.add(missing[&id], |staged| io::copy(content, &mut std::fs::File::create(staged)?));
            Ok(())
        });
    }

    fn add(&self, bytes: u64, write: impl FnOnce(&Path) -> io::Result<u64>) -> Result<ContentId, LeftOut> {
        // The last tenth is for small files, so that one large database cannot keep source files from being saved.
        let limit = if bytes > SMALL_BYTES { self.max_total_bytes / 10 * 9 } else { self.max_total_bytes };
        let used = self.usage.bytes.saturating_add(self.added_bytes.fetch_add(bytes, Ordering::Relaxed));
        let kept = if used.saturating_add(bytes) > limit {
            Err(LeftOut::StoreFull)
        } else {
            self.publish(write).map_err(|_| LeftOut::CannotWrite)
        };
        if let Ok(id) = kept {
            self.sync_later(id);
        } else {
            self.added_bytes.fetch_sub(bytes, Ordering::Relaxed);
        }
        kept
    }

    /// The copy is what is hashed, so an object's name is right even if the original was being written.
    fn publish(&self, write: impl FnOnce(&Path) -> io::Result<u64>) -> io::Result<ContentId> {
        let number = self.copies_made.fetch_add(1, Ordering::Relaxed);
        let staged = self.store_dir.join(format!("objects/{}-{number}.tmp", std::process::id()));
        let published = write(&staged).and_then(|_| {
            files::set_mode(&staged, 0o600)?;
            let id = hash_file(&staged, self.format)?;
            std::fs::rename(&staged, Self::file(&self.store_dir, id)).map(|()| id)
        });
        if published.is_err() {
            let _ = std::fs::remove_file(&staged);
        }
        published
    }

    pub(crate) fn sync_later(&self, id: ContentId) {
        self.unsynced.lock().unwrap_or_else(PoisonError::into_inner).insert(id);
    }

    /// Syncs the new objects to the disk, so that they survive a crash.
    pub(crate) fn sync(&self) -> io::Result<()> {
        let unsynced = std::mem::take(&mut *self.unsynced.lock().unwrap_or_else(PoisonError::into_inner));
        let unsynced: Vec<PathBuf> = unsynced.into_iter().map(|id| Self::file(&self.store_dir, id)).collect();
        if unsynced.is_empty() { Ok(()) } else { files::sync_all(&self.store_dir.join("objects"), &unsynced) }
    }

    pub(crate) fn record_usage(&mut self) -> io::Result<()> {
        match std::mem::take(self.added_bytes.get_mut()) {
            0 => Ok(()),
            added => {
                self.usage.bytes += added;
                state_files::rewrite(&self.store_dir.join("usage"), &self.usage)
            }
        }
    }

    /// Removes every object that is not `wanted`, and the temporary files of killed writers.
    pub(crate) fn keep_only(&mut self, wanted: &HashSet<ContentId>) -> io::Result<()> {
        let mut bytes = 0;
        for item in fs_err::read_dir(self.store_dir.join("objects"))? {
            let item = item?;
            let id = hex::FromHex::from_hex(item.file_name().as_encoded_bytes()).map(ContentId);
            if id.is_ok_and(|id| wanted.contains(&id)) {
                bytes += item.metadata()?.len();
            } else {
                files::remove_if_present(&item.path())?;
            }
        }
        self.usage = Usage { bytes, bytes_after_pruning: bytes, pruned: Moment::now() };
        state_files::rewrite(&self.store_dir.join("usage"), &self.usage)
    }
}

impl Store {
    /// The repository's format when the store began. It never changes, so that all its hashes can be compared.
    pub(crate) fn object_format(&self) -> ObjectFormat {
        if self.dir.join(SHA256_MARK).exists() { ObjectFormat::Sha256 } else { ObjectFormat::Sha1 }
    }

    /// A file's bytes or a link's target, at one time. Empty for a folder or an absent path.
    pub fn read(&self, state: &State) -> io::Result<Vec<u8>> {
        let Some((id, size)) = state.saved() else {
            return match (state, state.left_out()) {
                (_, Some(reason)) => Err(io::Error::other(format!("it was not saved ({reason})"))),
                (State::Link(target), _) => Ok(target.as_bytes().to_vec()),
                _ => Ok(Vec::new()),
            };
        };
        let mut bytes = files::read_regular(&Objects::file(&self.dir, id), size).ok();
        if let Some(tree) = self.work_tree().filter(|_| bytes.is_none()) {
            let take = |_, content: &mut dyn Read| content.read_to_end(bytes.insert(Vec::new())).map(drop);
            tree.read_blobs(&[id.0], take).map_err(io::Error::other)?;
        }
        let is_whole = |bytes: &Vec<u8>| {
            self.object_format().blob_id(&bytes[..], bytes.len() as u64).is_ok_and(|found| found == id.0)
        };
        bytes.filter(is_whole).ok_or_else(|| io::Error::other("its saved copy is gone or damaged"))
    }

    /// As [`Self::read`] for each, with at most one start of git. `None` for what cannot be read.
    pub fn read_all(&self, states: &[&State]) -> Vec<Option<Vec<u8>>> {
        let left_to_git =
            |state: &State| Some(state.saved()?.0).filter(|id| !Objects::file(&self.dir, *id).exists());
        let ids: Vec<_> = states.iter().filter_map(|state| Some(left_to_git(state)?.0)).collect();
        let mut from_git = std::collections::HashMap::new();
        if let Some(tree) = self.work_tree().filter(|_| !ids.is_empty()) {
            let _ = tree.read_blobs(&ids, |id, content| {
                let mut bytes = Vec::new();
                content.read_to_end(&mut bytes)?;
                from_git.insert(id, bytes);
                Ok(())
            });
        }
        let read = |state: &&State| match left_to_git(state) {
            Some(id) => from_git.get(&id.0).cloned(),
            None => self.read(state).ok(),
        };
        states.iter().map(read).collect()
    }
}

impl Locked<'_> {
    pub(crate) fn objects(&self, settings: &Settings) -> io::Result<Objects> {
        let store_dir = self.store.dir.clone();
        if !store_dir.join("objects").exists() {
            if self.store.work_tree().is_some_and(|tree| tree.object_format() == ObjectFormat::Sha256) {
                files::replace_private(&store_dir.join(SHA256_MARK), b"")?;
            }
            files::create_private_dir(&store_dir.join("objects"))?;
        }
        Ok(Objects {
            format: self.store.object_format(),
            max_total_bytes: settings.max_total_bytes,
            usage: state_files::read(&store_dir.join("usage")).unwrap_or_default(),
            added_bytes: AtomicU64::new(0),
            copies_made: AtomicU64::new(0),
            unsynced: Mutex::default(),
            store_dir,
        })
    }
}
