//! Recognises values that stand where a secret would but are not secret: placeholders, hashes, references and the
//! like.

use crate::alphabet::{ALNUM, HEX, WORD};
use crate::bytes::{contains, head, strip_any};

/// Parts of placeholders. Each is too long to appear in a real token by chance.
const PLACEHOLDER_WORDS: &[&str] = &[
    "example",
    "sample",
    "placeholder",
    "redacted",
    "changeme",
    "dummy",
    "your",
    "xxxxx",
    "****",
    "...",
    "123e4567-e89b",
    "550e8400-e29b",
];

/// Words from which people make up passwords for documentation and tests.
const SAMPLE_WORDS: &[&str] = &[
    "pass", "p@ss", "p%40ss", "pwd", "secret", "token", "test", "fake", "mock", "demo", "change", "default",
    "foo", "user", "admin", "postgres", "mysql", "guest", "local", "abc123", "12345", "qwerty", "invalid",
    "wrong",
];

/// The sample words that nobody puts into a real password.
const TEST_WORDS: &[&str] =
    &["test", "fake", "mock", "demo", "change", "foo", "abc123", "123!", "1234", "invalid", "wrong"];

/// How ciphertexts start in sops, ejson, Jasypt, Spring, dotenvx, Ansible, Vault's transit engine, AWS KMS, Pulumi
/// and OpenSSL.
#[rustfmt::skip]
const CIPHERTEXT_PREFIXES: &[&str] = &[
    "ENC[", "EJ[", "ENC(", "{cipher}", "encrypted:", "$ANSIBLE_VAULT", "vault:v", "AQICAH", "AQIDAH", "AQECAH", "AAABA",
    "U2FsdGVkX1",
];

const DIGEST_PREFIXES: &[&str] = &[
    "sha1-",
    "sha1:",
    "sha256-",
    "sha256:",
    "sha384-",
    "sha512-",
    "sha512:",
    "md5:",
    "pbkdf2",
    "scrypt:",
    "{SSHA",
    "{SHA",
    "SHA256:",
    "SCRAM-SHA-",
    "{bcrypt}",
    "argon2",
    "bcrypt",
];

/// How publishable keys start, and public keys in OpenSSH, age, DER and base64-encoded PEM.
#[rustfmt::skip]
const PUBLIC_PREFIXES: &[&str] = &[
    "pk_live_", "pk_test_", "pk.", "phc_", "sb_publishable_", "AAAAB3Nza", "AAAAC3Nza", "AAAAE2Vj", "age1",
    "MIIBIjAN", "MIICIjAN", "MIGfMA0G", "MFkwEwYH", "MCowBQYD", "LS0tLS1CRUdJTiBQVUJM",
    "LS0tLS1CRUdJTiBDRVJU",
];

pub(crate) fn is_placeholder(value: &[u8]) -> bool {
    is_repetitive(value) || has_any(value, PLACEHOLDER_WORDS)
}

pub(crate) fn has_sample_word(value: &[u8]) -> bool {
    has_any(value, SAMPLE_WORDS)
}

pub(crate) fn has_test_word(value: &[u8]) -> bool {
    has_any(value, TEST_WORDS)
}

pub(crate) fn is_encrypted(value: &[u8]) -> bool {
    // A sealed secret begins with the length of an RSA block, which is 512 bytes.
    let is_sealed = value.len() >= 64 && matches!(value, [b'A', b'g', b'A'..=b'D', ..]);
    is_sealed || strip_any(value, CIPHERTEXT_PREFIXES).is_some()
}

/// Whether the value is a variable, a template or a format string.
pub(crate) fn is_reference(value: &[u8]) -> bool {
    match value {
        [b'$', name @ ..] if WORD.matches_all(name) => true,
        [b'<', .., b'>'] | [b'{', .., b'}'] | [b'[', .., b']'] | [b'%', .., b'%'] => true,
        [b'$' | b'%', b'(', ..] | [b'$' | b'{' | b'#', b'{', ..] => true,
        _ => {
            contains(value, "${") && value.contains(&b'}') || contains(value, "{}") || contains(value, "%s:")
        }
    }
}

/// Whether the value is a regular expression, such as a lexer's pattern for a token.
pub(crate) fn is_pattern(value: &[u8]) -> bool {
    value.contains(&b'[')
        && ["(?:", "a-z", "A-Z", "0-9", "\\w", "\\d", "\\s"].iter().any(|class| contains(value, class))
}

/// Whether the value looks random but gives no access: a hash, a version, a date, an address or a public key.
pub(crate) fn is_public(value: &[u8]) -> bool {
    let is_crypt_hash =
        matches!(value, [b'$', rest @ ..] if ALNUM.skip(rest).starts_with(b"$") && rest.len() > 30);
    let is_account_address =
        matches!(value, [b'0', b'x', digits @ ..] if digits.len() <= 40 && HEX.matches_all(digits));
    let is_version =
        matches!(value, [b'0'..=b'9', b':', b'0'..=b'9', b'.', ..] | [b'0'..=b'9', b'.', b'0'..=b'9', ..]);
    let is_mysql_hash = matches!(value, [b'*', digits @ ..] if digits.len() == 40 && HEX.matches_all(digits));
    let is_postgres_hash =
        value.strip_prefix(b"md5").is_some_and(|digits| digits.len() == 32 && HEX.matches_all(digits));
    let is_date =
        matches!(value, [b'1' | b'2', b'0' | b'9', _, _, b'-', b'0' | b'1', _, b'-', b'0'..=b'3', ..]);
    is_crypt_hash
        || is_mysql_hash
        || is_postgres_hash
        || is_date
        || is_version
        || is_account_address
        || strip_any(value, DIGEST_PREFIXES).or(strip_any(value, PUBLIC_PREFIXES)).is_some()
}

/// Whether the value is a file or an address, and so only says where a secret is kept.
pub(crate) fn is_location(value: &[u8]) -> bool {
    let is_email = value.contains(&b'@')
        && [".com", ".org", ".net", ".io"].iter().any(|ending| value.ends_with(ending.as_bytes()));
    is_email
        || contains(value, "://")
        || strip_any(
            value,
            &[
                "./",
                "../",
                "~/",
                "/tmp/",
                "/var/",
                "/run/",
                "/etc/",
                "/home/",
                "arn:",
                "projects/",
                "/subscriptions/",
                "@Microsoft.KeyVault",
            ],
        )
        .is_some()
        || [".pem", ".key", ".json", ".txt", ".p12"].iter().any(|ending| value.ends_with(ending.as_bytes()))
}

pub(crate) fn is_uuid(value: &[u8]) -> bool {
    matches!(value.get(36), None | Some(b':'))
        && head(value, 36)
            .split(|&byte| byte == b'-')
            .map(|part| HEX.prefix_length(part))
            .eq([8, 4, 4, 4, 12])
}

/// Whether the value has few distinct characters, or is mostly sequences such as `0000` and `abcd`.
fn is_repetitive(value: &[u8]) -> bool {
    let distinct = value.iter().fold(0u128, |seen, byte| seen | 1 << (byte & 127)).count_ones() as usize;
    let predictable = value.windows(2).filter(|pair| pair[1].wrapping_sub(pair[0]) <= 1).count();
    distinct < (value.len() / 2).min(7) || predictable * 3 > value.len() * 2
}

fn has_any(value: &[u8], words: &[&str]) -> bool {
    let lower = value.to_ascii_lowercase();
    words.iter().any(|word| contains(&lower, word))
}
