//! Private keys, in each of the ways that they get printed.

use super::{Random, assert_clean};
use crate::alphabet::ALNUM;
use crate::redact;

fn body() -> Vec<String> {
    let mut random = Random(1);
    [64, 64, 64, 64, 24].map(|length| random.text(&ALNUM.with(b"+/"), length)).into()
}

fn key(label: &str, headers: &[&str]) -> Vec<String> {
    let headers = headers.iter().map(|header| header.to_string());
    [format!("-----BEGIN {label}-----")]
        .into_iter()
        .chain(headers)
        .chain(body())
        .chain([format!("-----END {label}-----")])
        .collect()
}

#[track_caller]
fn assert_hidden(key: &str) {
    let text = format!("before\n{key}\nafter\n");
    let redacted = redact(&text).unwrap_or_else(|| panic!("missed: {text}"));
    assert_eq!(redacted.kinds, ["private-key"], "{text}");
    assert!(
        redacted.text.starts_with("before\n") && redacted.text.ends_with("\nafter\n"),
        "{}",
        redacted.text
    );
    assert_eq!(redacted.text.lines().count(), text.lines().count());
    assert!(body().iter().all(|line| !redacted.text.contains(&line[12..20])), "{}", redacted.text);
}

#[test]
fn a_key_is_hidden_however_it_is_printed() {
    for lines in [
        key("PRIVATE KEY", &[]),
        key("OPENSSH PRIVATE KEY", &[]),
        key("RSA PRIVATE KEY", &["Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,0A1B", ""]),
        key("PGP PRIVATE KEY BLOCK", &["Version: 2", ""]),
    ] {
        for separator in ["\n", "\r\n", "\\n", "\\\\n", " ", "", "\\n\" +\n    \""] {
            assert_hidden(&lines.join(separator));
        }
        assert_hidden(&format!("{{\"private_key\": \"{}\\n\"}}", lines.join("\\n").replace('/', "\\/")));
        for prefix in ["", "+", "     #\t", "#→", "deploy/keys/server.pem-#-"] {
            let lines: Vec<_> = lines
                .iter()
                .enumerate()
                .map(|(at, line)| prefix.replace('#', &at.to_string()) + line)
                .collect();
            assert_hidden(&lines.join("\n"));
            assert_hidden(&lines[..lines.len() - 1].join("\n"));
            assert_hidden(&lines[..lines.len() - 4].join("\n"));
            assert_hidden(&lines[lines.len() - 4..].join("\n"));
        }
    }
}

#[test]
fn a_putty_file_keeps_its_public_half() {
    assert_hidden(&format!("Private-Lines: 5\n{}\nPrivate-MAC: 00", body().join("\n")));
    assert_clean(&["Public-Lines: 5\n§"], &body().join("\n"));
}

#[test]
fn pem_lines_without_a_private_key_are_clean() {
    let templates = [
        "if text.starts_with(\"-----BEGIN §-----\") {\n    parse(text)\n}",
        "-----BEGIN §-----\n...\n-----END §-----",
        "\"-----BEGIN §-----\\n\" + theBodyOfTheKeyAsReadFromTheConfigurationFile + \"\\n-----END §-----\"",
    ];
    assert_clean(&templates, "RSA PRIVATE KEY");
    assert_clean(&["§"], &key("PUBLIC KEY", &[]).join("\n"));
    assert_clean(&["§"], &key("CERTIFICATE", &[]).join("\n"));
}
