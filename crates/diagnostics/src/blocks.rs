//! Finds the lines that belong with another line, such as the body under a heading.

use crate::lines::{Line, Stream};

/// The lines right after `line`, in the same stream, for as long as `belongs` holds.
pub(crate) fn lines_after<'a, 'b>(
    lines: &'b [Line<'a>],
    line: Line,
    mut belongs: impl FnMut(&str) -> bool,
) -> &'b [Line<'a>] {
    let below = &lines[line.index + 1..];
    &below[..below.iter().take_while(|other| other.stream == line.stream && belongs(other.text)).count()]
}

/// The text of the line after `line` in the same stream, or nothing.
pub(crate) fn text_after<'a>(lines: &[Line<'a>], line: Line) -> &'a str {
    lines.get(line.index + 1).filter(|next| next.stream == line.stream).map_or("", |next| next.text)
}

/// The first line that is not blank, without its indentation.
pub(crate) fn first_text<'a>(lines: &[Line<'a>]) -> Option<&'a str> {
    lines.iter().map(|line| line.text.trim_start()).find(|text| !text.is_empty())
}

/// How many spaces a line starts with.
pub(crate) fn indentation(text: &str) -> usize {
    text.len() - text.trim_start_matches(' ').len()
}

/// Whether a line is blank or starts with at least `width` spaces.
pub(crate) fn is_blank_or_indented(text: &str, width: usize) -> bool {
    text.is_empty() || indentation(text) >= width
}

/// The lines of stdout and those of stderr, for a tool whose report lies in one stream.
pub(crate) fn streams<'a, 'b>(lines: &'b [Line<'a>]) -> [&'b [Line<'a>]; 2] {
    let (stdout, stderr) = lines.split_at(lines.partition_point(|line| line.stream == Stream::Stdout));
    [stdout, stderr]
}
