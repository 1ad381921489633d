//! Reads a transcript's lines in bounded memory.

use std::io::{self, BufRead, Read};
use std::ops::Range;
use std::path::Path;

use fs_err::File;

use super::{Entry, Kind};

/// A longer line is skipped, with a notice in its place.
const MAX_RECORD_MIB: u64 = 32;
/// Parsed JSON takes up to a hundred times the room of its text, which is harmless for a line of this length.
const SHORT_LINE_BYTES: usize = 256 << 10;
const MAX_VALUES: usize = 100_000;
/// The parser gives up at this depth.
const MAX_DEPTH: usize = 128;

/// Opening a pipe would wait for a writer, and a device may never end.
pub(crate) fn open_file(path: &Path) -> io::Result<File> {
    if path.metadata().is_ok_and(|it| !it.is_file()) {
        return Err(io::Error::other(format!("`{}` is not a regular file", path.display())));
    }
    File::open(path)
}

/// The entries that `parse` finds in the next line, or `None` at the end of the file.
pub(crate) fn read_line(
    file: &mut impl BufRead,
    line: &mut Vec<u8>,
    parse: impl FnOnce(&[u8]) -> Vec<Entry>,
) -> io::Result<Option<Vec<Entry>>> {
    let left_out = |what: &str| vec![Entry::new(Kind::Notice, format!("A record {what} was left out."))];
    let entries = match read_raw_line(file, line)? {
        None => return Ok(None),
        Some(Line::TooLong) => left_out(&format!("of over {MAX_RECORD_MIB} MiB")),
        Some(Line::Whole) if line.len() <= SHORT_LINE_BYTES => return Ok(Some(parse(line))),
        Some(Line::Whole) => match bulky_parts(line) {
            Some(parts) => {
                quote_parts(line, &parts);
                parse(line)
            }
            None => left_out("that is incomplete or has too many parts"),
        },
    };
    // The room is needed for the copies that the reader of a long entry makes.
    *line = Vec::new();
    Ok(Some(entries))
}

pub(crate) enum Line {
    Whole,
    TooLong,
}

/// Puts the next line into `line`. `None` at the end of the file.
pub(crate) fn read_raw_line(file: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<Option<Line>> {
    line.clear();
    // Most lines lie whole in the buffer, where this search is much faster than that of `read_until`.
    let buffered = file.fill_buf()?;
    if let Some(end) = memchr::memchr(b'\n', buffered) {
        line.extend_from_slice(&buffered[..=end]);
        file.consume(end + 1);
        return Ok(Some(Line::Whole));
    }
    Ok(match file.by_ref().take(MAX_RECORD_MIB << 20).read_until(b'\n', line)? as u64 {
        0 => None,
        length if length == MAX_RECORD_MIB << 20 && !line.ends_with(b"\n") => {
            file.skip_until(b'\n')?;
            Some(Line::TooLong)
        }
        _ => Some(Line::Whole),
    })
}

/// The lists and objects in a record that hold too many values to parse. `None` if the record has too many without
/// them, or is not complete.
fn bulky_parts(json: &[u8]) -> Option<Vec<Range<usize>>> {
    // Where each open list or object starts, and how many values it has so far.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let (mut parts, mut at) = (Vec::<Range<usize>>::new(), 0);
    loop {
        match json.get(at)? {
            b'"' => at = end_of_string(json, at)?,
            b'[' | b'{' if open.len() == MAX_DEPTH => return None,
            b'[' | b'{' => open.push((at, 1)),
            b',' => open.last_mut()?.1 += 1,
            b']' | b'}' => {
                let (start, values) = open.pop()?;
                match open.last_mut() {
                    None => return (values <= 2 * MAX_VALUES).then_some(parts),
                    Some((_, outer_values)) if values <= MAX_VALUES => *outer_values += values,
                    Some(_) => {
                        parts.retain(|part| part.start < start);
                        parts.push(start..at + 1);
                    }
                }
            }
            _ => {}
        }
        at += 1;
    }
}

fn end_of_string(json: &[u8], opening_quote: usize) -> Option<usize> {
    let mut at = opening_quote + 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', json.get(at..)?)?;
        if json[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}

/// Turns each part into a string that holds its text, so that nothing is lost.
fn quote_parts(json: &mut Vec<u8>, parts: &[Range<usize>]) {
    if parts.is_empty() {
        return;
    }
    let (mut quoted, mut done) = (Vec::with_capacity(json.len() + json.len() / 2), 0);
    for part in parts {
        quoted.extend(&json[done..part.start]);
        // Writing to memory cannot fail.
        _ = serde_json::to_writer(&mut quoted, &String::from_utf8_lossy(&json[part.clone()]));
        done = part.end;
    }
    quoted.extend(&json[done..]);
    *json = quoted;
}
