//! Finds values that are assigned to a secret's name, such as `DB_PASSWORD=…`.

use crate::alphabet::{Alphabet, BASE64, BLANK, DOTTED, GRAPHIC, HEX, PATH, WORD};
use crate::bytes::{contains, head, strip_any, tail};
use crate::name::{ACCESS_WORDS, Name, NameKind, is_value_field};
use crate::randomness::{has_rare_pairs, has_three_classes, is_random, is_strong_password};
use crate::value::{self, Operator, Quote};
use crate::words::{ends_with_ignoring_case, is_one_of};
use crate::{Secret, base64_text, credential, lines, passphrase};

const MAX_NAME: usize = 64;
const MAX_SENTENCE: usize = 160;
const MAX_NETRC_ENTRY: usize = 256;
/// Names, numbers and the arithmetic between them.
const OPERAND: &Alphabet = &DOTTED.with(b"$#!~+*/%");
const TAG_NAME: &Alphabet = &WORD.with(b":");

/// The secret that is assigned to the name that ends at `name_end`.
pub(crate) fn after_name(text: &[u8], name_end: usize) -> Option<Secret> {
    let (before, name) = text[..name_end].split_at(name_start(&text[..name_end]));
    if name == b"Secret"
        && let Some((operator, rest)) = text[name_end..].strip_prefix(b" ID").and_then(value::after_operator)
    {
        return credential::value_at(text, text.len() - rest.len(), operator, || Name::of(b"SecretID"));
    }
    let (operator, rest) = value::after_operator(&text[name_end..])?;
    let is_in_path = match (before, &text[name_end..]) {
        // The path of a parameter, followed by its value: `"/app/token", "…"`.
        ([.., b'/'], [b'"', b',', ..]) => {
            name.iter().any(u8::is_ascii_lowercase) && !ends_with_ignoring_case(name, "password")
        }
        ([.., b'/'], _) => operator != Operator::Tight,
        // A type, as in `"AWS::IAM::AccessKey":`, or a field of an ARN.
        ([.., b':', b':'], [b'"', ..]) | ([.., b':'], [b':', b'0'..=b'z', ..]) => true,
        _ => false,
    };
    if is_in_path || is_compared_with_code(before, name, &text[name_end..]) {
        return None;
    }
    let start = text.len() - rest.len();
    if name == b"key"
        && let Some(secret) = ceph_key(text, start)
    {
        return Some(secret);
    }
    // The quotes may hold the name too, as in systemd's `Environment="NAME=four words with spaces"`.
    if let (Operator::Tight, [.., quote @ (b'"' | b'\'')]) = (operator, before)
        && let Some(length) = passphrase::spaced_length(rest, Quote::Plain(*quote))
        && Name::of(name).is_some_and(|name| credential::is_secret_value(&rest[..length], name))
    {
        return Some(Secret::without_hosts("password", start..start + length));
    }
    // A space is an assignment in three places: after a long option, in SQL's `PASSWORD 'value'`, and in `.netrc`.
    let is_assignment = || {
        name.starts_with(b"--")
            || name == b"PASSWORD" && text[name_end..].starts_with(b" '")
            || name == b"password"
                && contains(tail(before, MAX_NAME), "login ")
                && contains(tail(before, MAX_NETRC_ENTRY), "machine ")
    };
    let operator =
        if operator == Operator::Implicit && is_assignment() { Operator::Spaced } else { operator };
    credential::value_at(text, start, operator, || {
        let is_in_connection_string = before.ends_with(b";") && is_one_of(name, &["pwd"]);
        if is_in_connection_string {
            Some(Name::KNOWN_SECRET)
        } else if strip_any(&text[name_end..], &["\":", "\\\":"]).is_some() {
            Name::in_listing(name)
        } else {
            Name::of(name)
        }
    })
}

/// Whether the name is compared with an unquoted expression, as in `e.token===10?(a||b):c`. Minified code has no
/// spaces to end such an expression, and it mixes characters as a password does.
fn is_compared_with_code(before: &[u8], name: &[u8], after: &[u8]) -> bool {
    let is_tag = || before[..before.len() - TAG_NAME.suffix_length(tail(before, MAX_NAME))].ends_with(b"<");
    // In an env file, `NAME==…` gives a value that starts with `=`.
    let is_setting = || {
        !name.iter().any(u8::is_ascii_lowercase)
            || matches!(before, [] | [.., b'\n']) && !name.contains(&b'.')
    };
    let compared = match BLANK.skip(after) {
        [b'=', b'=', b'=', compared @ ..] => compared,
        [b'=', b'=', compared @ ..] if !(after.starts_with(b"=") && is_setting()) => compared,
        [b'>', b'=', compared @ ..] | [b'>', compared @ ..] if !is_tag() => compared,
        _ => return false,
    };
    let compared = head(BLANK.skip(compared), MAX_NAME);
    let (operand, rest) = compared.split_at(OPERAND.prefix_length(compared));
    // A shell or a query string needs no quotes around a key.
    let may_be_key = operand.len() >= 16 && is_random(operand);
    !may_be_key && rest.first().is_some_and(|next| b"?:&|,;()[]{}".contains(next))
}

