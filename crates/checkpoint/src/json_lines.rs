//! Append-only files with one JSON value on each line. A writer that is killed leaves at most an unfinished last line,
//! which readers skip and the next writer removes.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};

use bstr::ByteSlice;
use fs_err::File;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A longer line is parsed as a stream. That is slower, but stops at the first wrong byte of a huge damaged file.
const MAX_BUFFERED_LINE_BYTES: u64 = 16 << 20;
const SEARCH_CHUNK_BYTES: u64 = 1 << 20;

pub(crate) struct Lines<T> {
    pub(crate) values: Vec<T>,
    /// At least one complete line could not be parsed.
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
        truncate(file, length_of_whole_lines(file)?)?;
    }
    let mut text = Vec::new();
    for value in values {
        serde_json::to_writer(&mut text, value)?;
        text.push(b'\n');
    }
    file.write_all(&text)
}

fn length_of_whole_lines(file: &File) -> io::Result<u64> {
    let mut end = file.metadata()?.len();
    while end > 0 {
        let start = end.saturating_sub(SEARCH_CHUNK_BYTES);
        if let Some(line_end) = read_range(file, start, end)?.rfind_byte(b'\n') {
            return Ok(start + line_end as u64 + 1);
        }
        end = start;
    }
    Ok(0)
}

/// Opens the file anew, because Windows cannot shorten a file through a handle that appends.
pub(crate) fn truncate(file: &File, length: u64) -> io::Result<()> {
    File::options().write(true).open(file.path())?.set_len(length)
}

pub(crate) fn read<T: DeserializeOwned>(mut file: &File) -> io::Result<Lines<T>> {
    file.rewind()?;
    let (mut reader, mut line) = (BufReader::new(file), Vec::new());
    let mut lines = Lines { values: Vec::new(), is_damaged: false };
    loop {
        line.clear();
        let length = reader.by_ref().take(MAX_BUFFERED_LINE_BYTES).read_until(b'\n', &mut line)?;
        let parsed = if line.ends_with(b"\n") {
            serde_json::from_slice(&line)
        } else if length as u64 == MAX_BUFFERED_LINE_BYTES {
            let parsed = T::deserialize(&mut serde_json::Deserializer::from_reader(Read::chain(
                &line[..],
                &mut reader,
            )));
            reader.skip_until(b'\n')?;
            if parsed.as_ref().is_err_and(serde_json::Error::is_eof) {
                return Ok(lines);
            }
            parsed
        } else {
            return Ok(lines);
        };
        match parsed {
            Ok(value) => lines.values.push(value),
            Err(_) => lines.is_damaged = true,
        }
    }
}

/// The last `max_bytes` of a file, or all of it.
pub(crate) fn read_end(file: &File, max_bytes: u64) -> io::Result<Vec<u8>> {
    let length = file.metadata()?.len();
    read_range(file, length.saturating_sub(max_bytes), length)
}

fn read_range(mut file: &File, start: u64, end: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; (end - start) as usize];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_too_long_to_buffer_is_read_and_an_unfinished_one_is_dropped() {
        let folder = tempfile::tempdir().unwrap();
        let mut file = &open(&folder.path().join("lines")).unwrap();
        let long = "x".repeat(MAX_BUFFERED_LINE_BYTES as usize + 10);
        write!(file, "\"{long}\"\n\"next\"\n\"{}", &long[..3 << 20]).unwrap();
        append(file, &["last"]).unwrap();
        let lines = read::<String>(file).unwrap();
        assert!(lines.values == [long.as_str(), "next", "last"] && !lines.is_damaged);
    }
}
