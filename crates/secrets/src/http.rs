//! Finds secrets that give access over HTTP without a password: the signature of a signed URL, and session cookies.

use crate::Secret;
use crate::alphabet::{ANY_BASE64, Alphabet, DOTTED, URL_SAFE};
use crate::bytes::{contains, head, strip_any, tail};
use crate::name::is_csrf_or_page_token;
use crate::placeholder::is_placeholder;
use crate::randomness::is_random;
use crate::words::{ends_with_ignoring_case, is_one_of};

const VALUE: &Alphabet = &ANY_BASE64.with(b"%~.");
const SAMPLE_LENGTH: usize = 72;
const MIN_LENGTH: usize = 20;
const MAX_NAME: usize = 32;
const MAX_HEADER: usize = 8192;
const SESSION_NAME_PARTS: &[&str] = &["sess", "sid", "auth", "jwt", "login", "remember"];

/// The value of a query's `sig=`, `Signature=` or `code=`, which ends at `start`.
pub(crate) fn signature(text: &[u8], start: usize) -> Option<Secret> {
    let before = &text[..start - 1];
    let (before, name) = before.split_at(before.len() - URL_SAFE.suffix_length(tail(before, MAX_NAME)));
    // JSON may write `&` as `\u0026`, and HTML as `&amp;`.
    let escaped = name.strip_prefix(b"u0026").filter(|_| before.ends_with(b"\\"));
    let is_in_query = escaped.is_some() || matches!(before, [.., b'?' | b'&' | b';']);
    let is_signature =
        is_one_of(escaped.unwrap_or(name), &["sig"]) || ends_with_ignoring_case(name, "signature");
    // A short code is a coupon's or an error's. A long one is an Azure function's key, or completes a login.
    let is_key = escaped.unwrap_or(name) == b"code" && VALUE.prefix_length(head(&text[start..], 40)) == 40;
    if is_in_query && (is_signature || is_key) { random_value(text, start, "url-signature") } else { None }
}

/// Reads the `Cookie` or `Set-Cookie` header whose name ends at `name_end`, and returns where it ends.
pub(crate) fn cookies(text: &[u8], name_end: usize, found: &mut Vec<Secret>) -> usize {
    let Some(rest) = strip_any(&text[name_end..], &[":", "\":", "':"]) else { return name_end };
    let mut start = text.len() - rest.len();
    let header = head(rest, MAX_HEADER).split(|&byte| byte == b'\n').next().unwrap_or_default();
    let end = start + header.len();
    for cookie in header.split(|&byte| byte == b';') {
        if let Some(equals) = cookie.iter().position(|&byte| byte == b'=') {
            let name = tail(&cookie[..equals], DOTTED.suffix_length(&cookie[..equals])).to_ascii_lowercase();
            if SESSION_NAME_PARTS.iter().any(|part| contains(&name, part)) && !is_csrf_or_page_token(&name) {
                found.extend(random_value(text, start + equals + 1, "session-cookie"));
            }
        }
        start += cookie.len() + 1;
    }
    end
}

fn random_value(text: &[u8], start: usize, kind: &'static str) -> Option<Secret> {
    let sample = head(&text[start..], VALUE.prefix_length(head(&text[start..], SAMPLE_LENGTH)));
    (sample.len() >= MIN_LENGTH && is_random(sample) && !is_placeholder(sample))
        .then(|| Secret::without_hosts(kind, start..start + VALUE.prefix_length(&text[start..])))
}
