//! Tools' outputs, given to the hook as text. No command in them is ever run.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ccaudit_testkit::{Run, Sandbox, fakes, fixture};
use serde_json::{Value, json};

use crate::sandbox;

const WORDS: [&str; 13] = [
    "orbit", "velvet", "canyon", "maple", "tiger", "lantern", "copper", "meadow", "falcon", "ginger",
    "harbor", "island", "kettle",
];

/// Generates the random values for the placeholders in `outputs.txt`.
struct Values(u64);

impl Values {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn text(&mut self, alphabet: &str, length: usize) -> String {
        (0..length).map(|_| char::from(alphabet.as_bytes()[self.below(alphabet.len())])).collect()
    }

    fn words(&mut self, count: usize, separator: &str) -> String {
        let first = self.below(WORDS.len());
        Vec::from_iter((0..count).map(|index| WORDS[(first + 5 * index) % WORDS.len()])).join(separator)
    }

    fn pem(&mut self, label: &str) -> String {
        let body: String = (0..8).map(|_| self.make("b6448") + "\n").collect();
        format!("-----BEGIN {label}-----\n{body}-----END {label}-----\n")
    }

    fn make(&mut self, kind: &str) -> String {
        if let Some(inner) = kind.strip_prefix("e:") {
            return STANDARD.encode(self.make(inner));
        }
        if let Some(bytes) = kind.strip_prefix("b64") {
            return STANDARD
                .encode(Vec::from_iter((0..bytes.parse().unwrap()).map(|_: usize| self.below(256) as u8)));
        }
        match kind {
            "uuid" => ["hex8", "hex4", "hex4", "hex4", "hex12"].map(|part| self.make(part)).join("-"),
            "human" => format!("{}{}{}!", self.make("upper1"), self.words(2, "X"), self.make("digits2")),
            "phrase" => self.words(4, "-"),
            "spaced" => self.words(5, " "),
            "mnemonic" => self.words(12, " "),
            "dburl" => format!("postgres://app:{}@db:5432/app", self.make("alnum16")),
            "pem" => self.pem("RSA PRIVATE KEY"),
            "cert" => self.pem("CERTIFICATE"),
            "dockerconfig" => json!({ "auths": { "r.io": { "auth": STANDARD.encode(format!("ci:{}", self.make("alnum20"))) } } }).to_string(),
            _ => {
                let (name, length) = kind.split_at(kind.find(|letter: char| letter.is_ascii_digit()).unwrap());
                self.text(&alphabet(name), length.parse().unwrap())
            }
        }
    }

    /// Fills each placeholder between `open` and `close`. Returns the text and the generated values.
    fn fill(&mut self, template: &str, [open, close]: [char; 2]) -> (String, Vec<String>) {
        let mut parts = template.split(open);
        let (mut text, mut values) = (parts.next().unwrap().to_owned(), Vec::new());
        for (kind, rest) in parts.map(|part| part.split_once(close).unwrap()) {
            let value = self.make(kind);
            text.extend([&value, rest]);
            values.push(value);
        }
        (text, values)
    }
}

fn alphabet(name: &str) -> String {
    let (letters, digits) = ("abcdefghijklmnopqrstuvwxyz", "0123456789");
    match name {
        "letters" => letters.to_owned(),
        "digits" => digits.to_owned(),
        "hex" => [digits, "abcdef"].concat(),
        "lower" => [letters, digits].concat(),
        "upper" => alphabet("lower").to_uppercase(),
        "upperhex" => alphabet("hex").to_uppercase(),
        "alnum" => alphabet("upper") + letters,
        "url" => alphabet("alnum") + "-_",
        "sym" => alphabet("url") + "!#%^&*()=+",
        _ => panic!("no alphabet is called {name}"),
    }
}

