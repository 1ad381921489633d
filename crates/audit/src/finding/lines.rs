//! A file's lines in two allocations, because a `String` for each short line takes many times the file's size.

/// Lines in which each run of white space is one space.
pub(super) struct Lines {
    /// All lines, with one space after each that is not empty. A quote that spans lines can be searched for in it.
    joined: String,
    /// The offset in `joined` at which each line starts. Files are far smaller than 4 GiB.
    starts: Vec<u32>,
}

impl Lines {
    pub(super) fn new(text: &str) -> Self {
        let mut lines = Self { joined: String::with_capacity(text.len() + 1), starts: Vec::new() };
        for line in text.trim_start_matches('\u{feff}').lines() {
            lines.starts.push(lines.joined.len() as u32);
            for word in line.split_whitespace() {
                lines.joined.push_str(word);
                lines.joined.push(' ');
            }
        }
        lines
    }

    pub(super) fn count(&self) -> usize {
        self.starts.len()
    }

    pub(super) fn get(&self, index: usize) -> Option<&str> {
        let start = *self.starts.get(index)? as usize;
        let end = self.starts.get(index + 1).map_or(self.joined.len(), |next| *next as usize);
        Some(self.joined[start..end].trim_end_matches(' '))
    }

    /// For each occurrence of `quote`, the indexes of the lines that it spans.
    pub(super) fn occurrences(&self, quote: &str) -> impl Iterator<Item = std::ops::RangeInclusive<usize>> {
        let line_of =
            |offset: usize| self.starts.partition_point(|start| *start as usize <= offset).saturating_sub(1);
        let last_byte = quote.len().saturating_sub(1);
        self.joined.match_indices(quote).map(move |(at, _)| line_of(at)..=line_of(at + last_byte))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn white_space_is_normalised_and_a_quote_may_span_lines() {
        let lines = super::Lines::new("\u{feff}  a \t b\r\n\r\nc\n");
        assert_eq!(
            [0, 1, 2, 3, usize::MAX].map(|index| lines.get(index)),
            [Some("a b"), Some(""), Some("c"), None, None]
        );
        assert_eq!(lines.occurrences("b c").collect::<Vec<_>>(), [0..=2]);
    }
}
