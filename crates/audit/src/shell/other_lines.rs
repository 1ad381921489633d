//! Classifies the lines of output that are not part of a finding.
//!
//! A baseline records these lines, so that a different kind of failure shows as a new line. Adding a passing test must
//! not, so lines about passing tests are left out.

const FAILURE_WORDS: &[&str] = &["error", "fail", "fatal", "issue", "offense", "problem", "violation"];
const PASS_MARKS: &[&str] = &["ok", "pass", "passed", "✓", "✔", "√"];

/// Whether a line cannot be the sign of a failure: decoration, or `ok 3 - parses dates`.
pub(super) fn is_harmless(line: &str) -> bool {
    let is_pass_mark = |word: &str| {
        let word = word.trim_matches(['[', ']', ':', '.']);
        PASS_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(word))
    };
    let (first, last) = (line.split_whitespace().next(), line.split_whitespace().next_back());
    // A test's name may hold any word, but in `PASS: 3 FAIL: 1` the fault counts.
    let starts_as_pass =
        first.is_some_and(is_pass_mark) && stated_failure_count(line).is_none_or(|count| count == 0);
    let ends_as_pass = last.is_some_and(is_pass_mark) && failure_count(line) == 0 && !is_negated(line);
    (is_decoration(line) || starts_as_pass || ends_as_pass) && !ccaudit_diagnostics::looks_like_crash(line)
}

/// A rule, a test runner's row of dots, or a line of a code frame such as `12 | code`.
fn is_decoration(line: &str) -> bool {
    let line = line.trim();
    let is_progress = line.contains('.') && line.chars().all(|character| ".EFSsx*".contains(character));
    let gutter = line.split_once(['|', '│']).map(|(gutter, _)| gutter.trim_matches(['>', ' ']));
    let is_code_frame =
        gutter.is_some_and(|gutter| gutter.parse::<usize>().is_ok()) && failure_count(line) == 0;
    !line.contains(char::is_alphanumeric) || is_progress || is_code_frame
}

/// How many failures a line reports. Masking hides its numbers, but `2 failed` is worse than `1 failed`.
pub(super) fn failure_count(line: &str) -> usize {
    stated_failure_count(line).unwrap_or_else(|| usize::from(words(line).any(is_failure_word)))
}

/// The sum of the counts in `1 failed`, `2 checks failed`, `Failures: 3` and `errors=4`.
fn stated_failure_count(line: &str) -> Option<usize> {
    let mut counts = Vec::new();
    for clause in line.split([',', ';', '(', ')', '|']) {
        let words: Vec<&str> = words(clause).collect();
        let number_at = |index: usize| words.get(index)?.parse::<usize>().ok();
        for (index, word) in words.iter().enumerate().filter(|(_, word)| is_failure_word(word)) {
            let after = || number_at(index + 1).filter(|_| word.ends_with([':', '=']));
            // In `12:30:45 ERROR` and `case 7 failed`, the number is no count.
            let before = |distance: usize| {
                let at = index.checked_sub(distance)?;
                let leads = at == 0 || ["found", "with", "and"].contains(&&*words[at - 1].to_lowercase());
                number_at(at).filter(|_| leads || word.ends_with('s'))
            };
            counts.extend(after().or_else(|| before(1)).or_else(|| before(2)));
        }
    }
    counts.into_iter().reduce(usize::saturating_add)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace().flat_map(|word| word.split_inclusive('=')).map(|word| word.trim_end_matches('.'))
}

fn is_failure_word(word: &str) -> bool {
    let word = word.trim_start_matches(|character: char| !character.is_alphanumeric()).to_lowercase();
    FAILURE_WORDS.iter().any(|start| word.starts_with(start))
}

fn is_negated(line: &str) -> bool {
    words(line).any(|word| {
        ["not", "no", "never", "cannot"].contains(&&*word.to_lowercase()) || word.ends_with("n't")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_in_a_line_are_counted() {
        for (line, faults) in [
            ("> demo@1.0.0 lint", 0),
            ("Found 2 problems.", 2),
            ("12 passed, 3 failed", 3),
            ("12 passed, 0 failed", 0),
            ("2 checks failed", 2),
            ("Tests run: 9, Failures: 1, Errors: 2", 3),
            ("FAILED (failures=4)", 4),
            ("case 7 failed", 1),
            ("12:30:45 ERROR cannot connect", 1),
        ] {
            assert_eq!(failure_count(line), faults, "{line}");
        }
    }

    #[test]
    fn only_decoration_and_passing_tests_are_harmless() {
        for line in [
            "-----",
            "..F.",
            " 12 | x = 1",
            "    ^^^",
            "ok 3 - reports an error",
            "[PASS] login",
            "login ... ok",
            "✓ adds",
        ] {
            assert!(is_harmless(line), "{line}");
        }
        for line in ["not ok 3", "PASS: 3 FAIL: 1", "1 failed, 2 passed", "login did not pass", "Killed"] {
            assert!(!is_harmless(line), "{line}");
        }
    }
}
