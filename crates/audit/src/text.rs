//! Small helpers for shortening, decoding and cleaning text.

use std::time::Duration;

/// Cuts the middle out of text that is over `limit` bytes, since a log opens with its cause and ends with
/// its result. `marker` is told how many bytes it stands for.
pub fn keep_ends(mut text: String, limit: usize, marker: impl FnOnce(usize) -> String) -> String {
    if text.len() > limit {
        let gap = text.floor_char_boundary(limit / 2)..text.ceil_char_boundary(text.len() - limit / 2);
        text.replace_range(gap.clone(), &marker(gap.len()));
    }
    text
}

/// A length of time in words such as `1m 30s`, to the millisecond.
pub(crate) fn format_duration(duration: Duration) -> impl std::fmt::Display {
    humantime::format_duration(Duration::from_millis(duration.as_millis() as u64))
}

/// `text` with each run of white space as one blank, and none at its ends.
pub(crate) fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Stands for `text` in a baseline, where the text itself is too long or may be secret.
pub(crate) fn short_hash(text: &str) -> String {
    format!("#{:.12}", ccaudit_sys::hash::of(text.as_bytes()))
}

/// Removes colour codes and redacts secrets, in that order, because a code may be in the middle of a secret.
pub(crate) fn sanitized(text: &str) -> String {
    let mut clean = console::strip_ansi_codes(text).into_owned();
    ccaudit_secrets::redact_in_place(&mut clean);
    clean
}
