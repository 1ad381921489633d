use std::cell::OnceCell;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::{Position, Problem};

pub const MAX_FILE_MIB: u64 = 4;
const MAX_EXCERPT_CHARS: usize = 200;

/// Reads a regular file of a sane size; a named pipe would hang us.
pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_FILE_MIB << 20 {
        return Err(io::Error::other(format!("it is larger than the limit of {MAX_FILE_MIB} MiB")));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    std::fs::File::open(path)?.take(MAX_FILE_MIB << 20).read_to_end(&mut bytes)?;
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
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Self { path: path.to_owned(), text, line_starts: OnceCell::new() }
    }

    pub fn read(path: &Path) -> Result<Self, Problem> {
        Self::decode(path, &read_bytes(path).map_err(|error| Self::unreadable(path, &error))?)
    }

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

    pub fn error(&self, at: Position, message: impl Into<String>, hint: impl Into<String>) -> Problem {
        let excerpt = self.line(at.line).chars().take(MAX_EXCERPT_CHARS).collect();
        Problem { at: Some(at), excerpt, ..Problem::about(&self.path, message, hint) }
    }

    /// The repair for what pasting from a page or a chat leaves behind, which a parser's own words never
    /// name. A parser may notice it only on the next line.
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

    pub fn line(&self, number: usize) -> &str {
        let start = self.line_starts().get(number.saturating_sub(1));
        start.and_then(|&start| self.text[start..].lines().next()).unwrap_or_default()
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
