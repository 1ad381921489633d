//! What the name of a variable or key says about its value.

use crate::alphabet::{DIGITS, contains, tail};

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
    /// `primaryKey` and `key1`: a row's id as a rule, but Azure's name for a long key.
    LongKey,
    /// `secret_id`: the name of a secret as a rule, but a UUID that logs in to Vault and Consul.
    Uuid,
}

#[derive(Clone, Copy)]
pub(crate) struct Name {
    pub(crate) holds: Holds,
    /// In capitals, as an environment variable is, so its value is a setting and seldom code or a label.
    pub(crate) is_variable: bool,
    /// Most keys and tokens in the form of a UUID are ids, so one counts only under a name that leaves no doubt.
    pub(crate) takes_uuid: bool,
    /// A person may have made its value up from words.
    pub(crate) takes_words: bool,
    /// `key1` or `key2` in a listing, where Azure prints 32 hex digits. In code, those are a test's vector.
    pub(crate) is_listed_key: bool,
}

impl Name {
    /// For a value whose place alone says that it is a secret.
    pub(crate) const CERTAIN: Self = Self {
        holds: Holds::Password,
        is_variable: true,
        takes_uuid: true,
        takes_words: true,
        is_listed_key: false,
    };

    pub(crate) fn of(name: &[u8]) -> Option<Self> {
        let holds = classify(name)?;
        let words = words(name);
        let has = |list: &[&str]| words.iter().any(|word| is_in(word, list));
        let is_variable = !name.iter().any(u8::is_ascii_lowercase);
        let ends_in_secret = words.last().is_some_and(|word| ends_with(word, "secret"));
        let takes_uuid = match holds {
            Holds::Password | Holds::Authorization | Holds::Uuid => true,
            Holds::Key => is_variable || words.len() == 1 || ends_in_secret || has(ACCESS_WORDS),
            Holds::Unsure | Holds::LongKey => false,
        };
        let is_signing_secret =
            ends_in_secret && (is_variable || has(&["jwt", "session", "client", "webhook"]));
        let takes_words = holds == Holds::Password || holds == Holds::Key && is_signing_secret;
        Some(Self { holds, is_variable, takes_uuid, takes_words, is_listed_key: false })
    }

    /// For the name of a JSON field or a table's column, which is never a variable's.
    pub(crate) fn in_listing(name: &[u8]) -> Option<Self> {
        Some(Self { is_listed_key: is_in(name, &["key1", "key2"]), ..Self::of(name)? })
    }
}

/// Beside `key` or `token`, these say that it gives access.
#[rustfmt::skip]
pub(crate) const ACCESS_WORDS: &[&str] = &[
    "api", "apikey", "secret", "access", "auth", "private", "license", "licence", "master", "admin", "root",
    "refresh", "bearer", "server", "service", "service_role", "account", "subscription", "app", "application",
    "deploy", "encryption", "signing", "unseal", "recovery", "integration", "management", "ingest", "write",
];

/// Tokens that only tie a form to its page, or a page of results to the next.
#[rustfmt::skip]
const PLAIN_TOKEN_PARTS: &[&str] = &[
    "csrf", "xsrf", "forgery", "authenticity", "requestverification", "pagetoken", "nexttoken", "skiptoken",
    "deltatoken", "continuation", "pagina", "paging", "cursor_token", "cursortoken", "nextpage", "next_page",
];

/// Endings, so that `PGPASSWORD` and `authtoken` count.
const PASSWORD_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "sshpass",
    "dbpass",
    "storepass",
    "keypass",
    "requirepass",
    "masterauth",
    "bindpw",
    "rootpw",
];
#[rustfmt::skip]
const KEY_ENDINGS: &[&str] = &[
    "secret", "token", "apikey", "accesskey", "secretkey", "privatekey", "authkey", "credential",
    "credentials", "presharedkey", "masterkey", "licensekey", "appkey", "setcookie",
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
    "commit", "oid", "ciphertext", "verifier", "accessor",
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
    "the", "by", "for", "forward", "backward", "resume", "delta", "marker", "scroll", "request", "trace",
    "correlation", "kms",
];

/// Whether a variable or key of this name holds a credential.
pub fn is_secret_name(name: &str) -> bool {
    classify(name.as_bytes())
        .is_some_and(|holds| matches!(holds, Holds::Password | Holds::Key | Holds::Authorization))
}

