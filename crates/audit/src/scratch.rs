//! The temporary files of one run.

use std::io;
use std::path::{Path, PathBuf};

use ccaudit_agent::judge::PrivateFiles;
use ccaudit_sys::files::{TempDir, private_temp_dir, write_private};

/// A run's owner-only folder. It is made on first use and removed on drop.
pub(crate) struct Scratch<'a> {
    parent: &'a Path,
    dir: Option<TempDir>,
}

impl<'a> Scratch<'a> {
    pub(crate) fn new(parent: &'a Path) -> Self {
        Self { parent, dir: None }
    }

    pub(crate) fn dir(&mut self) -> io::Result<&Path> {
        let dir = self.dir.take().map_or_else(|| private_temp_dir(self.parent), Ok)?;
        Ok(self.dir.insert(dir).path())
    }

    /// The file of this name, which is written if this is its first use.
    pub(crate) fn file<T: AsRef<[u8]>>(
        &mut self,
        name: &str,
        content: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<PathBuf> {
        let path = self.dir()?.join(name);
        if !path.exists()
            && let Err(error) = write_private(&path, content()?.as_ref())
        {
            // A half-written file must not be taken for a complete one at the next use.
            let _ = std::fs::remove_file(&path);
            return Err(error);
        }
        Ok(path)
    }
}

impl PrivateFiles for Scratch<'_> {
    fn dir(&mut self) -> io::Result<PathBuf> {
        Scratch::dir(self).map(Path::to_owned)
    }

    fn write(&mut self, name: &str, content: &str) -> io::Result<PathBuf> {
        self.file(&format!("{:.16}-{name}", ccaudit_sys::hash::of(content.as_bytes())), || Ok(content))
    }
}
