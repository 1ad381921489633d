//! Secrets that are recognised by their format. Examples are generated from each row of `token_formats`.

use std::collections::BTreeSet;

use super::{Random, assert_clean, assert_found_in, values};
use crate::alphabet::{ALNUM, UPPER, URL_SAFE};
use crate::token_formats::{PREFIXED_TOKENS, Part, SHAPES, WEBHOOKS};
use crate::triggers::MIN_TOKEN_LENGTH;
use crate::{Secret, find, redact, redact_json};

const TRIES: usize = 100;

fn assert_nearly_always(kind: &str, mut text_and_offset: impl FnMut() -> (String, usize)) {
    let found = (0..TRIES).filter(|_| {
        let (text, lead) = text_and_offset();
        matches!(&find(text.as_bytes())[..], [secret] if secret.kind == kind && secret.range == (lead..text.len()))
    });
    let found = found.count();
    assert!(
        found >= TRIES - 2,
        "only {found} of {TRIES} generated `{kind}` tokens were found. Does another format match them too, or do \
         they start with a word of fewer than {MIN_TOKEN_LENGTH} characters?"
    );
}

#[test]
fn every_prefix_is_found_at_its_shortest_and_longest() {
    let mut random = Random(1);
    for (formats, scheme) in [(PREFIXED_TOKENS, ""), (WEBHOOKS, "https://")] {
        for format in formats {
            for prefix in format.prefixes {
                assert_nearly_always(format.kind, || {
                    let length =
                        [*format.length.start(), (format.length.start() + 200).min(*format.length.end())]
                            [random.below(2)];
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
fn a_value_with_tokens_of_two_services_has_no_hosts() {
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
fn no_two_formats_share_a_prefix() {
    let mut seen = BTreeSet::new();
    for prefix in PREFIXED_TOKENS.iter().flat_map(|format| format.prefixes) {
        assert!(seen.insert(prefix), "two formats have the prefix `{prefix}`");
    }
}

#[test]
fn the_longest_prefix_names_a_token() {
    // This has the length of an Airtable token too, whose prefix is `pat`.
    let token = format!("pat-na1-{}", Random(6).text(ALNUM, 74));
    assert_eq!(redact(&token).unwrap().kinds, ["hubspot-token"]);
}

#[test]
fn json_keys_that_redact_to_the_same_text_are_numbered() {
    let mut random = Random(7);
    let mut json: serde_json::Value =
        (0..3).map(|_| (format!("ghp_{}", random.text(ALNUM, 36)), 1)).collect();
    redact_json(&mut json);
    let marker = "[REDACTED by ccaudit: github-token]";
    let keys: Vec<_> = json.as_object().unwrap().keys().cloned().collect();
    assert_eq!(keys, [marker.to_owned(), format!("{marker} 2"), format!("{marker} 3")]);
}

/// The list is the paragraph of the manual that holds nothing but kinds. `UPDATE_DOCS=1` rewrites it.
#[test]
fn the_manual_lists_every_format() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/secrets.md");
    let manual = std::fs::read_to_string(path).unwrap();
    assert_eq!(values(&manual), [""; 0]);

    let prefixed = PREFIXED_TOKENS.iter().chain(WEBHOOKS).map(|format| format.kind);
    let kinds: BTreeSet<_> = prefixed.chain(SHAPES.iter().map(|shape| shape.kind)).collect();
    let list = manual
        .split("\n\n")
        .find(|paragraph| {
            paragraph.contains("`jwt`") && paragraph.split_whitespace().all(|word| word.starts_with('`'))
        })
        .expect("docs/secrets.md has a paragraph that lists the token formats");
    let listed: BTreeSet<_> = list.split('`').skip(1).step_by(2).collect();
    if listed != kinds && std::env::var_os("UPDATE_DOCS").is_some() {
        let quoted: Vec<_> = kinds.iter().map(|kind| format!("`{kind}`")).collect();
        let lines: Vec<_> = quoted.chunks(5).map(|line| line.join(", ")).collect();
        std::fs::write(path, manual.replace(list.trim_end(), &(lines.join(",\n") + "."))).unwrap();
    } else {
        assert_eq!(listed, kinds, "docs/secrets.md is out of date: run this test with UPDATE_DOCS=1");
    }
}
