//! Values that are secrets because of the name that they are given.

use crate::Secret;
use crate::alphabet::{ANY_BASE64, Alphabet, DOTTED, HEX, WORD, head, tail};
use crate::login::is_real_basic;
use crate::name::{self, Holds, is_in};
use crate::placeholder::{has_stock_word, is_location, is_pattern, is_placeholder, is_public, is_reference};
use crate::randomness::{is_mixed, is_odder_than, is_random};
use crate::value::{self, Link, Quote};

const MAX_NAME: usize = 64;
/// How much of a value is judged.
const SAMPLE: usize = 72;
const SHORTEST: usize = 8;

const SCHEMES: &[&str] = &["bearer", "basic", "token", "bot", "apikey"];
/// What generated keys are made of, when people did not ask for symbols.
const KEY: &Alphabet = &ANY_BASE64.with(b".~:%");

/// The secret given to the name that ends at `name_end`.
pub(crate) fn after_name(text: &[u8], name_end: usize) -> Option<Secret> {
    let (link, rest) = value::after_link(&text[name_end..])?;
    let (quote, rest) = value::after_quote(rest);
    let (quote, link, rest) =
        after_scheme(rest).map_or((quote, link, rest), |rest| (Quote::None, Link::Tight, rest));
    let sample = &rest[..value::length(head(rest, SAMPLE), quote, link)?];
    if sample.len() < SHORTEST || !is_mixed(sample) && !is_random(sample) {
        return None;
    }

    let before = &text[..name_end];
    let name = tail(before, DOTTED.trailing(tail(before, MAX_NAME)));
    let is_in_path = match (&before[..name_end - name.len()], &text[name_end..]) {
        ([.., b'/'], _) => link != Link::Tight,
        // A type, as in `"AWS::IAM::AccessKey":`, or a field of an ARN.
        ([.., b':', b':'], [b'"', ..]) | ([.., b':'], [b':', b'0'..=b'z', ..]) => true,
        _ => false,
    };
    let is_next_name =
        quote != Quote::None && link != Link::Tight && rest[sample.len()..].starts_with(b"\":");
    let holds = name::classify(name).filter(|_| !is_in_path && !is_next_name)?;
    if !is_credential(sample, holds, link, quote) {
        return None;
    }

    let start = text.len() - rest.len();
    let length =
        if sample.len() < SAMPLE - 2 { sample.len() } else { whole_length(rest, quote, sample.len()) };
    let kind = match holds {
        Holds::Password => "password",
        Holds::Authorization => "authorization",
        Holds::Key | Holds::Unsure => "secret",
    };
    Some(Secret::without_hosts(kind, start..start + length))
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

fn is_credential(value: &[u8], holds: Holds, link: Link, quote: Quote) -> bool {
    if is_placeholder(value) || is_public(value) || is_pattern(value) || is_location(value) {
        return false;
    }
    // Single quotes expand nothing in a shell, so there a random value may well start with `$`.
    if is_reference(value) && (quote != Quote::Plain(b'\'') || !is_odder_than(60, value)) {
        return false;
    }
    if holds == Holds::Authorization
        && let Some(is_real) = is_real_basic(value)
    {
        return is_real || value.len() == SAMPLE;
    }
    let may_be_code = quote == Quote::None && link != Link::Tight;
    match (holds, link) {
        (Holds::Password, Link::Loose) => {
            value.len() >= 12 && KEY.covers(value) && is_random(value) && !has_stock_word(head(value, 4))
        }
        (Holds::Unsure, Link::Loose) => false,
        (Holds::Unsure, _) | (_, Link::Loose) => {
            value.len() >= 20 && KEY.covers(value) && is_generated(value)
        }
        (Holds::Password, _) if value.len() >= 12 && is_generated(value) => true,
        (Holds::Password, _) => {
            !has_stock_word(value) && is_mixed(value) && !is_identifier(value, may_be_code)
        }
        (Holds::Key | Holds::Authorization, _) => {
            // Short hex is nearly always an id or a shortened hash.
            value.len() >= if HEX.covers(value) { 20 } else { 16 } && is_generated(value)
        }
    }
}

/// A made-up value such as `test-k3y-12345` scores as barely random, so a stock word raises the bar.
fn is_generated(value: &[u8]) -> bool {
    is_odder_than(if has_stock_word(value) { 55 } else { 42 }, value)
}

/// Mixed only in the way that code is: `utf8Decoder`, `cfg.b64Value`, `&Sha256`.
fn is_identifier(value: &[u8], may_be_code: bool) -> bool {
    let is_expression = !is_random(value) && value.iter().any(|byte| b"_.([:".contains(byte));
    is_expression
        || may_be_code
            && !is_random(value)
            && !value.last().is_some_and(|&last| last.is_ascii_digit() || last == b'!')
}
