//! Splits a name into words, and compares words without regard to letter case.

use crate::bytes::tail;

/// Splits at punctuation, and where a new word starts in `camelCase` or `APIKey`.
pub(crate) fn words(name: &[u8]) -> Vec<&[u8]> {
    let mut words = Vec::new();
    for part in name.split(|byte| !byte.is_ascii_alphanumeric()).filter(|part| !part.is_empty()) {
        let mut start = 0;
        for at in (1..part.len()).filter(|&at| part[at].is_ascii_uppercase()) {
            if part[at - 1].is_ascii_lowercase() || part.get(at + 1).is_some_and(u8::is_ascii_lowercase) {
                words.push(&part[start..at]);
                start = at;
            }
        }
        words.push(&part[start..]);
    }
    words
}

pub(crate) fn is_one_of(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|entry| word.eq_ignore_ascii_case(entry.as_bytes()))
}

pub(crate) fn ends_with_ignoring_case(word: &[u8], ending: &str) -> bool {
    tail(word, ending.len()).eq_ignore_ascii_case(ending.as_bytes())
}
