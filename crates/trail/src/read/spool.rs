//! Holds records that may not fit in memory. Past a few megabytes they go to a temporary file that has no name.

use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::SpooledTempFile;

const MAX_BYTES_IN_MEMORY: usize = 8 << 20;
const BUFFER_BYTES: usize = 64 << 10;

pub(super) struct Spool {
    file: BufWriter<SpooledTempFile>,
    temp_dir: PathBuf,
    length: u64,
    /// The last access was a read, so the file's position is not at its end.
    has_read: bool,
}

/// Where a record lies in a [`Spool`].
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(super) struct Slot(u64, usize);

impl Spool {
    pub(super) fn new(temp_dir: &Path) -> Self {
        let file =
            BufWriter::with_capacity(BUFFER_BYTES, SpooledTempFile::new_in(MAX_BYTES_IN_MEMORY, temp_dir));
        Self { file, temp_dir: temp_dir.to_owned(), length: 0, has_read: false }
    }

    pub(super) fn add(&mut self, record: &[u8]) -> io::Result<Slot> {
        if std::mem::take(&mut self.has_read) {
            self.file.seek(SeekFrom::End(0)).map_err(|error| self.explained(&error))?;
        }
        self.file.write_all(record).map_err(|error| self.explained(&error))?;
        let slot = Slot(self.length, record.len());
        self.length += record.len() as u64;
        Ok(slot)
    }

    pub(super) fn read(&mut self, Slot(start, length): Slot) -> io::Result<Vec<u8>> {
        self.has_read = true;
        let mut record = vec![0; length];
        self.file.seek(SeekFrom::Start(start)).map_err(|error| self.explained(&error))?;
        self.file.get_mut().read_exact(&mut record).map_err(|error| self.explained(&error))?;
        Ok(record)
    }

    fn explained(&self, error: &io::Error) -> io::Error {
        let message = format!("cannot use a temporary file in `{}`: {error}", self.temp_dir.display());
        io::Error::new(error.kind(), message)
    }
}
