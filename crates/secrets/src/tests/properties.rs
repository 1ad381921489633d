//! Properties that hold for any input.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Random;
use crate::alphabet::{ALNUM, UPPER};
use crate::{MARKER_START, find, is_secret_name, redact};

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "password", "api_key", "token", "Authorization", "Bearer ", "=", ":", ": ", " ", "\n", "\r\n", "\\n", "\\", "\\u", "\\/",
    "\"", "'", "é", "→", "://", "@", "-", ".", "%", "[", "(", ";", " -u ", "ghp_", "sk-", "eyJ", "AKIA", "value:",
    "-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----", "Private-Lines: ", "://hooks.slack.com/services/",
    "|", " │ ", "\t", "  ", ",", "{", "}", "\"name\":\"", "\"value\":\"", "- name: ", "\n  value: ", ":\n  ", "\": [", "\": {",
    "kind: Secret\n", "data:\n  a: ", "\"kty\":", "\x1b[0m", "?sig=", "Cookie: sid=", ":5432:", ":*:", "@tcp", "thin:", " for ",
    "cGFzc3dvcmQ9", "---\n",
];

fn awkward_text() -> impl Strategy<Value = String> {
    let fragment = prop_oneof![
        4 => prop::sample::select(FRAGMENTS).prop_map(str::to_owned),
        1 => (any::<u64>(), 0..80usize).prop_map(|(seed, length)| Random(seed).text(ALNUM, length)),
    ];
    prop::collection::vec(fragment, 0..40).prop_map(|fragments| fragments.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 3000, ..Default::default() })]

    #[test]
    fn secrets_are_ordered_and_never_overlap(text in awkward_text(), damage in any::<[(usize, u8); 3]>()) {
        is_secret_name(&text);
        let mut bytes = text.into_bytes();
        for (at, byte) in damage {
            bytes.insert(at % (bytes.len() + 1), byte);
        }
        let mut end = 0;
        for secret in find(&bytes) {
            prop_assert!(end <= secret.range.start && !secret.range.is_empty() && secret.range.end <= bytes.len());
            end = secret.range.end;
        }
    }

    #[test]
    fn redaction_keeps_the_lines_and_leaves_nothing(text in awkward_text()) {
        if let Some(redacted) = redact(&text) {
            prop_assert_eq!(redacted.text.matches('\n').count(), text.matches('\n').count());
            prop_assert!(redacted.text.contains(MARKER_START));
            prop_assert_eq!(redact(&redacted.text), None);
        }
    }
}

/// Half a megabyte, so that quadratic work would show as a stall.
#[test]
fn a_secret_is_found_behind_any_repetition() {
    let mut random = Random(1);
    let (value, id) = (random.text(ALNUM, 40), random.text(UPPER, 16));
    let found =
        [format!("token={value}"), format!("-eyJ-AKIA{id}"), format!("{value}\n-----END PRIVATE KEY-----")];
    let units = FRAGMENTS.iter().copied().chain([
        "A",
        "a=",
        "token=",
        "://a:",
        "token\n",
        "token | a\n",
        "\"token\":{",
        "name: token\n",
        "A_COOKIE",
        "password\n",
        "password to a:\n",
        "\"A_PASSWORD=a b ",
        "{\"kind\":\"Secret\",",
    ]);
    for unit in units.chain(found.iter().map(String::as_str)) {
        let text = format!("{}\nAKIA{id}", unit.repeat(500_000 / unit.len()));
        assert_eq!(find(text.as_bytes()).last().map(|secret| secret.range.end), Some(text.len()), "{unit}");
    }
}
