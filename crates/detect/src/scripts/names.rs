//! Draws conclusions from a script's name. A name only ranks scripts, and suggests that an unknown program is a
//! check.

use crate::hazard::Hazard;

const CHECKING: &[&str] = &[
    "check",
    "checks",
    "lint",
    "spec",
    "test",
    "tests",
    "type",
    "typecheck",
    "types",
    "typing",
    "unit",
    "unittest",
    "validate",
    "verify",
    "vet",
];
const FORMATTING: &[&str] = &["fix", "fmt", "format", "prettier", "style"];
/// Endings that still name the main form of a script, as in `test:ci`.
const PLAIN_ENDINGS: &[&str] = &["check", "ci", "once", "run", "types"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rank {
    /// Such as `test` or `format:check`.
    Main,
    /// Such as `test:unit`.
    Part,
    /// Such as `test:watch` or `test:coverage`.
    Variant,
    Unrelated,
}

fn words(name: &str) -> Vec<String> {
    name.split(|character: char| !character.is_alphanumeric()).map(str::to_lowercase).collect()
}

pub(crate) fn rank(name: &str) -> Rank {
    let words = words(name);
    let is_related = |word: &String| CHECKING.contains(&&**word) || FORMATTING.contains(&&**word);
    let is_variant =
        |word: &String| word.starts_with("cov") || ["all", "report", "ui", "verbose"].contains(&&**word);
    if !words.iter().any(is_related) {
        Rank::Unrelated
    } else if Hazard::of_name(name).is_some() || words.iter().any(is_variant) {
        Rank::Variant
    } else if words[1..].iter().all(|word| PLAIN_ENDINGS.contains(&&**word)) {
        Rank::Main
    } else {
        Rank::Part
    }
}

/// Whether an unknown program at the end of this script can be taken for a check, as in `"test": "node test.js"`.
pub(crate) fn implies_check(name: &str) -> bool {
    let words = words(name);
    let is_slow_or_other = |word: &String| {
        ["bench", "browser", "build", "clean", "e2e", "generate", "live", "prod", "setup", "staging"]
            .contains(&&**word)
    };
    let is_named_check = CHECKING.contains(&&*words[0]) || words.last().is_some_and(|last| last == "check");
    // `types` as often writes declarations as it checks them.
    is_named_check && name != "types" && rank(name) <= Rank::Part && !words.iter().any(is_slow_or_other)
}
