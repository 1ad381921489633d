//! The regular expressions of `grep` and `sed`, for trying a simple filter on a small file.

use regex_lite::{Regex, RegexBuilder};

use crate::value::HOLE;

const MAX_COMPILED_BYTES: usize = 1 << 16;
/// The size limit for a file that a filter is tried on, and for the result.
pub(super) const MAX_TEXT_BYTES: usize = 1 << 16;

/// Compiles a pattern of `grep` or `sed`. `None` if it is partly unknown or uses syntax that is not
/// supported.
pub(super) fn compile(pattern: &str, is_extended: bool, ignores_case: bool) -> Option<Regex> {
    if pattern.contains([HOLE, '\n']) {
        return None;
    }
    let pattern = if is_extended { pattern.to_owned() } else { extended(pattern) };
    RegexBuilder::new(&pattern).case_insensitive(ignores_case).size_limit(MAX_COMPILED_BYTES).build().ok()
}

/// Applies a `sed` script that is a single substitution. `None` for any other script.
pub(super) fn substitute(script: &str, is_extended: bool, text: &str) -> Option<String> {
    let rest = script.strip_prefix('s').filter(|rest| !rest.contains(HOLE) && rest.len() < 256)?;
    let ["", pattern, replacement, flags @ ("" | "g")] =
        rest.split(rest.chars().next()?).collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let regex = compile(pattern, is_extended, false).filter(|_| text.len() <= MAX_TEXT_BYTES)?;
    let (mut template, mut characters) = (String::new(), replacement.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => template.extend(['$', '{', characters.next().filter(char::is_ascii_digit)?, '}']),
            '&' => template += "${0}",
            '$' => template += "$$",
            other => template.push(other),
        }
    }
    let lines = text.split('\n').map(|line| regex.replacen(line, usize::from(flags.is_empty()), &template));
    Some(lines.collect::<Vec<_>>().join("\n")).filter(|result| result.len() <= MAX_TEXT_BYTES)
}

/// Converts a basic regular expression to an extended one. In a basic one, `|+?(){}` are special only after a
/// backslash.
fn extended(basic: &str) -> String {
    const SIGNS: &str = "|+?(){}";
    let (mut pattern, mut characters) = (String::new(), basic.chars());
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next() {
                Some(sign) if SIGNS.contains(sign) => pattern.push(sign),
                other => pattern.extend(std::iter::once('\\').chain(other)),
            },
            sign if SIGNS.contains(sign) => pattern.extend(['\\', sign]),
            other => pattern.push(other),
        }
    }
    pattern
}
