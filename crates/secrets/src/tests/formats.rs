use std::collections::BTreeSet;

use super::{Random, assert_clean, assert_found_in, values};
use crate::alphabet::{ALNUM, UPPER, URL_SAFE};
use crate::providers::{Part, SHAPES, TOKENS, WEBHOOKS};
use crate::{Secret, find, redact};

const TRIES: usize = 100;

fn assert_nearly_always(kind: &str, mut text_and_lead: impl FnMut() -> (String, usize)) {
    let found = (0..TRIES).filter(|_| {
        let (text, lead) = text_and_lead();
        matches!(&find(text.as_bytes())[..], [secret] if secret.kind == kind && secret.range == (lead..text.len()))
    });
    assert!(found.count() >= TRIES - 2, "{kind}");
}

#[test]
fn every_prefix_is_found_at_its_shortest_and_longest() {
    let mut random = Random(1);
    for (formats, scheme) in [(TOKENS, ""), (WEBHOOKS, "https://")] {
        for format in formats {
            for prefix in format.prefixes {
                assert_nearly_always(format.kind, || {
                    let length = [*format.length.start(), 200.min(*format.length.end())][random.below(2)];
                    // A `+`, `/` or `=` this early would cut the word short; real tokens open without one.
                    let opening =
                        if format.alphabet.has(b'+') { random.text(ALNUM, 16) } else { String::new() };
                    let body = random.text(format.alphabet, length - 1 - opening.len());
                    let lead = if scheme.is_empty() { 0 } else { scheme.len() + prefix.len() };
                    (format!("{scheme}{prefix}{opening}{body}7"), lead)
                });
            }
        }
    }
}

#[test]
fn every_shape_is_found() {
    let mut random = Random(2);
    for shape in SHAPES {
        assert_nearly_always(shape.kind, || {
            let parts = shape.parts.iter().map(|part| match part {
                Part::Text(text) => text.to_string(),
                Part::Run(alphabet, lengths) => random.text(alphabet, *lengths.start()),
            });
            (parts.collect(), 0)
        });
    }
}

#[test]
fn a_token_is_found_whatever_surrounds_it() {
    let mut random = Random(3);
    let templates = [
        "§",
        "é§é",
        "Use §.",
        "-§",
        "+§",
        "\"a\\n§\\n\"",
        "\\u003d§",
        "?t%3D§&b",
        "\x1b[01;31m§\x1b[m",
        "\x1b[K§",
        "https://§@github.com/a",
        "https://x-access-token:§@github.com/a",
        "GITHUB_TOKEN=§",
        "Authorization: token §",
    ];
    let token = format!("ghp_{}", random.text(ALNUM, 36));
    assert_found_in(&templates, &token);
    assert_found_in(&["backup_§.txt"], &token);
    let parts = [20, 900, 43].map(|length| random.text(URL_SAFE, length));
    assert_found_in(&templates, &format!("eyJ{}", parts.join(".")));
    assert_eq!(values(&format!("{token}-{token}")), [&token, &token]);
}

#[test]
fn the_format_names_a_secret_and_its_service() {
    let text = format!("TOKEN=npm_{}\n", Random(4).text(ALNUM, 36));
    let expected = Secret { kind: "npm-token", range: 6..46, hosts: &["npmjs.org", "npmjs.com"] };
    assert_eq!(find(text.as_bytes()), [expected]);
    let redacted = redact(&text).unwrap();
    assert_eq!(redacted.text, "TOKEN=[REDACTED by ccaudit: npm-token]\n");
    assert_eq!(redacted.kinds, ["npm-token"]);
}

#[test]
fn two_services_in_one_value_vouch_for_neither() {
    let mut random = Random(5);
    let text = format!("TOKEN=ghp_{}:AKIA{}", random.text(ALNUM, 36), random.text(UPPER, 16));
    assert!(matches!(&find(text.as_bytes())[..], [secret] if secret.hosts.is_empty()));
}

#[test]
fn placeholders_and_identifiers_are_no_tokens() {
    assert_clean(&["ghp_§", "sk-ant-api03-§", "hf_§"], &"x".repeat(36));
    assert_clean(&["AKIA§"], "IOSFODNN7EXAMPLE");
    assert_clean(&["ghp_§"], "0123456789abcdefghijklmnopqrstuvwxyz");
    assert_clean(&["sk-ant-§", "glpat-§", "xoxb-§"], "put-the-value-from-the-settings-page-here");
    assert_clean(&["hf_§", "npm_§"], "loadPretrainedModelFromTheLocalDirectory");
}

#[test]
fn the_manual_lists_every_format() {
    let manual =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/secrets.md")).unwrap();
    let section = manual.split("\n## ").find(|section| section.starts_with("Token formats")).unwrap();
    let listed: BTreeSet<_> = section.split("\n\n").nth(1).unwrap().split('`').skip(1).step_by(2).collect();
    let kinds =
        TOKENS.iter().chain(WEBHOOKS).map(|format| format.kind).chain(SHAPES.iter().map(|shape| shape.kind));
    assert_eq!(listed, kinds.collect());
    assert_eq!(values(&manual), [""; 0]);
}
