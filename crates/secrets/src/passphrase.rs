//! Passwords that are made of words. Labels, messages and the names of resources are too, so a passphrase is known
//! by the words that it lacks.

use crate::alphabet::{ALNUM, Alphabet, head};
use crate::name::{Holds, Name, is_in};
use crate::placeholder::{has_stock_word, is_placeholder};
use crate::value::Quote;

/// Room for a wallet's 24 words.
const LONGEST: usize = 256;
const SHORTEST: usize = 16;
const SPACED: &Alphabet = &ALNUM.with(b" !-");
const JOINED: &Alphabet = &ALNUM.with(b"!-");

/// Words that hold a sentence together, or that speak of a password.
#[rustfmt::skip]
const PROSE_WORDS: &[&str] = &[
    "a", "an", "the", "is", "are", "was", "be", "to", "of", "for", "in", "if", "or", "and", "not", "no", "with",
    "from", "by", "as", "at", "it", "this", "that", "must", "should", "can", "cannot", "will", "you", "here", "used",
    "use", "enter", "required", "optional", "missing", "empty", "string", "str", "none", "value", "error", "failed",
    "too", "characters", "bytes", "de", "la", "le", "el", "der", "die", "das", "nicht",
];

/// Words in the name of a place where a secret is kept, or of a form's field.
#[rustfmt::skip]
const RESOURCE_WORDS: &[&str] = &[
    "key", "keys", "credential", "credentials", "creds", "auth", "tls", "cert", "config", "db", "name", "ref",
    "input", "field", "label", "form", "text", "icon", "file", "env", "replace", "insert", "set",
];

/// The length of the words that fill a pair of quotes, an XML element or the rest of a line, if there are three or more.
pub(crate) fn spaced_length(text: &[u8], quote: Quote) -> Option<usize> {
    let length = SPACED.leading(head(text, LONGEST));
    let is_whole = match quote {
        Quote::None => {
            matches!(text.get(length), None | Some(b'\r' | b'\n')) || text[length..].starts_with(b"</")
        }
        Quote::Plain(quote) => text.get(length) == Some(&quote),
        Quote::Escaped => text[length..].starts_with(b"\\\""),
    };
    (is_whole && length >= SHORTEST && text[..length].split(|&byte| byte == b' ').nth(2).is_some())
        .then_some(length)
}

/// As in `four words with spaces`.
pub(crate) fn is_spaced(value: &[u8], name: Name, quote: Quote) -> bool {
    if !name.takes_words || !(SHORTEST..=LONGEST).contains(&value.len()) || !SPACED.covers(value) {
        return false;
    }
    let words: Vec<&[u8]> = value.split(|&byte| byte == b' ').collect();
    let is_lower_case =
        |word: &&[u8]| !word.is_empty() && !word.iter().any(|byte| matches!(byte, b'A'..=b'Z' | b'-'));
    let is_prose = |word: &&[u8]| is_in(word, PROSE_WORDS) || is_in(word, RESOURCE_WORDS);
    // Wallets draw on a list that holds some of our stock words.
    if matches!(words.len(), 12 | 24)
        && words.iter().all(|word| is_lower_case(word) && (3..=8).contains(&word.len()))
    {
        return !is_placeholder(value)
            && words.iter().filter(|word| is_prose(word)).count() <= 2
            && words[0] != words[1];
    }
    let has_form =
        name.is_variable && quote != Quote::None || words.len() >= 4 && words.iter().all(is_lower_case);
    has_form && !words.iter().any(is_prose) && !has_stock_word(value) && !is_placeholder(value)
}

/// As in `web-tls-7c9f4b6d2k`: the name of a resource, with the suffix that a tool has generated for it.
pub(crate) fn is_resource_name(value: &[u8]) -> bool {
    let mut words = value.split(|&byte| byte == b'-');
    value.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && words.clone().all(|word| word.len() <= 11)
        && words.any(|word| is_in(word, RESOURCE_WORDS))
}

/// As in `four-words-with-dashes`.
pub(crate) fn is_joined(value: &[u8], name: Name) -> bool {
    let words = || value.split(|&byte| byte == b'-');
    value.len() >= SHORTEST
        && JOINED.covers(value)
        && words().count() >= if name.holds == Holds::Password { 3 } else { 4 }
        && words().all(|word| {
            (word.len() > 1 || word.first().is_some_and(u8::is_ascii_digit))
                && !is_in(word, PROSE_WORDS)
                && !is_in(word, RESOURCE_WORDS)
        })
        && !has_stock_word(value)
}
