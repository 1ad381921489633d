//! Reads a user's file, and maps positions to its lines.

use std::cell::OnceCell;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::{Position, Problem};

pub const MAX_FILE_MIB: u64 = 4;
const MAX_EXCERPT_CHARS: usize = 200;

/// Reads a file that a user wrote, within the usual size limit.
pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    read_bytes_up_to(path, MAX_FILE_MIB)
}

/// Reads a regular file of at most `max_mib` MiB. Any other kind is refused, because opening a named pipe would hang.
fn read_bytes_up_to(path: &Path, max_mib: u64) -> io::Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > max_mib << 20 {
        return Err(io::Error::other(format!("it is larger than the limit of {max_mib} MiB")));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    std::fs::File::open(path)?.take(max_mib << 20).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A file's text, without a byte order mark and with LF line ends.
#[derive(Debug)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    line_starts: OnceCell<Vec<usize>>,
}

impl Source {
    pub fn new(path: &Path, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let text = if text.contains('\r') {
            text.replace("\r\n", "\n").replace('\r', "\n")
        } else {
            text.to_owned()
        };
        Self { path: path.to_owned(), text, line_starts: OnceCell::new() }
    }

    pub fn read(path: &Path) -> Result<Self, Problem> {
        Self::read_up_to(path, MAX_FILE_MIB)
    }

    pub(crate) fn read_up_to(path: &Path, max_mib: u64) -> Result<Self, Problem> {
        Self::decode(path, &read_bytes_up_to(path, max_mib).map_err(|error| Self::unreadable(path, &error))?)
    }

    /// Fails for a file with more lines than `limit`.
    pub(crate) fn check_line_count(&self, limit: usize) -> Result<(), Problem> {
        if self.text.len() > limit && self.text.bytes().filter(|byte| *byte == b'\n').count() > limit {
            let message = format!("this file has more than the limit of {limit} lines");
            return Err(Problem::about(&self.path, message, "remove its empty lines"));
        }
        Ok(())
    }

    /// Takes a file's bytes, or reports the first line that is not UTF-8.
    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self, Problem> {
        str::from_utf8(bytes).map(|text| Self::new(path, text)).map_err(|error| {
            let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
            let problem = Problem::about(path, "this is not UTF-8 text", "save the file as UTF-8");
            Problem { at: Some(Position::line(line)), ..problem }
        })
    }

    pub fn unreadable(path: &Path, error: &io::Error) -> Problem {
        Problem::about(path, format!("cannot read this file: {error}"), "repair or remove it")
    }

    /// An error at this position, with an excerpt of its line.
    pub fn error(&self, at: Position, message: impl Into<String>, hint: impl Into<String>) -> Problem {
        let excerpt = self.line(at.line).chars().take(MAX_EXCERPT_CHARS).collect();
        Problem { at: Some(at), excerpt, ..Problem::about(&self.path, message, hint) }
    }

    /// A hint for the Markdown fences and no-break spaces that pasting leaves behind, which no parser names. A parser
    /// may notice a no-break space only on the next line.
    pub fn pasting_hint(&self, at: Position) -> Option<String> {
        if self.line(at.line).starts_with("```") {
            return Some("remove the lines of Markdown that start with three backticks".to_owned());
        }
        let line = [at.line, at.line.saturating_sub(1)]
            .into_iter()
            .find(|&line| self.line(line).contains('\u{a0}'))?;
        Some(format!(
            "line {line} has a no-break space, which only looks like a space: type its spaces again"
        ))
    }

    /// The line with this number, counted from 1, or an empty text past the end. It takes constant time, because a
    /// minified file may have thousands of problems on one line.
    pub fn line(&self, number: usize) -> &str {
        let (starts, index) = (self.line_starts(), number.saturating_sub(1));
        let Some(&start) = starts.get(index) else { return "" };
        let end = starts.get(index + 1).map_or(self.text.len(), |next_start| next_start - 1);
        &self.text[start..end]
    }

    pub(crate) fn position_of(&self, offset: usize) -> Position {
        let line = self.line_starts().partition_point(|&start| start <= offset);
        Position { line, column: offset - self.line_starts()[line - 1] + 1 }
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(self.text.match_indices('\n').map(|(end, _)| end + 1)).collect()
        })
    }
}
