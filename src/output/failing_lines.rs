//! Picks the lines that describe a failure from a shell check's output, for places that have no room for all of it.

use ccaudit_audit::Outcome;

use super::findings;
use super::text::printable;

const MAX_LINES: usize = 10;
const FAILURE_WORDS: [&str; 17] = [
    "fail", "fails", "failed", "failing", "failure", "failures", "error", "errors", "err", "fatal", "panic",
    "panicked", "✗", "✘", "✖", "×", "❌",
];
const PASS_WORDS: [&str; 6] = ["ok", "pass", "passed", "✓", "✔", "✅"];

/// The check's findings or, if it has none, the output lines that mention a failure.
pub(crate) fn select(outcome: &Outcome) -> Vec<String> {
    let Outcome::Fail(verdict) = outcome else { return Vec::new() };
    if !verdict.is_from_shell() && verdict.findings.iter().all(|finding| finding.tool.is_none()) {
        return Vec::new();
    }
    if !verdict.findings.is_empty() {
        return findings::listed(verdict).take(MAX_LINES).map(without_repeated_path).collect();
    }
    let lines = verdict.output().or(verdict.reason()).unwrap_or_default().lines();
    lines.filter(|line| mentions_failure(line)).take(MAX_LINES).map(|line| printable(line.trim())).collect()
}

/// pytest's name for a test starts with its file, as in `a.py:3: a.py::test_b`. On a narrow screen the second copy
/// would push the test's own name out of sight.
fn without_repeated_path(line: String) -> String {
    let Some((file, _)) = line.split_once(':') else { return line };
    line.replacen(&format!(": {file}::"), ": ", 1)
}

fn mentions_failure(line: &str) -> bool {
    let lower = line.to_lowercase();
    let is_separator = |character: char| character.is_whitespace() || ":,;!()[]".contains(character);
    let words: Vec<&str> = lower
        .split(is_separator)
        .map(|word| word.trim_matches('.'))
        .filter(|part| !part.is_empty())
        .collect();
    match words[..] {
        ["not", "ok", ..] => return true,
        [first, ..] if FAILURE_WORDS.contains(&first) => return words.get(1) != Some(&"0"),
        // A passing test may have any word in its name.
        [first, .., last] if PASS_WORDS.contains(&first) || PASS_WORDS.contains(&last) => return false,
        _ => {}
    }
    words.iter().enumerate().any(|(index, word)| {
        let is_none = index > 0 && ["0", "no"].contains(&words[index - 1]);
        !is_none && (FAILURE_WORDS.contains(word) || word.ends_with("error") || word.ends_with("exception"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tests_file_is_named_once() {
        let shortened = |line: &str| without_repeated_path(line.to_owned());
        assert_eq!(shortened("t/a.py:3: t/a.py::test_b failed"), "t/a.py:3: test_b failed");
        assert_eq!(shortened("lib.py:3: t/a.py::test_b failed"), "lib.py:3: t/a.py::test_b failed");
    }

    #[test]
    fn a_line_tells_of_failure_by_its_words() {
        for line in [
            "not ok 21 - totals",
            "case 21 ... FAILED",
            "[FAIL] it should pass",
            "  ✗ rounds cents",
            "a.c:3: error: no such type",
            "AssertionError: 3 != 4",
        ] {
            assert!(mentions_failure(line), "{line}");
        }
        for line in [
            "ok 3 - reports an error",
            "a failed login ... ok",
            "0 errors",
            "Failures: 0",
            "src/error.rs",
            "",
        ] {
            assert!(!mentions_failure(line), "{line}");
        }
    }
}
