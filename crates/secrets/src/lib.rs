//! Finds and redacts credentials.
//!
//! `triggers` reads every byte once and reports the few places that could hold a secret. `scan` hands each place to
//! a matcher: `token` and `private_key` know a secret by its format, and `assignment`, `login`, `record`, `table`
//! and others know it by its context. New token formats go in `token_formats`.
//!
//! This code runs in hooks that last about a millisecond, so every table is built at compile time and the work is
//! linear in the input.

mod alphabet;
mod assignment;
mod bare_value;
mod base64_text;
mod bytes;
mod colour;
mod counts;
mod credential;
mod fields;
mod http;
mod json;
mod json_copy;
mod kubernetes;
mod lines;
mod login;
mod name;
mod passphrase;
mod placeholder;
mod private_key;
mod randomness;
mod record;
mod redact;
mod scan;
mod table;
mod token;
mod token_formats;
mod triggers;
mod value;
mod words;

#[cfg(test)]
mod tests;

use std::ops::Range;

pub use bare_value::{SecretCommand, has_bare_value, redact_bare_values};
pub use counts::SecretCounts;
pub use json::redact_json;
pub use json_copy::{RedactedJson, redacted_copy};
pub use name::is_secret_name;
pub use redact::{MARKER_START, Redacted, redact, redact_in_place};
pub use scan::find;

/// A credential that was found in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// A kebab-case id, such as `github-token`.
    pub kind: &'static str,
    /// Where the value is, without its name or quotes. The range is on character boundaries if the text is UTF-8.
    pub range: Range<usize>,
    /// Domain suffixes of the token's own service; empty if unknown.
    pub hosts: &'static [&'static str],
}

impl Secret {
    fn without_hosts(kind: &'static str, range: Range<usize>) -> Self {
        Self { kind, range, hosts: &[] }
    }
}
