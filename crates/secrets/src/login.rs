//! The password in `user:password`: in a URL, in a command's options, or encoded for HTTP's Basic scheme.

use crate::Secret;
use crate::alphabet::{Alphabet, DIGITS, DOTTED, head, strip_any};
use crate::placeholder::{has_stock_word, is_placeholder, is_reference};
use crate::randomness::{is_mixed, is_random};

const USER: &Alphabet = &DOTTED.with(b"%+~$@{}");
/// Wider than URLs allow, since people paste passwords into them unescaped.
const PASSWORD: &Alphabet = &DOTTED.with(b"%+~$!*&=^(){}:;,#?/|");
const MAX_COMMAND: usize = 200;
const MAX_USER: usize = 128;
const MAX_PASSWORD: usize = 2048;

/// The password of the URL whose authority begins at `start`.
pub(crate) fn in_url(text: &[u8], start: usize) -> Option<Secret> {
    let (user, from) = user_at(text, start)?;
    let mut end = from + password_length(&text[from..]);
    if text.get(end) != Some(&b'@') {
        return None;
    }
    // The host follows the last `@`.
    let rest = &text[end + 1..];
    let more = password_length(head(rest, 40));
    if rest.get(more) == Some(&b'@') && !rest[..more].iter().any(|byte| b"/,:".contains(byte)) {
        end += 1 + more;
    }
    let password = &text[from..end];
    let after_digits = DIGITS.skip(password);
    let is_port =
        after_digits.len() < password.len() && matches!(after_digits.first(), Some(b'/' | b'?' | b','));
    let is_path = password.contains(&b'/') && !is_random(password);
    (!is_port && !is_path && is_real_password(user, password))
        .then(|| Secret::without_hosts("url-password", from..end))
}

/// A password that a short option gives, where `letter` is the offset past the option's dash.
pub(crate) fn in_flag(text: &[u8], letter: usize) -> Option<Secret> {
    let (start, programs): (usize, &[&str]) = match text[letter..] {
        [b'u' | b'U', b' ', ..] => return after_user_flag(text, letter + 2),
        [b'p', b' ', ..] => (letter + 2, &["sshpass", "mongo", " login "]),
        [b'p', ..] => (letter + 1, &["mysql", "mariadb", "sshpass"]),
        [b'P', b' ', ..] => (letter + 2, &["sqlcmd"]),
        [b'a', b' ', ..] => (letter + 2, &["redis-cli", "valkey-cli"]),
        _ => return None,
    };
    let command =
        text[letter.saturating_sub(MAX_COMMAND)..letter].rsplit(|byte| b"\n;|&".contains(byte)).next()?;
    programs
        .iter()
        .find(|program| command.windows(program.len()).any(|window| window == program.as_bytes()))?;
    let start = start + usize::from(strip_any(&text[start..], &["'", "\""]).is_some());
    let range = start..start + password_length(&text[start..]);
    let password = &text[range.clone()];
    ((is_random(password) || is_mixed(password)) && is_real_password(b"", password))
        .then(|| Secret::without_hosts("password", range))
}

/// The password in curl's `-u user:password`, whose argument begins at `start`.
fn after_user_flag(text: &[u8], start: usize) -> Option<Secret> {
    let start = start + usize::from(strip_any(&text[start..], &["'", "\""]).is_some());
    let (user, from) = user_at(text, start)?;
    let range = from..from + password_length(&text[from..]);
    let password = &text[range.clone()];
    // Other programs take `-u user:group` or a URL.
    let is_password = !password.starts_with(b"/") && (is_random(password) || is_mixed(password));
    (is_password && is_real_password(user, password)).then(|| Secret::without_hosts("password", range))
}

/// Whether base64 of `user:password` holds a real credential; `None` if it is no such thing.
pub(crate) fn is_real_basic(encoded: &[u8]) -> Option<bool> {
    let decoded =
        decode_base64(encoded).filter(|bytes| bytes.iter().all(|byte| (b' '..=b'~').contains(byte)))?;
    let colon = decoded.iter().position(|&byte| byte == b':')?;
    let (user, password) = (&decoded[..colon], &decoded[colon + 1..]);
    // Some services take their key as the user name.
    Some(is_real_password(user, password) || user.len() >= 20 && is_random(user))
}

/// The user name at `start`, and the offset past its colon.
fn user_at(text: &[u8], start: usize) -> Option<(&[u8], usize)> {
    let end = start + USER.leading(head(&text[start..], MAX_USER));
    (text.get(end) == Some(&b':')).then(|| (&text[start..end], end + 1))
}

/// Stops at another URL, so that a list of them is read once.
fn password_length(text: &[u8]) -> usize {
    let text = head(text, MAX_PASSWORD);
    (0..text.len())
        .find(|&at| !PASSWORD.has(text[at]) || text[at..].starts_with(b"://"))
        .unwrap_or(text.len())
}

/// The position alone says "password", so even a weak one counts unless it reads as made up.
fn is_real_password(user: &[u8], password: &[u8]) -> bool {
    if password.len() < 6 || password == user || is_reference(password) || is_placeholder(password) {
        return false;
    }
    let is_more_than_a_word =
        password.len() >= 12 || password.iter().any(u8::is_ascii_digit) || is_mixed(password);
    password.len() >= 12 && is_random(password) || is_more_than_a_word && !has_stock_word(password)
}

fn decode_base64(encoded: &[u8]) -> Option<Vec<u8>> {
    let (mut decoded, mut bits, mut count) = (Vec::new(), 0u32, 0);
    for &byte in encoded.iter().take_while(|&&byte| byte != b'=') {
        let digit = match byte {
            b'A'..=b'Z' => byte - b'A',
            b'a'..=b'z' => byte - b'a' + 26,
            b'0'..=b'9' => byte - b'0' + 52,
            b'+' => 62,
            b'/' => 63,
            _ => return None,
        };
        (bits, count) = (bits << 6 | u32::from(digit), count + 6);
        if count >= 8 {
            count -= 8;
            decoded.push((bits >> count) as u8);
        }
    }
    Some(decoded)
}