/// Whether the name is that of a CSRF token or a page token. Laravel's forms call the first `_token`.
pub(crate) fn is_plain_token(name: &[u8]) -> bool {
    let lower = name.to_ascii_lowercase();
    name == b"_token"
        || !contains(&lower, "secret") && PLAIN_TOKEN_PARTS.iter().any(|part| contains(&lower, part))
}

/// Whether the name ends in a word such as `id` or `digest`, and so holds a fact about something.
pub(crate) fn is_descriptive(name: &[u8]) -> bool {
    const FACTS: &[&str] = &["description", "etag", "uid", "uuid", "created", "updated", "image", "status"];
    words(name).last().is_some_and(|word| is_in(word, ABOUT_SUFFIXES) || is_in(word, FACTS))
}

/// Whether a field or a column of this name holds the value that belongs to a name beside it.
pub(crate) fn is_value_field(name: &[u8]) -> bool {
    ends_with(name, "value") || is_in(name, &["val", "computed", "raw", "plaintext", "default", "setting"])
}

fn classify(name: &[u8]) -> Option<Holds> {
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
    if holds == Holds::Key && is_plain_token(name) {
        return None;
    }
    if is_in(words[index], &["secret"]) && matches!(after, [id] if is_in(id, &["id"])) {
        return Some(Holds::Uuid);
    }
    if after.iter().all(|word| is_in(word, NEUTRAL_SUFFIXES) || word.iter().all(u8::is_ascii_digit)) {
        return Some(holds);
    }
    let last_segment = name.rsplit(|&byte| byte == b'.').next().unwrap_or(name);
    let is_file_or_field = last_segment.len() < name.len() && classify(last_segment).is_none();
    let is_long_key = holds == Holds::LongKey;
    (!is_file_or_field && !is_long_key && !after.iter().any(|word| is_in(word, ABOUT_SUFFIXES)))
        .then_some(Holds::Unsure)
}

/// What the last of `words` names, given those before it.
fn held_by(words: &[&[u8]]) -> Option<Holds> {
    let (word, before) = words.split_last()?;
    let is_numbered = DIGITS.trailing(word) > 0;
    let word = &word[..word.len() - DIGITS.trailing(word)];
    let qualifier = before.last();
    let is_harmless = || qualifier.is_some_and(|qualifier| is_in(qualifier, HARMLESS_KINDS));
    if PASSWORD_ENDINGS.iter().any(|ending| ends_with(word, ending))
        || is_in(word, &["psk", "mnemonic"])
        || is_in(word, &["phrase"])
            && qualifier.is_some_and(|word| is_in(word, &["pass", "seed", "recovery"]))
    {
        Some(Holds::Password)
    } else if is_in(word, &["pass", "pwd", "pw"]) {
        let is_other = qualifier.is_none_or(|word| {
            is_in(word, &["old", "render", "first", "second", "single", "multi", "proxy"])
        });
        Some(if is_other { Holds::Unsure } else { Holds::Password })
    } else if is_in(word, &["key"]) {
        if qualifier.map_or(is_numbered, |word| is_in(word, &["primary"])) {
            return Some(Holds::LongKey);
        }
        (qualifier.is_some() && !is_harmless()).then_some(Holds::Key)
    } else if is_in(word, &["keys", "tokens", "secrets", "passwords"]) {
        // A list may as well hold their names or ids.
        let opens_something =
            qualifier.is_some_and(|word| is_in(word, ACCESS_WORDS) || is_in(word, &["function"]));
        (opens_something || is_in(word, &["passwords"])).then_some(Holds::Unsure)
    } else if is_in(word, &["token"]) {
        (!is_harmless()).then_some(Holds::Key)
    } else if is_in(word, &["cookie"]) {
        // A header holds many cookies, which `web` reads one by one.
        let is_variable = word == b"COOKIE" && !qualifier.is_some_and(|word| is_in(word, &["set"]));
        let gives_access = qualifier.is_some_and(|word| is_in(word, &["erlang", "session", "auth", "login"]));
        (is_variable || gives_access).then_some(Holds::Key)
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
pub(crate) fn words(name: &[u8]) -> Vec<&[u8]> {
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

pub(crate) fn ends_with(word: &[u8], ending: &str) -> bool {
    tail(word, ending.len()).eq_ignore_ascii_case(ending.as_bytes())
}
