//! Decides whether a value is a credential, once its name has suggested that it might be.

use crate::alphabet::{ALNUM, ANY_BASE64, Alphabet, HEX, WORD};
use crate::bytes::head;
use crate::login::is_real_basic;
use crate::name::{Name, NameKind};
use crate::placeholder::{
    has_sample_word, has_test_word, is_encrypted, is_location, is_pattern, is_placeholder, is_public,
    is_reference, is_uuid,
};
use crate::randomness::{could_be_random, has_rare_pairs, has_three_classes, is_random, is_strong_password};
use crate::value::{self, Operator, Quote};
use crate::words::is_one_of;
use crate::{Secret, passphrase};

/// Only this many bytes at the start of a value are examined.
const SAMPLE_LENGTH: usize = 72;
const MIN_LENGTH: usize = 8;

const SCHEMES: &[&str] = &["bearer", "basic", "token", "bot", "apikey", "splunk", "ssws", "key"];
/// The characters of a generated key.
const KEY: &Alphabet = &ANY_BASE64.with(b".~:%");

/// The secret at `start`, which is the offset of a value or of its opening quote. `name` is called last, because
/// most values can be ruled out faster than their names can be classified.
pub(crate) fn value_at(
    text: &[u8],
    start: usize,
    operator: Operator,
    name: impl Fn() -> Option<Name>,
) -> Option<Secret> {
    let (quote, rest) = value::after_quote(&text[start..]);
    let (quote, operator, rest) = match after_scheme(rest) {
        Some(value) => (Quote::None, Operator::Tight, value),
        None => (quote, operator, rest),
    };
    let start = text.len() - rest.len();
    if operator != Operator::Implicit
        && let Some(length) = passphrase::spaced_length(rest, quote)
        && name().is_some_and(|name| passphrase::is_spaced(&rest[..length], name, quote))
    {
        return Some(Secret::without_hosts("password", start..start + length));
    }

    let sample = &rest[..value::length(head(rest, SAMPLE_LENGTH), quote, operator)?];
    let may_be_secret = || {
        sample.iter().any(|byte| matches!(byte, b'0'..=b'9' | b'-'))
            || has_three_classes(sample)
            || is_random(sample)
            || is_random_capitals(sample)
    };
    let is_next_name =
        quote != Quote::None && operator != Operator::Tight && rest[sample.len()..].starts_with(b"\":");
    if sample.len() < MIN_LENGTH || !may_be_secret() || is_next_name {
        return None;
    }
    let name = name().filter(|name| is_credential(sample, *name, operator, quote))?;
    let length =
        if sample.len() < SAMPLE_LENGTH - 2 { sample.len() } else { whole_length(rest, quote, sample.len()) };
    Some(Secret::without_hosts(kind(name), start..start + length))
}

/// Whether a value with known ends, such as a table's cell, is a credential.
pub(crate) fn is_secret_value(value: &[u8], name: Name) -> bool {
    if value.contains(&b' ') {
        return passphrase::is_spaced(value, name, Quote::None);
    }
    value.len() >= MIN_LENGTH
        && value.is_ascii()
        && is_credential(head(value, SAMPLE_LENGTH), name, Operator::Tight, Quote::None)
}

pub(crate) fn kind(name: Name) -> &'static str {
    match name.kind {
        NameKind::Password => "password",
        NameKind::Authorization => "authorization",
        NameKind::Key | NameKind::Ambiguous | NameKind::LongKey | NameKind::Uuid => "secret",
    }
}

/// Whether the value is a placeholder, a hash, a public key, a ciphertext, or the place where a secret is kept.
pub(crate) fn is_harmless(value: &[u8]) -> bool {
    is_placeholder(value)
        || is_public(value)
        || is_encrypted(value)
        || is_pattern(value)
        || is_location(value)
}

/// Steps over the `Bearer` in `Authorization: Bearer value`.
fn after_scheme(text: &[u8]) -> Option<&[u8]> {
    let (scheme, rest) = text.split_at(WORD.prefix_length(head(text, 8)));
    rest.strip_prefix(b" ").filter(|_| is_one_of(scheme, SCHEMES))
}

