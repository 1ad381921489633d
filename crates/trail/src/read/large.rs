//! Entries of many megabytes, such as a pasted log file. Parsing one whole would take several times its size, so its
//! long strings are cut first, and only `log --json` reads it again in full.

use std::io;
use std::path::PathBuf;

use ccaudit_sys::files;

use crate::archive::{Unpacker, Zip};
use crate::folder::read_loose;

/// An entry above this size counts as large.
pub(crate) const LARGE_ENTRY_BYTES: usize = 4 << 20;
/// More than the report, a review or the export keeps of any text, so a secret that is cut here is dropped there.
const MAX_STRING_BYTES: usize = 1_500_000;
/// What is left once the strings are cut.
const MAX_SHORTENED_BYTES: usize = 16 << 20;

/// The file that holds an entry.
#[derive(Clone, Debug)]
pub(crate) enum Location {
    Loose(PathBuf),
    Archive(PathBuf),
}

/// The way back to the whole of an entry that was shortened when it was parsed.
pub struct LargeEntry {
    pub(super) location: Location,
    pub(super) name: String,
    /// The `id` that we gave to an entry which has none.
    pub(super) added_id: Option<String>,
}

impl LargeEntry {
    /// The whole entry as one line of JSON. Call it during the search, while the entry cannot move.
    pub fn read_json_line(&self) -> io::Result<Vec<u8>> {
        let mut json = match &self.location {
            Location::Loose(file) => read_loose(file)?,
            Location::Archive(file) => {
                let zip = Zip::open(file)?;
                zip.unpack(zip.find(&self.name).ok_or(io::ErrorKind::NotFound)?, &mut Unpacker::default())?
            }
        };
        // Outside strings, JSON has only ASCII, so this also drops a byte order mark.
        let mut lexer = Lexer::default();
        json.retain(|&byte| lexer.is_in_string(byte) || byte.is_ascii_graphic());
        let mut ending = "\n".to_owned();
        if let Some(id) = &self.added_id {
            json.pop();
            ending = format!(",\"id\":\"{id}\"}}\n");
        }
        // A plain `extend` could double the capacity.
        json.reserve_exact(ending.len());
        json.extend(ending.bytes());
        Ok(json)
    }
}

/// The same JSON text, with each string cut to about [`MAX_STRING_BYTES`].
pub(super) fn with_short_strings(json: &[u8]) -> io::Result<Vec<u8>> {
    let (mut shortened, mut rest) = (Vec::new(), json);
    while !rest.is_empty() {
        let string_start = memchr::memchr(b'"', rest).map_or(rest.len(), |quote| quote + 1);
        let (between, tail) = rest.split_at(string_start);
        let (string, after) = tail.split_at(string_length(tail));
        let kept = cut_string(string);
        if shortened.len() + between.len() + kept.len() > MAX_SHORTENED_BYTES {
            let cause = files::too_large(MAX_SHORTENED_BYTES as u64);
            return Err(io::Error::other(format!("even with its long texts cut, {cause}")));
        }
        shortened.extend_from_slice(between);
        shortened.extend_from_slice(kept);
        if kept.len() < string.len() {
            shortened.extend_from_slice(" […]".as_bytes());
        }
        // The closing quote, unless the file was cut off.
        let (quote, after) = after.split_at(after.len().min(1));
        shortened.extend_from_slice(quote);
        rest = after;
    }
    Ok(shortened)
}

/// The bytes up to the closing quote, in a text that begins just inside a string.
fn string_length(text: &[u8]) -> usize {
    let is_escaped =
        |quote: usize| text[..quote].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
    memchr::memchr_iter(b'"', text).find(|quote| !is_escaped(*quote)).unwrap_or(text.len())
}

/// The start of a string's content. It never ends inside a character or an escape.
fn cut_string(string: &[u8]) -> &[u8] {
    if string.len() <= MAX_STRING_BYTES {
        return string;
    }
    let mut end = 0;
    while end < MAX_STRING_BYTES {
        end += match string[end..] {
            [b'\\', b'u', ..] => r"\u0000".len(),
            [b'\\', ..] => 2,
            // The first byte of a UTF-8 character tells its length.
            [first, ..] => first.leading_ones().max(1) as usize,
            [] => break,
        };
    }
    &string[..end.min(string.len())]
}

/// Follows JSON text byte by byte.
#[derive(Default)]
struct Lexer {
    in_string: bool,
    after_backslash: bool,
}

impl Lexer {
    fn is_in_string(&mut self, byte: u8) -> bool {
        if byte == b'"' && !self.after_backslash {
            self.in_string = !self.in_string;
        }
        self.after_backslash = byte == b'\\' && !self.after_backslash;
        self.in_string
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_string_is_cut_between_characters_and_escapes() {
        for unit in ["é", "😀", "\"", "\\", "\u{1}"] {
            let long = format!("x{}", unit.repeat(MAX_STRING_BYTES));
            let stored = json!({ "before": "a\\", "long": long, "after": ["\"", 1] }).to_string();
            let read: Value =
                serde_json::from_slice(&with_short_strings(stored.as_bytes()).unwrap()).unwrap();
            let kept = read["long"].as_str().unwrap().strip_suffix(" […]").unwrap();
            assert!(long.starts_with(kept) && kept.len() > 220_000, "{unit}");
            assert_eq!((&read["before"], &read["after"]), (&json!("a\\"), &json!(["\"", 1])));
        }
    }
}
