//! Finds the password in `user:password`: in a URL or a database address, in `.pgpass`, in a command's options, or
//! encoded for HTTP's Basic scheme.

use crate::alphabet::{Alphabet, DIGITS, DOTTED, GRAPHIC};
use crate::bytes::{contains, head, strip_any, tail};
use crate::placeholder::{has_sample_word, is_placeholder, is_reference};
use crate::randomness::{has_three_classes, is_random};
use crate::{Secret, base64_text};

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

/// The password in Oracle's `thin:user/password@host` or Go's `user:password@tcp(host)`, where `at` is past the
/// `thin:` or the `@tcp`.
pub(crate) fn in_data_source(text: &[u8], at: usize) -> Option<Secret> {
    let (login, start, separator) = if let Some(before) = text[..at].strip_suffix(b"@tcp") {
        let login = tail(before, PASSWORD.suffix_length(tail(before, MAX_USER)));
        (login, before.len() - login.len(), b':')
    } else {
        let length = PASSWORD.prefix_length(head(&text[at..], MAX_USER));
        if text.get(at + length) != Some(&b'@') {
            return None;
        }
        (&text[at..at + length], at, b'/')
    };
    let user = login.iter().position(|&byte| byte == separator)?;
    let password = &login[user + 1..];
    (!password.starts_with(b"//") && is_real_password(&login[..user], password))
        .then(|| Secret::without_hosts("url-password", start + user + 1..start + login.len()))
}

/// The last field of `host:port:database:user:password`, where `at` is in or just past the port.
pub(crate) fn in_pgpass(text: &[u8], at: usize) -> Option<Secret> {
    if !matches!(DIGITS.skip(head(&text[at..], 3)), [b':', b'*' | b'A'..=b'z', ..]) && text[at - 1] != b':' {
        return None;
    }
    let start = at - GRAPHIC.suffix_length(tail(&text[..at], MAX_USER));
    let end = at + GRAPHIC.prefix_length(head(&text[at..], MAX_COMMAND));
    let mut fields = text[start..end].splitn(5, |&byte| byte == b':');
    let [host, port, database, user, password] = std::array::from_fn(|_| fields.next().unwrap_or_default());
    let is_name = |field: &[u8]| {
        field == b"*" || field.first().is_some_and(u8::is_ascii_alphabetic) && USER.matches_all(field)
    };
    let has_bare_colon = password.windows(2).any(|pair| pair[1] == b':' && pair[0] != b'\\');
    let is_entry = (host == b"*" || !host.is_empty() && DOTTED.matches_all(host))
        && (port == b"*" || port.len() >= 4 && DIGITS.matches_all(port))
        && is_name(database)
        && is_name(user)
        && !has_bare_colon
        && matches!(text.get(end), None | Some(b'\r' | b'\n'));
    // The output of `grep -n` has a file name and a line number in the same places, so ask for more evidence.
    let is_likely = matches!(port, b"*" | [b'5' | b'6', b'4', b'3', _])
        || is_random(password)
        || has_three_classes(password);
    (is_entry && is_likely && is_real_password(user, password))
        .then(|| Secret::without_hosts("password", end - password.len()..end))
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
    if !programs.iter().any(|program| contains(command, program)) {
        return None;
    }
    let start = start + usize::from(strip_any(&text[start..], &["'", "\""]).is_some());
    let range = start..start + password_length(&text[start..]);
    let password = &text[range.clone()];
    ((is_random(password) || has_three_classes(password)) && is_real_password(b"", password))
        .then(|| Secret::without_hosts("password", range))
}

/// The password in curl's `-u user:password`, whose argument begins at `start`.
fn after_user_flag(text: &[u8], start: usize) -> Option<Secret> {
    let start = start + usize::from(strip_any(&text[start..], &["'", "\""]).is_some());
    let (user, from) = user_at(text, start)?;
    let range = from..from + password_length(&text[from..]);
    let password = &text[range.clone()];
    // Other programs take `-u user:group` or a URL.
    let is_password = !password.starts_with(b"/") && (is_random(password) || has_three_classes(password));
    (is_password && is_real_password(user, password)).then(|| Secret::without_hosts("password", range))
}

/// Whether base64 of `user:password` holds a real credential. `None` if it decodes to something else.
pub(crate) fn is_real_basic(encoded: &[u8]) -> Option<bool> {
    let decoded =
        base64_text::decode(encoded).filter(|bytes| bytes.iter().all(|byte| (b' '..=b'~').contains(byte)))?;
    let colon = decoded.iter().position(|&byte| byte == b':')?;
    let (user, password) = (&decoded[..colon], &decoded[colon + 1..]);
    // Some services take their key as the user name.
    Some(is_real_password(user, password) || user.len() >= 20 && is_random(user))
}

/// The user name at `start`, and the offset past its colon.
fn user_at(text: &[u8], start: usize) -> Option<(&[u8], usize)> {
    let end = start + USER.prefix_length(head(&text[start..], MAX_USER));
    (text.get(end) == Some(&b':')).then(|| (&text[start..end], end + 1))
}

/// Stops at another URL, so that a list of them is read once.
fn password_length(text: &[u8]) -> usize {
    let text = head(text, MAX_PASSWORD);
    (0..text.len())
        .find(|&at| !PASSWORD.has(text[at]) || text[at..].starts_with(b"://"))
        .unwrap_or(text.len())
}

/// The position already shows that this is a password, so even a weak one counts unless it looks made up.
fn is_real_password(user: &[u8], password: &[u8]) -> bool {
    if password.len() < 6 || password == user || is_reference(password) || is_placeholder(password) {
        return false;
    }
    let is_more_than_a_word =
        password.len() >= 12 || password.iter().any(u8::is_ascii_digit) || has_three_classes(password);
    password.len() >= 12 && is_random(password) || is_more_than_a_word && !has_sample_word(password)
}