/// Ceph calls its secret just `key`. It is 28 bytes in base64, of which the first two give its type, 1.
fn ceph_key(text: &[u8], start: usize) -> Option<Secret> {
    const LENGTH: usize = 40;
    let (_, rest) = value::after_quote(&text[start..]);
    if !rest.starts_with(b"AQ") || BASE64.prefix_length(head(rest, LENGTH + 1)) != LENGTH {
        return None;
    }
    let (start, value) = (text.len() - rest.len(), &rest[..LENGTH]);
    let has_form = base64_text::decode(value).is_some_and(|key| key.len() == 28 && key[1] == 0);
    (has_form && !credential::is_harmless(value))
        .then(|| Secret::without_hosts("secret", start..start + LENGTH))
}

/// Where the name that ends `text` begins. `key` and `token` take their meaning from the word before them.
fn name_start(text: &[u8]) -> usize {
    let start = text.len() - DOTTED.suffix_length(tail(text, MAX_NAME));
    let qualifiers = match &text[start..] {
        name if is_one_of(name, &["key"]) => ACCESS_WORDS,
        name if is_one_of(name, &["token"]) => {
            &["csrf", "xsrf", "page", "next", "continuation", "pagination"]
        }
        name if is_one_of(name, &["phrase"]) => &["pass", "seed", "recovery"],
        _ => return start,
    };
    let Some(before) = text[..start].strip_suffix(b" ") else { return start };
    let word = tail(before, WORD.suffix_length(tail(before, MAX_NAME)));
    if is_one_of(word, qualifiers) { before.len() - word.len() } else { start }
}

/// The password that a sentence such as `The password for root is:` announces: at the end of its line, alone on a
/// later one, or after a label such as `New value:` on the next.
pub(crate) fn after_sentence(text: &[u8], name_end: usize) -> Option<Secret> {
    if !ends_with_ignoring_case(&text[..name_end], "password") {
        return None;
    }
    let sentence = strip_any(&text[name_end..], &[" for ", " is ", " of ", " to "])?;
    let mut lines = head(sentence, MAX_SENTENCE).split(|&byte| byte == b'\n');
    let line = lines.next()?;
    let colon_in = |line: &[u8]| {
        (0..line.len()).rfind(|&at| line[at] == b':' && line.get(at + 1).is_none_or(u8::is_ascii_whitespace))
    };
    let colon = colon_in(line).or_else(|| {
        let next = lines.next()?;
        colon_in(next).filter(|&at| is_value_field(&next[..at])).map(|at| line.len() + 1 + at)
    })?;
    let start = text.len() - sentence[colon + 1..].trim_ascii_start().len();
    let value = last_word(text, start)?;
    let is_generated = has_three_classes(value) && (has_rare_pairs(50, value) || is_strong_password(value));
    // Hex is usually a hash. It counts only on a line of its own, after a sentence that mentions no hash.
    let is_hex_password = || {
        let sentence = text[name_end.saturating_sub(MAX_NAME)..start].to_ascii_lowercase();
        HEX.matches_all(value)
            && text[..start].ends_with(b"\n")
            && !["hash", "digest", "sha", "md5"].iter().any(|word| contains(&sentence, word))
    };
    ((is_generated || is_hex_password()) && credential::is_secret_value(value, Name::KNOWN_SECRET))
        .then(|| Secret::without_hosts("password", start..start + value.len()))
}

/// A password alone on the line below its name, as `redis-cli` and `etcdctl` print a key and its value to a pipe.
pub(crate) fn below_name(text: &[u8], name_end: usize) -> Option<Secret> {
    let start = text.len() - strip_any(&text[name_end..], &["\n", "\r\n"])?.len();
    let value = last_word(text, start)?;
    let name = &text[lines::start_of(&text[..name_end], MAX_NAME)?..name_end];
    // In a list of files, the next line is another name.
    let is_generated = is_strong_password(value)
        || BASE64.matches_all(value) && has_three_classes(value) && has_rare_pairs(50, value);
    let name = Name::of(name).filter(|parsed| parsed.kind == NameKind::Password && PATH.matches_all(name))?;
    (is_generated && credential::is_secret_value(value, name))
        .then(|| Secret::without_hosts("password", start..start + value.len()))
}

/// The word at `start`, if it ends its line and is as long as a generated password.
fn last_word(text: &[u8], start: usize) -> Option<&[u8]> {
    let (word, rest) = text[start..].split_at(GRAPHIC.prefix_length(head(&text[start..], MAX_NAME)));
    (word.len() >= 12 && matches!(rest, [] | [b'\r' | b'\n', ..])).then_some(word)
}

/// The new value in a Terraform plan's `"old" -> "new"`.
pub(crate) fn after_arrow(text: &[u8], old: &Secret) -> Option<Secret> {
    let new = text[old.range.end..].strip_prefix(b"\" -> ")?;
    let secret =
        credential::value_at(text, text.len() - new.len(), Operator::Spaced, || Some(Name::KNOWN_SECRET))?;
    Some(Secret { kind: old.kind, ..secret })
}

/// The password after `IDENTIFIED BY `, which ends at `start`.
pub(crate) fn in_sql(text: &[u8], start: usize) -> Option<Secret> {
    let is_clause = ends_with_ignoring_case(&text[..start], "identified by ")
        && matches!(text.get(start), Some(b'\'' | b'"'));
    credential::value_at(text, start, Operator::Spaced, || is_clause.then_some(Name::KNOWN_SECRET))
}
