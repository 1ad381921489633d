//! A length of time, as people write it.

use std::time::Duration;

/// Parses a length of time with its unit, such as `30d`, in any letter case.
pub fn parse_age(text: &str) -> Result<Duration, &'static str> {
    // `1M` is a month and `1m` a minute; no other unit has two meanings.
    let age = humantime::parse_duration(text).or_else(|_| humantime::parse_duration(&text.to_lowercase()));
    age.map_err(|_| "expected an age with its unit, such as 30d or 12h")
}
