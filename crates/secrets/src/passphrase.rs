//! Recognises passwords that are made of words. Labels, messages and resource names are made of words too, so a
//! value counts only if it has none of the words that are typical of those.

use crate::alphabet::{ALNUM, Alphabet};
use crate::bytes::head;
use crate::name::{Name, NameKind};
use crate::placeholder::{has_sample_word, is_placeholder};
use crate::value::Quote;
use crate::words::is_one_of;

/// Room for a wallet's 24 words.
const MAX_LENGTH: usize = 256;
const MIN_LENGTH: usize = 16;
const SPACED: &Alphabet = &ALNUM.with(b" !-");
const JOINED: &Alphabet = &ALNUM.with(b"!-");

/// Words that are typical of a sentence, or of a message about a password.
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
    let length = SPACED.prefix_length(head(text, MAX_LENGTH));
    let is_whole = match quote {
        Quote::None => {
            matches!(text.get(length), None | Some(b'\r' | b'\n')) || text[length..].starts_with(b"</")
        }
        Quote::Plain(quote) => text.get(length) == Some(&quote),
        Quote::Escaped => text[length..].starts_with(b"\\\""),
    };
    (is_whole && length >= MIN_LENGTH && text[..length].split(|&byte| byte == b' ').nth(2).is_some())
        .then_some(length)
}

/// Whether the value is a passphrase with spaces, such as `four words with spaces`.
pub(crate) fn is_spaced(value: &[u8], name: Name, quote: Quote) -> bool {
    if !name.allows_passphrase
        || !(MIN_LENGTH..=MAX_LENGTH).contains(&value.len())
        || !SPACED.matches_all(value)
    {
        return false;
    }
    let words: Vec<&[u8]> = value.split(|&byte| byte == b' ').collect();
    let is_lower_case =
        |word: &&[u8]| !word.is_empty() && !word.iter().any(|byte| matches!(byte, b'A'..=b'Z' | b'-'));
    let is_prose = |word: &&[u8]| is_one_of(word, PROSE_WORDS) || is_one_of(word, RESOURCE_WORDS);
    // A wallet's recovery phrase is drawn from a list that includes some of the sample words.
    if matches!(words.len(), 12 | 24)
        && words.iter().all(|word| is_lower_case(word) && (3..=8).contains(&word.len()))
    {
        return !is_placeholder(value)
            && words.iter().filter(|word| is_prose(word)).count() <= 2
            && words[0] != words[1];
    }
    let has_form =
        name.is_upper_case && quote != Quote::None || words.len() >= 4 && words.iter().all(is_lower_case);
    has_form && !words.iter().any(is_prose) && !has_sample_word(value) && !is_placeholder(value)
}

/// Whether the value is a resource's name with a generated suffix, such as `web-tls-7c9f4b6d2k`.
pub(crate) fn is_resource_name(value: &[u8]) -> bool {
    let mut words = value.split(|&byte| byte == b'-');
    value.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && words.clone().all(|word| word.len() <= 11)
        && words.any(|word| is_one_of(word, RESOURCE_WORDS))
}

/// Whether the value is a passphrase with dashes, such as `four-words-with-dashes`.
pub(crate) fn is_joined(value: &[u8], name: Name) -> bool {
    let words = || value.split(|&byte| byte == b'-');
    let min_words = if name.kind == NameKind::Password { 3 } else { 4 };
    value.len() >= MIN_LENGTH
        && JOINED.matches_all(value)
        && words().count() >= min_words
        && words().all(|word| {
            (word.len() > 1 || word.first().is_some_and(u8::is_ascii_digit))
                && !is_one_of(word, PROSE_WORDS)
                && !is_one_of(word, RESOURCE_WORDS)
        })
        && !has_sample_word(value)
}
