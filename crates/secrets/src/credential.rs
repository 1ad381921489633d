//! Whether the value that belongs to a telling name is a credential.

use crate::alphabet::{ALNUM, ANY_BASE64, Alphabet, HEX, WORD, head};
use crate::login::is_real_basic;
use crate::name::{Holds, Name, is_in};
use crate::placeholder::{
    has_stock_word, has_test_word, is_encrypted, is_location, is_pattern, is_placeholder, is_public,
    is_reference, is_uuid,
};
use crate::randomness::{could_be_random, is_mixed, is_odder_than, is_random, is_strong};
use crate::value::{self, Link, Quote};
use crate::{Secret, passphrase};

/// How much of a value is judged.
const SAMPLE: usize = 72;
const SHORTEST: usize = 8;

const SCHEMES: &[&str] = &["bearer", "basic", "token", "bot", "apikey", "splunk", "ssws", "key"];
/// What generated keys are made of, when people did not ask for symbols.
const KEY: &Alphabet = &ANY_BASE64.with(b".~:%");

/// The secret at `start`, where a value or its opening quote stands. Most values are ruled out more quickly than
/// their names can be read, so `name` is called last.
pub(crate) fn at(text: &[u8], start: usize, link: Link, name: impl Fn() -> Option<Name>) -> Option<Secret> {
    let (quote, rest) = value::after_quote(&text[start..]);
    let (quote, link, rest) =
        after_scheme(rest).map_or((quote, link, rest), |rest| (Quote::None, Link::Tight, rest));
    let start = text.len() - rest.len();
    if link != Link::Loose
        && let Some(length) = passphrase::spaced_length(rest, quote)
        && name().is_some_and(|name| passphrase::is_spaced(&rest[..length], name, quote))
    {
        return Some(Secret::without_hosts("password", start..start + length));
    }

    let sample = &rest[..value::length(head(rest, SAMPLE), quote, link)?];
    let may_be_secret = || {
        sample.iter().any(|byte| matches!(byte, b'0'..=b'9' | b'-'))
            || is_mixed(sample)
            || is_random(sample)
            || is_random_capitals(sample)
    };
    let is_next_name =
        quote != Quote::None && link != Link::Tight && rest[sample.len()..].starts_with(b"\":");
    if sample.len() < SHORTEST || !may_be_secret() || is_next_name {
        return None;
    }
    let name = name().filter(|name| is_credential(sample, *name, link, quote))?;
    let length =
        if sample.len() < SAMPLE - 2 { sample.len() } else { whole_length(rest, quote, sample.len()) };
    Some(Secret::without_hosts(kind(name), start..start + length))
}

/// Whether a value with known ends, such as a table's cell, is a credential.
pub(crate) fn is_whole(value: &[u8], name: Name) -> bool {
    if value.contains(&b' ') {
        return passphrase::is_spaced(value, name, Quote::None);
    }
    value.len() >= SHORTEST
        && value.is_ascii()
        && is_credential(head(value, SAMPLE), name, Link::Tight, Quote::None)
}

pub(crate) fn kind(name: Name) -> &'static str {
    match name.holds {
        Holds::Password => "password",
        Holds::Authorization => "authorization",
        Holds::Key | Holds::Unsure | Holds::LongKey | Holds::Uuid => "secret",
    }
}

/// A placeholder, a hash, a public key, a ciphertext, or the place where a secret is kept.
pub(crate) fn is_harmless(value: &[u8]) -> bool {
    is_placeholder(value)
        || is_public(value)
        || is_encrypted(value)
        || is_pattern(value)
        || is_location(value)
}

/// Steps over the `Bearer` in `Authorization: Bearer value`.
fn after_scheme(text: &[u8]) -> Option<&[u8]> {
    let (scheme, rest) = text.split_at(WORD.leading(head(text, 8)));
    rest.strip_prefix(b" ").filter(|_| is_in(scheme, SCHEMES))
}

/// The length of a value that outruns its sample.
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

fn is_credential(value: &[u8], name: Name, link: Link, quote: Quote) -> bool {
    if is_harmless(value) || passphrase::is_resource_name(value) {
        return false;
    }
    // Single quotes expand nothing in a shell, so there a random value may well start with `$`.
    if is_reference(value) && (quote != Quote::Plain(b'\'') || !is_odder_than(60, value)) {
        return false;
    }
    if is_uuid(value) {
        return name.takes_uuid && (link != Link::Loose || name.is_variable);
    }
    if name.holds == Holds::Authorization
        && let Some(is_real) = is_real_basic(value)
    {
        return is_real || value.len() == SAMPLE;
    }
    if name.takes_words && link != Link::Loose && passphrase::is_joined(value, name) {
        return true;
    }
    let is_chosen = || {
        let may_be_code = has_stock_word(value) || value.contains(&b'.');
        value.len() >= 10
            && is_strong(value)
            && !has_test_word(value)
            && (name.holds == Holds::Password || !may_be_code)
    };
    match (name.holds, link) {
        (Holds::Password, Link::Loose) => {
            let is_generated = value.len() >= 12 && KEY.covers(value) && is_random(value);
            is_generated && !has_stock_word(head(value, 4)) || is_chosen()
        }
        (Holds::Uuid, _) | (Holds::Unsure | Holds::LongKey, Link::Loose) => false,
        (Holds::LongKey, _) if HEX.covers(value) => {
            name.is_listed_key && value.len() == 32 && is_random(value)
        }
        (Holds::LongKey, _) => value.len() >= 40 && KEY.covers(value) && is_generated(value),
        (_, Link::Loose) => value.len() >= 20 && KEY.covers(value) && is_generated(value),
        (Holds::Unsure, _) => value.len() >= 20 && KEY.covers(value) && is_generated(value) || is_chosen(),
        (Holds::Password, _) if value.len() >= 12 && is_generated(value) || is_chosen() => true,
        (Holds::Password, _) => {
            let may_be_code = quote == Quote::None && link != Link::Tight;
            let is_word_and_number = name.is_variable
                && ALNUM.covers(value)
                && value.iter().any(u8::is_ascii_digit)
                && value.iter().any(u8::is_ascii_lowercase);
            !has_stock_word(value)
                && (is_mixed(value) || is_word_and_number)
                && !is_identifier(value, may_be_code)
        }
        (Holds::Key, Link::Tight) if is_random_capitals(value) => true,
        (Holds::Key | Holds::Authorization, _) => {
            // Short hex is nearly always an id or a shortened hash.
            value.len() >= if HEX.covers(value) { 20 } else { 16 } && is_generated(value) || is_chosen()
        }
    }
}

/// A made-up value such as `test-k3y-12345` scores as barely random, so a stock word raises the bar.
fn is_generated(value: &[u8]) -> bool {
    is_odder_than(if has_stock_word(value) { 55 } else { 42 }, value)
}

/// As Erlang makes its cookies. With no digits and no humps, fewer pairs are odd than in other random values.
fn is_random_capitals(value: &[u8]) -> bool {
    value.len() >= 20
        && value.iter().all(u8::is_ascii_uppercase)
        && could_be_random(value)
        && !has_stock_word(value)
}

/// Mixed only in the way that code is: `utf8Decoder`, `cfg.b64Value`, `&Sha256`.
fn is_identifier(value: &[u8], may_be_code: bool) -> bool {
    let is_expression = !is_random(value) && value.iter().any(|byte| b"_.([:".contains(byte));
    is_expression
        || may_be_code
            && !is_random(value)
            && !value.last().is_some_and(|&last| last.is_ascii_digit() || last == b'!')
}
