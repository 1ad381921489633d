//! Python's linters, type checkers and test runners.

mod black;
mod diff;
mod flake8;
mod mypy;
mod pylint;
mod pyright;
mod pytest;
mod ruff;
mod ruff_format;
mod unittest;

use super::Format;

pub(super) const FORMATS: &[Format] = &[
    black::FORMAT,
    flake8::FORMAT,
    mypy::FORMAT,
    pylint::FORMAT,
    pyright::FORMAT,
    pytest::FORMAT,
    ruff::FORMAT,
    ruff_format::FORMAT,
    unittest::FORMAT,
];

/// Whether a word is a rule's code, such as `F401` or `PLR0913`.
fn is_rule_code(word: &str) -> bool {
    let digits = word.trim_start_matches(|it: char| it.is_ascii_uppercase());
    digits.len() < word.len() && !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_python_file(name: &str) -> bool {
    [".py", ".pyi", ".pyw", ".ipynb"].iter().any(|extension| name.ends_with(extension))
}
