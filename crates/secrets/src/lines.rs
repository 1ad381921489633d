//! The lines around an offset. Each search has a bound, so that one endless line cannot make the scan quadratic.

use std::ops::Range;

use memchr::{memchr, memrchr};

use crate::alphabet::{head, tail};

/// The line that holds `at`, without its line feed. `None` if it goes on for more than `reach` bytes either way.
pub(crate) fn around(text: &[u8], at: usize, reach: usize) -> Option<Range<usize>> {
    let (before, after) = text.split_at_checked(at)?;
    let end = memchr(b'\n', head(after, reach)).or((after.len() <= reach).then_some(after.len()))?;
    Some(start_of(before, reach)?..at + end)
}

/// Where the last line of `text` begins.
pub(crate) fn start_of(text: &[u8], reach: usize) -> Option<usize> {
    let window = tail(text, reach);
    let found = memrchr(b'\n', window).map(|newline| text.len() - window.len() + newline + 1);
    found.or((text.len() <= reach).then_some(0))
}

pub(crate) fn after(text: &[u8], line: &Range<usize>, reach: usize) -> Option<Range<usize>> {
    around(text, line.end + 1, reach)
}

pub(crate) fn before(text: &[u8], line: &Range<usize>, reach: usize) -> Option<Range<usize>> {
    around(text, line.start.checked_sub(1)?, reach)
}
