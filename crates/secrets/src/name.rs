//! What the name of a variable or key says about its value.

use crate::alphabet::{DIGITS, tail};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holds {
    /// Something that a person may have chosen.
    Password,
    /// A generated key or token.
    Key,
    /// An HTTP credential: `Authorization`, or `auth` as Docker and npm store it.
    Authorization,
    /// Possibly a credential, as in `TOKEN_ALICE`: the value has to prove it.
    Unsure,
}

/// Endings, so that `PGPASSWORD` and `authtoken` count.
const PASSWORD_ENDINGS: &[&str] =
    &["password", "passwd", "passphrase", "sshpass", "dbpass", "storepass", "requirepass"];
#[rustfmt::skip]
const KEY_ENDINGS: &[&str] = &[
    "secret", "token", "apikey", "accesskey", "secretkey", "privatekey", "authkey", "credential",
    "credentials",
];

/// Words that may follow without changing what is held.
#[rustfmt::skip]
const NEUTRAL_SUFFIXES: &[&str] = &[
    "base", "data", "value", "string", "str", "raw", "b64", "base64", "hex", "json", "prod", "production",
    "staging", "dev", "test", "live", "old", "new",
];

/// After the credential's word, these make the name one about a credential.
#[rustfmt::skip]
const ABOUT_SUFFIXES: &[&str] = &[
    "id", "ids", "url", "uri", "file", "path", "dir", "name", "type", "hash", "digest", "sha", "sha1",
    "sha256", "md5", "checksum", "fingerprint", "arn", "ref", "sock", "endpoint", "address", "regex", "re",
    "pattern", "chars", "alphabet", "format", "prefix", "version", "salt", "nonce", "iv", "pub", "public",
    "commit", "oid", "ciphertext", "verifier",
];

/// Anywhere before it, these do.
#[rustfmt::skip]
const ABOUT_PREFIXES: &[&str] = &[
    "is", "has", "use", "no", "skip", "show", "allow", "require", "enable", "disable", "hashed", "encrypted",
    "example", "sample", "dummy", "fake", "mock",
];

/// Just before `key` or `token`, these name one that opens nothing.
#[rustfmt::skip]
const HARMLESS_KINDS: &[&str] = &[
    "cache", "primary", "foreign", "unique", "sort", "partition", "range", "hash", "index", "row", "map",
    "dict", "lookup", "group", "object", "s3", "bucket", "file", "item", "entry", "node", "parent",
    "idempotency", "routing", "dedup", "lock", "state", "config", "meta", "project", "issue", "translation",
    "query", "site", "host", "gpg", "pgp", "registry", "hot", "short", "websocket", "next", "prev",
    "previous", "last", "first", "current", "start", "end", "page", "pagination", "continuation", "starting",
    "change", "update", "sync", "cancel", "cancellation", "max", "eos", "bos", "pad", "unk", "sep", "mask",
    "the", "by", "for",
];

/// Whether a variable or key of this name holds a credential.
pub fn is_secret_name(name: &str) -> bool {
    classify(name.as_bytes()).is_some_and(|holds| holds != Holds::Unsure)
}

pub(crate) fn classify(name: &[u8]) -> Option<Holds> {
    let words = words(name);
    let (index, holds) =
        (0..words.len()).rev().find_map(|index| Some((index, held_by(&words[..=index])?)))?;
    let (before, after) = (&words[..index], &words[index + 1..]);
    let is_public = holds != Holds::Password
        && !ends_with(words[index], "secret")
        && before.iter().any(|word| is_in(word, &["public", "pub", "publishable"]));
    if is_public || before.iter().any(|word| is_in(word, ABOUT_PREFIXES)) {
        return None;
    }
    if after.iter().all(|word| is_in(word, NEUTRAL_SUFFIXES) || word.iter().all(u8::is_ascii_digit)) {
        return Some(holds);
    }
    let last_segment = name.rsplit(|&byte| byte == b'.').next().unwrap_or(name);
    let is_file_or_field = last_segment.len() < name.len() && classify(last_segment).is_none();
    (!is_file_or_field && !after.iter().any(|word| is_in(word, ABOUT_SUFFIXES))).then_some(Holds::Unsure)
}

/// What the last of `words` names, given those before it.
fn held_by(words: &[&[u8]]) -> Option<Holds> {
    let (word, before) = words.split_last()?;
    let word = &word[..word.len() - DIGITS.trailing(word)];
    let qualifier = before.last();
    let is_harmless = || qualifier.is_some_and(|qualifier| is_in(qualifier, HARMLESS_KINDS));
    if PASSWORD_ENDINGS.iter().any(|ending| ends_with(word, ending)) {
        Some(Holds::Password)
    } else if is_in(word, &["pass", "pwd"]) {
        let is_other = qualifier.is_none_or(|word| {
            is_in(word, &["old", "render", "first", "second", "single", "multi", "proxy"])
        });
        Some(if is_other { Holds::Unsure } else { Holds::Password })
    } else if is_in(word, &["key"]) {
        (qualifier.is_some() && !is_harmless()).then_some(Holds::Key)
    } else if is_in(word, &["token"]) {
        (!is_harmless()).then_some(Holds::Key)
    } else if KEY_ENDINGS.iter().any(|ending| ends_with(word, ending)) {
        // `GOOGLE_APPLICATION_CREDENTIALS` is a path.
        Some(if qualifier.is_some_and(|word| is_in(word, &["application"])) && ends_with(word, "s") {
            Holds::Unsure
        } else {
            Holds::Key
        })
    } else {
        is_in(word, &["auth", "authorization", "bearer"]).then_some(Holds::Authorization)
    }
}

/// Splits at punctuation and at the humps of `camelCase` and `APIKey`.
fn words(name: &[u8]) -> Vec<&[u8]> {
    let mut words = Vec::new();
    for part in name.split(|byte| !byte.is_ascii_alphanumeric()).filter(|part| !part.is_empty()) {
        let mut start = 0;
        for at in (1..part.len()).filter(|&at| part[at].is_ascii_uppercase()) {
            if part[at - 1].is_ascii_lowercase() || part.get(at + 1).is_some_and(u8::is_ascii_lowercase) {
                words.push(&part[start..at]);
                start = at;
            }
        }
        words.push(&part[start..]);
    }
    words
}

pub(crate) fn is_in(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|entry| word.eq_ignore_ascii_case(entry.as_bytes()))
}

fn ends_with(word: &[u8], ending: &str) -> bool {
    tail(word, ending.len()).eq_ignore_ascii_case(ending.as_bytes())
}
