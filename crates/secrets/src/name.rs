//! Classifies the name of a variable or a key by the kind of secret that it suggests.

use crate::alphabet::DIGITS;
use crate::bytes::contains;
use crate::words::{ends_with_ignoring_case, is_one_of, words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NameKind {
    /// A password, which a person may have chosen.
    Password,
    /// A generated key or token.
    Key,
    /// An HTTP credential: `Authorization`, or `auth` as Docker and npm store it.
    Authorization,
    /// Possibly a credential, as in `TOKEN_ALICE`. The value must look clearly random to count.
    Ambiguous,
    /// `primaryKey` and `key1`: usually a row's id, but also Azure's names for a long key.
    LongKey,
    /// `secret_id`: usually the name of a secret, but in Vault and Consul a UUID that logs in.
    Uuid,
}

/// A name that suggests a secret, and the kinds of value that count as one under it.
#[derive(Clone, Copy)]
pub(crate) struct Name {
    pub(crate) kind: NameKind,
    /// The name is in capitals like an environment variable, so its value is a setting and seldom code or a label.
    pub(crate) is_upper_case: bool,
    /// Whether a UUID counts as a secret. Most UUIDs are ids, so only an unambiguous name allows one.
    pub(crate) allows_uuid: bool,
    /// Whether a value made of words counts as a secret.
    pub(crate) allows_passphrase: bool,
    /// The name is `key1` or `key2` in a listing, where Azure prints 32 hex digits. In code, these are test
    /// vectors.
    pub(crate) is_azure_key: bool,
}

impl Name {
    /// Stands in for a name where the position of a value already shows that it is a secret.
    pub(crate) const KNOWN_SECRET: Self = Self {
        kind: NameKind::Password,
        is_upper_case: true,
        allows_uuid: true,
        allows_passphrase: true,
        is_azure_key: false,
    };

    /// Classifies a name. `None` if it suggests no secret.
    pub(crate) fn of(name: &[u8]) -> Option<Self> {
        let kind = classify(name)?;
        let words = words(name);
        let has = |list: &[&str]| words.iter().any(|word| is_one_of(word, list));
        let is_upper_case = !name.iter().any(u8::is_ascii_lowercase);
        let ends_in_secret = words.last().is_some_and(|word| ends_with_ignoring_case(word, "secret"));
        let allows_uuid = match kind {
            NameKind::Password | NameKind::Authorization | NameKind::Uuid => true,
            NameKind::Key => is_upper_case || words.len() == 1 || ends_in_secret || has(ACCESS_WORDS),
            NameKind::Ambiguous | NameKind::LongKey => false,
        };
        let is_signing_secret =
            ends_in_secret && (is_upper_case || has(&["jwt", "session", "client", "webhook"]));
        let allows_passphrase = kind == NameKind::Password || kind == NameKind::Key && is_signing_secret;
        Some(Self { kind, is_upper_case, allows_uuid, allows_passphrase, is_azure_key: false })
    }

    /// Classifies the name of a JSON field or of a table's column.
    pub(crate) fn in_listing(name: &[u8]) -> Option<Self> {
        Some(Self { is_azure_key: is_one_of(name, &["key1", "key2"]), ..Self::of(name)? })
    }
}

/// Words that show that a `key` or a `token` gives access to something.
#[rustfmt::skip]
pub(crate) const ACCESS_WORDS: &[&str] = &[
    "api", "apikey", "secret", "access", "auth", "private", "license", "licence", "master", "admin", "root",
    "refresh", "bearer", "server", "service", "service_role", "account", "subscription", "app", "application",
    "deploy", "encryption", "signing", "unseal", "recovery", "integration", "management", "ingest", "write",
];

/// Parts of the names of CSRF tokens and page tokens, which give no access.
#[rustfmt::skip]
const CSRF_AND_PAGE_TOKEN_PARTS: &[&str] = &[
    "csrf", "xsrf", "forgery", "authenticity", "requestverification", "pagetoken", "nexttoken", "skiptoken",
    "deltatoken", "continuation", "pagina", "paging", "cursor_token", "cursortoken", "nextpage", "next_page",
];

/// These are matched at the end of a word, so that `PGPASSWORD` counts.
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

/// Words that may follow the secret's word without changing its meaning, as in `SECRET_KEY_BASE`.
#[rustfmt::skip]
const NEUTRAL_SUFFIXES: &[&str] = &[
    "base", "data", "value", "string", "str", "raw", "b64", "base64", "hex", "json", "prod", "production",
    "staging", "dev", "test", "live", "old", "new",
];

/// After the secret's word, these name a fact about the secret, as in `TOKEN_URL`.
#[rustfmt::skip]
const METADATA_SUFFIXES: &[&str] = &[
    "id", "ids", "url", "uri", "file", "path", "dir", "name", "type", "hash", "digest", "sha", "sha1",
    "sha256", "md5", "checksum", "fingerprint", "arn", "ref", "sock", "endpoint", "address", "regex", "re",
    "pattern", "chars", "alphabet", "format", "prefix", "version", "salt", "nonce", "iv", "pub", "public",
    "commit", "oid", "ciphertext", "verifier", "accessor",
];

/// Anywhere before the secret's word, these show that the value is no secret, as in `has_password`.
#[rustfmt::skip]
const NON_SECRET_PREFIXES: &[&str] = &[
    "is", "has", "use", "no", "skip", "show", "allow", "require", "enable", "disable", "hashed", "encrypted",
    "example", "sample", "dummy", "fake", "mock",
];

/// Directly before `key` or `token`, these show that it gives no access, as in `CACHE_KEY`.
#[rustfmt::skip]
const NON_SECRET_QUALIFIERS: &[&str] = &[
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
        .is_some_and(|kind| matches!(kind, NameKind::Password | NameKind::Key | NameKind::Authorization))
}

/// Whether the name is that of a CSRF token or a page token. Laravel's forms call the first `_token`.
pub(crate) fn is_csrf_or_page_token(name: &[u8]) -> bool {
    let lower = name.to_ascii_lowercase();
    name == b"_token"
        || !contains(&lower, "secret") && CSRF_AND_PAGE_TOKEN_PARTS.iter().any(|part| contains(&lower, part))
}

/// Whether the name ends in a word such as `id` or `digest`, and so holds a fact about something.
pub(crate) fn is_metadata_name(name: &[u8]) -> bool {
    const METADATA_WORDS: &[&str] =
        &["description", "etag", "uid", "uuid", "created", "updated", "image", "status"];
    words(name)
        .last()
        .is_some_and(|word| is_one_of(word, METADATA_SUFFIXES) || is_one_of(word, METADATA_WORDS))
}

/// Whether a field or a column of this name holds the value that belongs to a name beside it.
pub(crate) fn is_value_field(name: &[u8]) -> bool {
    ends_with_ignoring_case(name, "value")
        || is_one_of(name, &["val", "computed", "raw", "plaintext", "default", "setting"])
}

fn classify(name: &[u8]) -> Option<NameKind> {
    let words = words(name);
    let (index, kind) =
        (0..words.len()).rev().find_map(|index| Some((index, kind_of_last_word(&words[..=index])?)))?;
    let (before, after) = (&words[..index], &words[index + 1..]);
    let is_public = kind != NameKind::Password
        && !ends_with_ignoring_case(words[index], "secret")
        && before.iter().any(|word| is_one_of(word, &["public", "pub", "publishable"]));
    if is_public || before.iter().any(|word| is_one_of(word, NON_SECRET_PREFIXES)) {
        return None;
    }
    if kind == NameKind::Key && is_csrf_or_page_token(name) {
        return None;
    }
    if is_one_of(words[index], &["secret"]) && matches!(after, [id] if is_one_of(id, &["id"])) {
        return Some(NameKind::Uuid);
    }
    if after.iter().all(|word| is_one_of(word, NEUTRAL_SUFFIXES) || word.iter().all(u8::is_ascii_digit)) {
        return Some(kind);
    }
    let last_segment = name.rsplit(|&byte| byte == b'.').next().unwrap_or(name);
    let is_file_or_field = last_segment.len() < name.len() && classify(last_segment).is_none();
    let is_long_key = kind == NameKind::LongKey;
    let is_metadata = after.iter().any(|word| is_one_of(word, METADATA_SUFFIXES));
    if is_file_or_field || is_long_key || is_metadata { None } else { Some(NameKind::Ambiguous) }
}

/// The kind of secret that the last of `words` suggests, given the words before it.
fn kind_of_last_word(words: &[&[u8]]) -> Option<NameKind> {
    let (word, before) = words.split_last()?;
    let is_numbered = DIGITS.suffix_length(word) > 0;
    let word = &word[..word.len() - DIGITS.suffix_length(word)];
    let qualifier = before.last();
    let is_harmless = || qualifier.is_some_and(|qualifier| is_one_of(qualifier, NON_SECRET_QUALIFIERS));
    if PASSWORD_ENDINGS.iter().any(|ending| ends_with_ignoring_case(word, ending))
        || is_one_of(word, &["psk", "mnemonic"])
        || is_one_of(word, &["phrase"])
            && qualifier.is_some_and(|word| is_one_of(word, &["pass", "seed", "recovery"]))
    {
        Some(NameKind::Password)
    } else if is_one_of(word, &["pass", "pwd", "pw"]) {
        let is_other = qualifier.is_none_or(|word| {
            is_one_of(word, &["old", "render", "first", "second", "single", "multi", "proxy"])
        });
        Some(if is_other { NameKind::Ambiguous } else { NameKind::Password })
    } else if is_one_of(word, &["key"]) {
        if qualifier.map_or(is_numbered, |word| is_one_of(word, &["primary"])) {
            return Some(NameKind::LongKey);
        }
        (qualifier.is_some() && !is_harmless()).then_some(NameKind::Key)
    } else if is_one_of(word, &["keys", "tokens", "secrets", "passwords"]) {
        // A list may as well hold their names or ids.
        let gives_access =
            qualifier.is_some_and(|word| is_one_of(word, ACCESS_WORDS) || is_one_of(word, &["function"]));
        (gives_access || is_one_of(word, &["passwords"])).then_some(NameKind::Ambiguous)
    } else if is_one_of(word, &["token"]) {
        (!is_harmless()).then_some(NameKind::Key)
    } else if is_one_of(word, &["cookie"]) {
        // A header holds many cookies, which the `http` module reads one by one.
        let is_upper_case = word == b"COOKIE" && !qualifier.is_some_and(|word| is_one_of(word, &["set"]));
        let gives_access =
            qualifier.is_some_and(|word| is_one_of(word, &["erlang", "session", "auth", "login"]));
        (is_upper_case || gives_access).then_some(NameKind::Key)
    } else if KEY_ENDINGS.iter().any(|ending| ends_with_ignoring_case(word, ending)) {
        // `GOOGLE_APPLICATION_CREDENTIALS` is a path.
        Some(
            if qualifier.is_some_and(|word| is_one_of(word, &["application"]))
                && ends_with_ignoring_case(word, "s")
            {
                NameKind::Ambiguous
            } else {
                NameKind::Key
            },
        )
    } else {
        is_one_of(word, &["auth", "authorization", "bearer"]).then_some(NameKind::Authorization)
    }
}
