//! Reads files without hanging on a pipe, or filling the memory with a huge one.

use std::io::{self, Read};
use std::path::Path;

/// Opens a file for reading, unless it is a named pipe, a device or a folder: opening a pipe would wait for ever.
/// An error does not name the file.
pub fn open_regular(path: &Path) -> io::Result<std::fs::File> {
    require_regular(&path.metadata()?)?;
    std::fs::File::open(path)
}

/// Reads a whole regular file of at most `max_bytes`. An error does not name the file.
pub fn read_regular(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    require_regular(&metadata)?;
    if metadata.len() > max_bytes {
        return Err(too_large(max_bytes));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    std::fs::File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The error for a file that is past a limit of some whole mebibytes.
pub fn too_large(max_bytes: u64) -> io::Error {
    let cause = format!("it is larger than the limit of {} MiB", max_bytes >> 20);
    io::Error::new(io::ErrorKind::FileTooLarge, cause)
}

pub(super) fn require_regular(metadata: &std::fs::Metadata) -> io::Result<()> {
    if metadata.is_file() { Ok(()) } else { Err(io::Error::other("it is not a regular file")) }
}

/// Whether the file has hard links. Windows does not say.
pub fn has_hard_links(metadata: &std::fs::Metadata) -> bool {
    crate::platform::disk::count_hard_links(metadata) > 1
}
