//! Finds the lines around an offset. Each search has a limit, so that one very long line cannot make the scan
//! quadratic.

use std::ops::Range;

use memchr::{memchr, memrchr};

use crate::bytes::{head, tail};

/// The line that holds `at`, without its line feed. `None` if it goes on for more than `max_distance` bytes either way.
pub(crate) fn around(text: &[u8], at: usize, max_distance: usize) -> Option<Range<usize>> {
    let (before, after) = text.split_at_checked(at)?;
    let end =
        memchr(b'\n', head(after, max_distance)).or((after.len() <= max_distance).then_some(after.len()))?;
    Some(start_of(before, max_distance)?..at + end)
}

/// Where the last line of `text` begins.
pub(crate) fn start_of(text: &[u8], max_distance: usize) -> Option<usize> {
    let window = tail(text, max_distance);
    let found = memrchr(b'\n', window).map(|newline| text.len() - window.len() + newline + 1);
    found.or((text.len() <= max_distance).then_some(0))
}

pub(crate) fn after(text: &[u8], line: &Range<usize>, max_distance: usize) -> Option<Range<usize>> {
    around(text, line.end + 1, max_distance)
}

pub(crate) fn before(text: &[u8], line: &Range<usize>, max_distance: usize) -> Option<Range<usize>> {
    around(text, line.start.checked_sub(1)?, max_distance)
}
