//! Splits output into the lines that a terminal would have shown, within limits that bound the work.

use std::borrow::Cow;

use crate::text::parse_located_message;

/// How many lines of each stream are read.
pub(crate) const MAX_LINES: usize = 1_000_000;
/// How much is kept of each end of a very long line. The location is at the start, and the rule is often at the
/// end.
const LINE_END_BYTES: usize = 4_096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

/// A line without its ending or trailing white space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'a> {
    /// The line's position among all lines, those of stdout first.
    pub index: usize,
    pub text: &'a str,
    pub stream: Stream,
}

pub(crate) struct Output<'a> {
    texts: Vec<Cow<'a, str>>,
    stdout_lines: usize,
    pub is_truncated: bool,
}

impl<'a> Output<'a> {
    pub(crate) fn split(stdout: &'a str, stderr: &'a str) -> Self {
        let mut output = Self { texts: Vec::new(), stdout_lines: 0, is_truncated: false };
        output.append(stdout);
        output.stdout_lines = output.texts.len();
        output.append(stderr);
        output
    }

    fn append(&mut self, stream: &'a str) {
        let mut lines = stream.trim_start_matches('\u{feff}').lines().flat_map(visible_parts);
        self.texts.extend(lines.by_ref().take(MAX_LINES).map(shorten));
        self.is_truncated |= lines.next().is_some();
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(AsRef::as_ref)
    }

    pub(crate) fn lines(&self) -> Vec<Line<'_>> {
        let stream = |index| if index < self.stdout_lines { Stream::Stdout } else { Stream::Stderr };
        self.texts
            .iter()
            .enumerate()
            .map(|(index, text)| Line { index, text, stream: stream(index) })
            .collect()
    }
}

/// Drops the progress that a carriage return overwrote, but never a finding: a line that grep quotes may
/// hold a carriage return too.
fn visible_parts(line: &str) -> impl Iterator<Item = &str> {
    let line = line.trim_end();
    let (overwritten, last) = line.rsplit_once('\r').unwrap_or(("", line));
    let is_finding = |part: &&str| parse_located_message(part).is_some_and(|place| !place.file.contains(' '));
    overwritten.split('\r').filter(is_finding).chain([last])
}

fn shorten(line: &str) -> Cow<'_, str> {
    if line.len() <= 2 * LINE_END_BYTES {
        return Cow::Borrowed(line);
    }
    let start = &line[..line.floor_char_boundary(LINE_END_BYTES)];
    let end = &line[line.ceil_char_boundary(line.len() - LINE_END_BYTES)..];
    Cow::Owned(format!("{start} […] {end}"))
}
