//! Small helpers for byte slices.

/// At most the first `limit` bytes. Matchers look no further until they are sure of a match, which keeps the scan
/// linear.
pub(crate) fn head(text: &[u8], limit: usize) -> &[u8] {
    &text[..text.len().min(limit)]
}

/// At most the last `limit` bytes.
pub(crate) fn tail(text: &[u8], limit: usize) -> &[u8] {
    &text[text.len().saturating_sub(limit)..]
}

/// The rest of `text` after the first of `prefixes` that it starts with.
pub(crate) fn strip_any<'a>(text: &'a [u8], prefixes: &[&str]) -> Option<&'a [u8]> {
    prefixes.iter().find_map(|prefix| text.strip_prefix(prefix.as_bytes()))
}

pub(crate) fn contains(text: &[u8], part: &str) -> bool {
    text.windows(part.len()).any(|window| window[0] == part.as_bytes()[0] && window == part.as_bytes())
}
