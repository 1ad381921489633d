//! Small tests that the formats of Python tools share.

/// Whether a word is a rule's code, such as `F401` or `PLR0913`.
pub(crate) fn is_rule_code(word: &str) -> bool {
    let digits = word.trim_start_matches(|character: char| character.is_ascii_uppercase());
    digits.len() < word.len() && !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn is_python_file(name: &str) -> bool {
    [".py", ".pyi", ".pyw", ".ipynb"].iter().any(|extension| name.ends_with(extension))
}
