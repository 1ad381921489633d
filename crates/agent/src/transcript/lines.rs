//! Reads a transcript's lines, each of which is one JSON record, in bounded memory.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use fs_err::File;
use serde::de::DeserializeOwned;

use super::large_record::quote_large_parts;
use super::{Entry, Kind};
use crate::files::open_regular;

/// A longer line is skipped, with a notice in its place.
const MAX_RECORD_MIB: u64 = 32;
/// Parsed JSON takes up to a hundred times the room of its text, which is harmless for a line of this length.
const SHORT_LINE_BYTES: usize = 256 << 10;
const BUFFER_BYTES: usize = 256 << 10;
/// Enough of a transcript's end to hold a long reply and the bookkeeping records after it.
pub(crate) const TAIL_BYTES: u64 = 1 << 20;

pub(crate) struct LineReader {
    file: BufReader<File>,
    line: Vec<u8>,
}

pub(crate) enum Line<T> {
    Parsed(T),
    /// The line could not be read. The notice says so, or a reader would take the gap for silence.
    Skipped(Box<Entry>),
}

impl LineReader {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { file: open_buffered(path)?, line: Vec::new() })
    }

    /// Starts [`TAIL_BYTES`] before the end of the file, usually in the middle of a line.
    pub(crate) fn open_tail(path: &Path) -> io::Result<Self> {
        let mut reader = Self::open(path)?;
        let length = reader.file.get_ref().metadata()?.len();
        reader.file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES)))?;
        Ok(reader)
    }

    /// The next line as `parse` reads it, or `None` at the end of the file.
    pub(crate) fn next_line<T>(&mut self, parse: impl FnOnce(&[u8]) -> T) -> io::Result<Option<Line<T>>> {
        let skipped = |what: &str| {
            Line::Skipped(Box::new(Entry::new(Kind::Notice, format!("A record {what} was left out."))))
        };
        let Some(length) = read_raw_line(&mut self.file, &mut self.line)? else { return Ok(None) };
        if self.line.len() <= SHORT_LINE_BYTES {
            return Ok(Some(Line::Parsed(parse(&self.line))));
        }
        // The buffer is given up, since the caller needs the memory for its copies of a long entry.
        let line = std::mem::take(&mut self.line);
        Ok(Some(match length {
            LineLength::TooLong => skipped(&format!("of over {MAX_RECORD_MIB} MiB")),
            LineLength::Whole => match quote_large_parts(line) {
                Some(line) => Line::Parsed(parse(&line)),
                None => skipped("that is incomplete or has too many parts"),
            },
        }))
    }
}

/// Parses a line from a [`LineReader`]. A line that is not a record, such as a half-written last one, gives the
/// default value.
pub(crate) fn parse_record<T: DeserializeOwned + Default>(line: &[u8]) -> T {
    // The second attempt reads a record that is nested too deeply for the parser.
    crate::json::parse(line).unwrap_or_else(|_| parse_with_large_parts_quoted(line))
}

/// Like [`parse_record`], for a line that did not come from a [`LineReader`] and so may hold any number of values.
pub(crate) fn parse_raw_record<T: DeserializeOwned + Default>(line: &[u8]) -> T {
    if line.len() <= SHORT_LINE_BYTES { parse_record(line) } else { parse_with_large_parts_quoted(line) }
}

fn parse_with_large_parts_quoted<T: DeserializeOwned + Default>(line: &[u8]) -> T {
    quote_large_parts(line.to_vec()).and_then(|line| crate::json::parse(&line).ok()).unwrap_or_default()
}

/// The first line of a file, cut off at `max_bytes`.
pub(crate) fn read_first_line(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    BufReader::new(open_regular(path)?).take(max_bytes).read_until(b'\n', &mut line)?;
    Ok(line)
}

pub(crate) enum LineLength {
    Whole,
    TooLong,
}

/// Puts the next line into `line`. `None` at the end of the file.
pub(crate) fn read_raw_line(file: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<Option<LineLength>> {
    line.clear();
    // Most lines lie whole in the buffer, where this search is much faster than that of `read_until`.
    let buffered = file.fill_buf()?;
    if let Some(end) = memchr::memchr(b'\n', buffered) {
        line.extend_from_slice(&buffered[..=end]);
        file.consume(end + 1);
        return Ok(Some(LineLength::Whole));
    }
    Ok(match file.by_ref().take(MAX_RECORD_MIB << 20).read_until(b'\n', line)? as u64 {
        0 => None,
        length if length == MAX_RECORD_MIB << 20 && !line.ends_with(b"\n") => {
            file.skip_until(b'\n')?;
            Some(LineLength::TooLong)
        }
        _ => Some(LineLength::Whole),
    })
}

/// Opens a file for [`read_raw_line`].
pub(crate) fn open_buffered(path: &Path) -> io::Result<BufReader<File>> {
    Ok(BufReader::with_capacity(BUFFER_BYTES, open_regular(path)?))
}
