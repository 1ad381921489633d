//! What gives access over HTTP with no password: the signature of a signed URL, and a session's cookie.

use crate::Secret;
use crate::alphabet::{ANY_BASE64, Alphabet, DOTTED, URL_SAFE, contains, head, strip_any, tail};
use crate::name::{ends_with, is_in, is_plain_token};
use crate::placeholder::is_placeholder;
use crate::randomness::is_random;

const VALUE: &Alphabet = &ANY_BASE64.with(b"%~.");
const SAMPLE: usize = 72;
const SHORTEST: usize = 20;
const MAX_NAME: usize = 32;
const MAX_HEADER: usize = 8192;
const SESSION_NAME_PARTS: &[&str] = &["sess", "sid", "auth", "jwt", "login", "remember"];

/// The value of a query's `sig=`, `Signature=` or `code=`, which ends at `start`.
pub(crate) fn signature(text: &[u8], start: usize) -> Option<Secret> {
    let before = &text[..start - 1];
    let (before, name) = before.split_at(before.len() - URL_SAFE.trailing(tail(before, MAX_NAME)));
    // JSON may write `&` as `\u0026`, and HTML as `&amp;`.
    let escaped = name.strip_prefix(b"u0026").filter(|_| before.ends_with(b"\\"));
    let is_in_query = escaped.is_some() || matches!(before, [.., b'?' | b'&' | b';']);
    let is_signature = is_in(escaped.unwrap_or(name), &["sig"]) || ends_with(name, "signature");
    // A short code is a coupon's or an error's. A long one is an Azure function's key, or completes a login.
    let is_key = escaped.unwrap_or(name) == b"code" && VALUE.leading(head(&text[start..], 40)) == 40;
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
            let name = tail(&cookie[..equals], DOTTED.trailing(&cookie[..equals])).to_ascii_lowercase();
            if SESSION_NAME_PARTS.iter().any(|part| contains(&name, part)) && !is_plain_token(&name) {
                found.extend(random_value(text, start + equals + 1, "session-cookie"));
            }
        }
        start += cookie.len() + 1;
    }
    end
}

fn random_value(text: &[u8], start: usize, kind: &'static str) -> Option<Secret> {
    let sample = head(&text[start..], VALUE.leading(head(&text[start..], SAMPLE)));
    (sample.len() >= SHORTEST && is_random(sample) && !is_placeholder(sample))
        .then(|| Secret::without_hosts(kind, start..start + VALUE.leading(&text[start..])))
}
