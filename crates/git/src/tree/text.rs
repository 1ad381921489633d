//! The text of a file, if it is small enough to show.

use std::path::Path;

use bstr::ByteSlice;

pub(super) const MAX_FILE_BYTES: usize = 1 << 20;

/// A file's text with LF line ends, or a link's target. `None` for a file that is binary, too large or unreadable.
pub fn read_text(place: &Path) -> Option<String> {
    match place.symlink_metadata().ok()? {
        metadata if metadata.is_symlink() => Some(place.read_link().ok()?.to_string_lossy().into_owned()),
        metadata if metadata.is_file() && metadata.len() <= MAX_FILE_BYTES as u64 => {
            as_text(&std::fs::read(place).ok()?)
        }
        _ => None,
    }
}

/// `None` for a binary file.
pub(super) fn as_text(bytes: &[u8]) -> Option<String> {
    (!bytes.contains(&0)).then(|| bytes.to_str_lossy().replace("\r\n", "\n"))
}
