//! Writes a file under a temporary name and then renames it, so that a reader never sees a part of it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{age, naming, sync};

/// An owner-only file under a temporary name. Unless it is published, it is removed on drop.
pub struct Staged {
    file: tempfile::NamedTempFile,
    is_synced: bool,
}

impl Staged {
    /// A file that will survive a power cut from the moment that it is published.
    pub fn with_content(folder: &Path, prefix: &str, bytes: &[u8]) -> io::Result<Self> {
        let Self { file, .. } = Self::without_sync(folder, prefix, bytes)?;
        file.as_file().sync_all().map_err(|error| naming(folder, &error))?;
        Ok(Self { file, is_synced: true })
    }

    /// Does not wait for the disk, so a power cut soon after may leave the published file blank.
    pub fn without_sync(folder: &Path, prefix: &str, bytes: &[u8]) -> io::Result<Self> {
        let write = || {
            let mut file = tempfile::Builder::new().prefix(prefix).suffix(".tmp").tempfile_in(folder)?;
            file.as_file_mut().write_all(bytes)?;
            Ok(Self { file, is_synced: false })
        };
        write().map_err(|error| naming(folder, &error))
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn replace(self, path: &Path) -> io::Result<()> {
        self.file.persist(path).map_err(|failure| naming(path, &failure.error))?;
        if self.is_synced { sync_folder_of(path) } else { Ok(()) }
    }

    /// Gives the file the first of these paths that is free.
    pub fn publish_new(self, paths: impl IntoIterator<Item = PathBuf>) -> io::Result<PathBuf> {
        let mut file = self.file;
        for path in paths {
            match file.persist_noclobber(&path) {
                Ok(_) if self.is_synced => return sync_folder_of(&path).map(|()| path),
                Ok(_) => return Ok(path),
                Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => file = failure.file,
                Err(failure) => return Err(naming(&path, &failure.error)),
            }
        }
        Err(io::Error::new(io::ErrorKind::AlreadyExists, "each name for the file is taken"))
    }
}

fn sync_folder_of(path: &Path) -> io::Result<()> {
    sync(path.parent().unwrap_or(Path::new(".")))
}

/// Removes the files that killed processes had staged.
pub fn remove_staged(folder: &Path, prefix: &str, older_than: Duration) {
    let items = std::fs::read_dir(folder).into_iter().flatten().flatten();
    for item in items.filter(|item| item.file_name().as_encoded_bytes().starts_with(prefix.as_bytes())) {
        if age(&item.path()).is_some_and(|age| age >= older_than) {
            let _ = std::fs::remove_file(item.path());
        }
    }
}
