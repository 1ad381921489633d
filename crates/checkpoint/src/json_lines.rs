//! Files that grow by one JSON value on each line, and that a killed writer cannot spoil.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};

use bstr::ByteSlice;
use fs_err::File;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) struct Lines<T> {
    pub(crate) values: Vec<T>,
    /// Some whole line could not be read.
    pub(crate) is_damaged: bool,
}

/// Opens a file for [`append`] and [`read`], and makes it if need be.
pub(crate) fn open(path: &std::path::Path) -> io::Result<File> {
    Ok(File::from_parts(ccaudit_sys::files::open_private(path)?, path))
}

/// The caller holds the store's lock. A last line that has no end is a killed writer's, and is dropped.
pub(crate) fn append<T: Serialize>(mut file: &File, values: &[T]) -> io::Result<()> {
    let mut last = [b'\n'];
    if file.seek(SeekFrom::End(-1)).is_ok() {
        file.read_exact(&mut last)?;
    }
    if last != [b'\n'] {
        let whole = read_bytes(file)?.rfind_byte(b'\n').map_or(0, |end| end + 1);
        truncate(file, whole as u64)?;
    }
    let mut text = Vec::new();
    for value in values {
        serde_json::to_writer(&mut text, value)?;
        text.push(b'\n');
    }
    file.write_all(&text)
}

/// Windows cannot shorten a file through a handle that appends.
pub(crate) fn truncate(file: &File, length: u64) -> io::Result<()> {
    File::options().write(true).open(file.path())?.set_len(length)
}

pub(crate) fn read<T: DeserializeOwned>(mut file: &File) -> io::Result<Lines<T>> {
    file.rewind()?;
    let (mut reader, mut line) = (BufReader::new(file), Vec::new());
    let mut lines = Lines { values: Vec::new(), is_damaged: false };
    while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        match serde_json::from_slice(&line) {
            Ok(value) => lines.values.push(value),
            Err(_) => lines.is_damaged = true,
        }
        line.clear();
    }
    Ok(lines)
}

pub(crate) fn read_bytes(mut file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes).map(|_| bytes)
}
