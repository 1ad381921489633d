//! Small parsers that many formats share.

use crate::Diagnostic;

/// A `&'static regex_lite::Regex` that is compiled on first use.
///
/// Matching costs far more than `starts_with` or `contains`, so test a line with one of those first.
macro_rules! regex {
    ($pattern:expr) => {{
        static REGEX: std::sync::LazyLock<regex_lite::Regex> =
            std::sync::LazyLock::new(|| regex_lite::Regex::new($pattern).expect("the pattern is valid"));
        &*REGEX
    }};
}
pub(crate) use regex;

/// The parts of `file:line: message` or `file:line:column: message`.
#[derive(Clone, Copy)]
pub(crate) struct LocatedMessage<'a> {
    pub file: &'a str,
    pub line: usize,
    pub has_column: bool,
    pub message: &'a str,
}

impl LocatedMessage<'_> {
    /// A diagnostic at this file and line.
    pub(crate) fn diagnostic(&self, rule: Option<&str>, message: &str) -> Diagnostic {
        Diagnostic {
            file: Some(self.file.to_owned()),
            line: Some(self.line),
            rule: rule.map(str::to_owned),
            message: message.trim().to_owned(),
            ..Diagnostic::default()
        }
    }
}

/// Splits `file:line[:column]: message`. The file's name may hold two colons, as `C:\a:b` does.
pub(crate) fn parse_located_message(text: &str) -> Option<LocatedMessage<'_>> {
    fn leading_number(text: &str) -> Option<(usize, &str)> {
        let (digits, rest) = text.split_once(':')?;
        Some((number(digits)?, rest))
    }
    let text = text.trim();
    let (file, (line, rest)) = text
        .match_indices(':')
        .take(3)
        .find_map(|(at, _)| Some((&text[..at], leading_number(&text[at + 1..])?)))?;
    let after_column = leading_number(rest).map(|(_, message)| message);
    let message = after_column.unwrap_or(rest).trim();
    (!file.is_empty()).then_some(LocatedMessage { file, line, has_column: after_column.is_some(), message })
}

/// Parses digits and nothing else: `parse` alone would take a sign.
pub(crate) fn number(digits: &str) -> Option<usize> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

/// The number before a word in a summary: 2 for "error" in `Found 2 errors (1 fixed)`.
pub(crate) fn count_before(summary: &str, word: &str) -> Option<usize> {
    summary.match_indices(word).find_map(|(at, _)| {
        let before = summary[..at].strip_suffix(' ')?;
        number(&before[before.trim_end_matches(|character: char| character.is_ascii_digit()).len()..])
    })
}

/// Whether a line belongs to a code frame with a gutter: `12 | code`, or `   | ^^^`.
pub(crate) fn is_code_frame(text: &str) -> bool {
    text.trim_start()
        .trim_start_matches(|character: char| character.is_ascii_digit())
        .trim_start()
        .starts_with('|')
}

/// How many bytes of the values that a failing test compared go into its message.
pub(crate) const MAX_VALUE_BYTES: usize = 300;

pub(crate) fn shortened_value(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(MAX_VALUE_BYTES)];
    if kept.len() < text.len() { format!("{kept}…") } else { kept.to_owned() }
}