/// What the model reads of `output`, or `None` if the hook leaves it alone.
fn screened(sandbox: &Sandbox, command: &str, output: &str) -> Option<String> {
    let mut payload = sandbox.payload(if command == "MCP" { "PostToolUse.mcp" } else { "PostToolUse.Bash" });
    if command == "MCP" {
        payload["tool_response"] = serde_json::from_str(output).unwrap();
    } else {
        payload["tool_input"]["command"] = command.into();
        payload["tool_response"]["stdout"] = output.into();
    }
    let reply = sandbox.hook("--hook-mode", &payload);
    let shown = reply["hookSpecificOutput"].get("updatedToolOutput")?;
    Some(shown["stdout"].as_str().map_or_else(|| shown.to_string(), str::to_owned))
}

#[test]
fn secrets_and_nothing_else_are_redacted_from_tool_output() {
    let (sandbox, mut values, mut faults) = (sandbox(), Values(1), Vec::new());
    let file = std::fs::read_to_string(fixture("outputs.txt")).unwrap().replace('␛', "\x1b");
    let cases: Vec<_> = file.split("\n=== ").skip(1).map(|case| case.split_once('\n').unwrap()).collect();
    assert!(cases.len() > 190);
    for (command, template) in cases {
        let (output, secrets) = values.fill(template, ['«', '»']);
        let (output, others) = values.fill(&format!("{output}\n"), ['‹', '›']);
        let shown = screened(&sandbox, command, &output);
        let is_right = shown.as_ref().map_or(secrets.is_empty(), |shown| {
            let is_shown = |secret: &String| {
                secret.len() >= 8
                    && (shown.contains(&secret[..8]) && !secret.starts_with("LS0t") || shown.contains(secret))
            };
            !secrets.is_empty()
                && !secrets.iter().any(is_shown)
                && others.iter().all(|other| shown.contains(other))
        });
        if !is_right {
            faults.push(format!("{command}\n{}", shown.unwrap_or(output)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_bare_value_is_hidden_only_where_a_command_prints_a_secret() {
    let (sandbox, value) = (sandbox(), fakes::noise(1, 24));
    assert_eq!(
        screened(&sandbox, "op read op://a/b/c", &format!("{value}\n")).unwrap(),
        "[REDACTED by ccaudit: secret]\n"
    );
    for command in ["cat id.txt", "echo $BUILD_ID", "op read op://a/b/c > file; cat id.txt"] {
        assert_eq!(screened(&sandbox, command, &value), None, "{command}");
    }
}

/// The hook's reply to an MCP tool's result, which is given as JSON text.
#[cfg(target_os = "linux")]
fn reply_within_256_megabytes(result: &str) -> Value {
    let payload =
        format!(r#"{{"hook_event_name":"PostToolUse","tool_name":"mcp__a__b","tool_response":{result}}}"#);
    let ran = sandbox().command("bash").args(["-c", "ulimit -v 262144; ccaudit hook"]).feed(payload);
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    serde_json::from_str::<Value>(&ran.stdout).unwrap()["hookSpecificOutput"].take()
}

#[test]
#[cfg(target_os = "linux")]
fn many_small_rows_are_all_kept_and_redacted_within_256_megabytes() {
    let rows = r#"{"a":1},"#.repeat(400_000);
    let result = |value: &str| format!(r#"[{rows}{{"name":"API_KEY","value":"{value}"}}]"#);
    let reply = reply_within_256_megabytes(&result(&fakes::noise(1, 32)));
    assert!(reply["updatedToolOutput"] == result("[REDACTED by ccaudit: secret]"));
}

#[test]
#[cfg(target_os = "linux")]
fn the_longest_output_is_screened_to_its_end_within_256_megabytes() {
    let line = "a b ".repeat(255) + r"ab\n";
    let reply =
        reply_within_256_megabytes(&format!("\"{}{}\"", line.repeat(63 << 10), fakes::github_token(1)));
    let (shown, context) =
        (reply["updatedToolOutput"].as_str().unwrap(), reply["additionalContext"].as_str().unwrap());
    assert!(shown.len() > 7 << 20 && !shown.contains("ghp_"));
    assert!(
        context.contains("1 secret (github-token)") && context.contains("cut off after 8 MiB"),
        "{context}"
    );
}