/// The full length of a value that is longer than the part that was examined.
fn whole_length(text: &[u8], quote: Quote, sampled: usize) -> usize {
    let mut end = sampled;
    loop {
        end += value::unbroken_length(&text[end..], quote);
        // JSON may escape the slashes of base64.
        if !text[end..].starts_with(b"\\/") {
            return end;
        }
        end += 2;
    }
}

fn is_credential(value: &[u8], name: Name, operator: Operator, quote: Quote) -> bool {
    if is_harmless(value) || passphrase::is_resource_name(value) {
        return false;
    }
    // Single quotes expand nothing in a shell, so there a random value may well start with `$`.
    if is_reference(value) && (quote != Quote::Plain(b'\'') || !has_rare_pairs(60, value)) {
        return false;
    }
    if is_uuid(value) {
        return name.allows_uuid && (operator != Operator::Implicit || name.is_upper_case);
    }
    if name.kind == NameKind::Authorization
        && let Some(is_real) = is_real_basic(value)
    {
        return is_real || value.len() == SAMPLE_LENGTH;
    }
    if name.allows_passphrase && operator != Operator::Implicit && passphrase::is_joined(value, name) {
        return true;
    }
    let is_human_password = || {
        let may_be_code = has_sample_word(value) || value.contains(&b'.');
        value.len() >= 10
            && is_strong_password(value)
            && !has_test_word(value)
            && (name.kind == NameKind::Password || !may_be_code)
    };
    match (name.kind, operator) {
        (NameKind::Password, Operator::Implicit) => {
            let is_generated = value.len() >= 12 && KEY.matches_all(value) && is_random(value);
            is_generated && !has_sample_word(head(value, 4)) || is_human_password()
        }
        (NameKind::Uuid, _) | (NameKind::Ambiguous | NameKind::LongKey, Operator::Implicit) => false,
        (NameKind::LongKey, _) if HEX.matches_all(value) => {
            name.is_azure_key && value.len() == 32 && is_random(value)
        }
        (NameKind::LongKey, _) => value.len() >= 40 && KEY.matches_all(value) && is_generated(value),
        (_, Operator::Implicit) => value.len() >= 20 && KEY.matches_all(value) && is_generated(value),
        (NameKind::Ambiguous, _) => {
            value.len() >= 20 && KEY.matches_all(value) && is_generated(value) || is_human_password()
        }
        (NameKind::Password, _) if value.len() >= 12 && is_generated(value) || is_human_password() => true,
        (NameKind::Password, _) => {
            let may_be_code = quote == Quote::None && operator != Operator::Tight;
            let is_word_and_number = name.is_upper_case
                && ALNUM.matches_all(value)
                && value.iter().any(u8::is_ascii_digit)
                && value.iter().any(u8::is_ascii_lowercase);
            !has_sample_word(value)
                && (has_three_classes(value) || is_word_and_number)
                && !is_identifier(value, may_be_code)
        }
        (NameKind::Key, Operator::Tight) if is_random_capitals(value) => true,
        (NameKind::Key | NameKind::Authorization, _) => {
            // Short hex is nearly always an id or a shortened hash.
            let min_length = if HEX.matches_all(value) { 20 } else { 16 };
            value.len() >= min_length && is_generated(value) || is_human_password()
        }
    }
}

/// A made-up value such as `test-k3y-12345` scores as barely random, so a value with a sample word must score
/// higher.
fn is_generated(value: &[u8]) -> bool {
    has_rare_pairs(if has_sample_word(value) { 55 } else { 42 }, value)
}

/// Whether the value is random capital letters, like an Erlang cookie. These score lower than other random values,
/// since they have no digits and no changes of case.
fn is_random_capitals(value: &[u8]) -> bool {
    value.len() >= 20
        && value.iter().all(u8::is_ascii_uppercase)
        && could_be_random(value)
        && !has_sample_word(value)
}

/// Whether the value mixes characters only in the way that code does: `utf8Decoder`, `cfg.b64Value`, `&Sha256`.
fn is_identifier(value: &[u8], may_be_code: bool) -> bool {
    let is_expression = !is_random(value) && value.iter().any(|byte| b"_.([:".contains(byte));
    is_expression
        || may_be_code
            && !is_random(value)
            && !value.last().is_some_and(|&last| last.is_ascii_digit() || last == b'!')
}
