//! Finds a format by its name, and puts the formats in the order in which they run.

use std::sync::LazyLock;

use crate::format::{Format, Stage};
use crate::formats;

pub(crate) fn find(name: &str) -> Option<&'static Format> {
    formats::ALL.iter().find(|format| format.name == name)
}

/// Formats run in the order of this key. The number is the length of the longest chain of `runs_after`.
pub(crate) fn rank(format: &Format) -> (Stage, usize) {
    let earlier = format.runs_after.iter().filter_map(|name| find(name));
    (format.stage, earlier.map(|format| rank(format).1 + 1).max().unwrap_or(0))
}

/// Every format, in the order in which they run.
pub(crate) fn in_run_order() -> &'static [&'static Format] {
    static ORDERED: LazyLock<Vec<&Format>> = LazyLock::new(|| {
        let mut ordered: Vec<_> = formats::ALL.iter().collect();
        ordered.sort_by_cached_key(|format| rank(format));
        ordered
    });
    &ORDERED
}
