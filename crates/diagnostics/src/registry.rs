//! Finds a format by its name, and puts the formats in the order in which they run.

use crate::format::{Format, Stage};
use crate::formats;

pub(crate) fn find(name: &str) -> Option<&'static Format> {
    formats::ALL.iter().find(|format| format.name == name)
}

/// Formats run in the order of this key. The number is the length of the longest chain of formats that must run
/// before this one.
pub(crate) fn rank(format: &Format) -> (Stage, usize) {
    let is_earlier =
        |other: &&Format| format.runs_after.contains(&other.name) || other.runs_before.contains(&format.name);
    let earlier = formats::ALL.iter().filter(is_earlier);
    (format.stage, earlier.map(|other| rank(other).1 + 1).max().unwrap_or(0))
}

/// The formats whose markers are in the output, in the order in which they run.
pub(crate) fn formats_for(stdout: &str, stderr: &str) -> Vec<&'static Format> {
    let is_marked = |format: &&Format| format.has_marker_in(stdout) || format.has_marker_in(stderr);
    let mut formats: Vec<_> = formats::ALL.iter().filter(is_marked).collect();
    formats.sort_by_cached_key(|format| rank(format));
    formats
}
