//! Checks the name of a turn's file where another file stores it. A damaged name could lead out of `turns/`, or to
//! a file that can never be written, which would make every later checkpoint fail.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// Twice the length of a real name, and within what any file system allows.
const MAX_BYTES: usize = 64;

pub(crate) fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    checked(String::deserialize(deserializer)?)
}

pub(crate) fn read_optional<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Option::deserialize(deserializer)?.map(checked).transpose()
}

fn checked<E: Error>(name: String) -> Result<String, E> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    if is_plain && (1..=MAX_BYTES).contains(&name.len()) {
        Ok(name)
    } else {
        Err(E::custom("not a turn's name"))
    }
}
