//! Finds and redacts credentials. Every table is built at compile time and the work is linear in the input,
//! because this runs inside a hook that lives for a millisecond.

mod alphabet;
mod assignment;
mod bare;
mod colour;
mod credential;
mod cues;
mod encoded;
mod fields;
mod json;
mod kubernetes;
mod lines;
mod login;
mod name;
mod passphrase;
mod placeholder;
mod private_key;
mod providers;
mod randomness;
mod record;
mod redact;
mod scan;
mod table;
mod tally;
mod token;
mod value;
mod web;

#[cfg(test)]
mod tests;

use std::ops::Range;

pub use bare::{SecretCommand, has_bare_value, redact_bare_values};
pub use json::{RedactedJson, redact_json, redacted_copy};
pub use name::is_secret_name;
pub use redact::{MARKER_START, Redacted, redact, redact_in_place};
pub use scan::find;
pub use tally::SecretCounts;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    /// A kebab-case id, such as `github-token`.
    pub kind: &'static str,
    /// The value alone, on character boundaries if the text is UTF-8.
    pub range: Range<usize>,
    /// Domain suffixes of the token's own service; empty if unknown.
    pub hosts: &'static [&'static str],
}

impl Secret {
    fn without_hosts(kind: &'static str, range: Range<usize>) -> Self {
        Self { kind, range, hosts: &[] }
    }
}
